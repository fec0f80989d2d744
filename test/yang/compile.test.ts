import { describe, expect, it } from "vitest";
import { modelOf } from "../../lib/model/open-model.js";
import { compileYang } from "../../lib/yang/compile.js";
import { modelFrom, sourcesFrom } from "../support/model.js";
import { module, nodeAt, SAMPLES } from "./samples.js";

const model = modelFrom(...SAMPLES);
const box = (path: string) => nodeAt(model, `/box:box${path}`)!;

describe("types", () => {
  it("follow typedef chains, with their units and defaults", () => {
    expect(box("/load")).toMatchObject({ units: "%", defaults: ["50"] });
    expect(box("/load").type).toEqual({ base: "uint8", range: "0..60", typedefs: ["kinds:half", "kinds:percent"] });
  });

  it("keep every pattern of the chain", () => {
    expect(box("/local/address").type).toMatchObject({
      length: "1..18446744073709551615",
      patterns: [
        { regex: "[a-z\\-]+", errorMessage: "Lower case." },
        { regex: "x.*", invertMatch: true },
      ],
    });
  });

  it("number enums and bits, and keep the numbers in a restriction", () => {
    expect(box("/colour").type).toMatchObject({ enums: [{ name: "green", value: 10 }] });
    expect(box("/flags").type).toMatchObject({ bits: [{ position: 0 }, { position: 4 }, { position: 5 }] });
  });

  it("write decimal ranges exactly", () => {
    expect(box("/local/limits/rate").type).toEqual({ base: "decimal64", fractionDigits: 2, range: "-1.5..1.5 | 7" });
  });

  it("give a key no default, and read a hexadecimal one", () => {
    expect(box("/link/port").defaults).toEqual([]);
    const yang = module("a", "leaf-list x { type int8; default 0x10; default -010; default 0; }");
    expect(nodeAt(modelFrom(yang), "/a:x")!.defaults).toEqual(["16", "-8", "0"]);
  });

  it("keep typedefs of one name in different scopes apart", () => {
    const scoped = (name: string, type: string) =>
      `container ${name} { typedef t { type ${type}; } leaf x { type t; } }`;
    const scopes = modelFrom(module("a", scoped("c", "int8") + scoped("d", "string")));
    expect(["c", "d"].map((name) => nodeAt(scopes, `/a:${name}/x`)!.type!.base)).toEqual(["int8", "string"]);
  });
});

describe("prefixes", () => {
  it("become module names, in paths, defaults and literals that name an identity", () => {
    expect(box("/first").type).toEqual({ base: "leafref", path: "../box:link/box:address", requireInstance: true });
    expect(box("/medium").defaults).toEqual(["kinds:wired"]);
    expect(box("/link/vendor:optics").when).toEqual([{ xpath: "../box:medium = 'vendor:fibre'", context: "parent" }]);
  });

  it("leave other literals and axes alone, and qualify a bare identity", () => {
    const must = `must "derived-from (., 'i') or child::p:y = 'p:other  text' or . = 'i'";`;
    const yang = `module a { namespace a; prefix p; identity i; leaf x { type string; ${must} } }`;
    expect(nodeAt(modelFrom(yang), "/a:x")!.must[0]!.xpath).toBe(
      "derived-from (., 'a:i') or child::a:y = 'p:other  text' or . = 'i'",
    );
  });

  it("bind a YANG 1.0 typedef's absolute path to its own nodes", () => {
    const owner = "module a { namespace a; prefix a; typedef r { type leafref { path /c/x; } } container c; }";
    const user = module("b", "import a { prefix a; } leaf y { type a:r; }");
    expect(nodeAt(modelFrom(owner, user), "/b:y")!.type).toMatchObject({ path: "/a:c/a:x" });
  });
});

describe("groupings", () => {
  it("take the namespace of their user, and a refinement stays with its own use", () => {
    expect(box("/remote/port")).toMatchObject({ module: "box", defaults: ["8080"], must: [{ xpath: ". > 1" }] });
    expect(box("/link/port").must).toEqual([]);
    expect([box("/remote/limits/rate").config, box("/local/limits/rate").config]).toEqual([false, true]);
  });

  it("hand their conditions to their top nodes", () => {
    expect(box("/remote/address")).toMatchObject({
      when: [{ xpath: "derived-from-or-self(../medium, 'kinds:wired')", context: "parent" }],
      ifFeatures: ["kinds:fast and (kinds:faster or not kinds:fast)"],
    });
    expect(box("/remote/limits/rate").when).toEqual([]);
    expect(box("/remote/sctp").parent).toMatchObject({ kind: "case", when: [{ xpath: "../load = 1" }] });
  });
});

describe("the tree", () => {
  it("hides choices and cases from paths and unique", () => {
    expect(box("/link/checksum")).toMatchObject({ path: "/box:box/link/checksum", parent: { name: "udp" } });
    expect(box("/link").unique).toEqual([["limits/rate", "checksum"]]);
  });

  it("has operations, with both parameter nodes", () => {
    expect(box("/link/reset").children.map(({ kind }) => kind)).toEqual(["input", "output"]);
    expect(box("/link/reset/input/delay")).toMatchObject({ config: false, mandatory: true });
    expect(nodeAt(model, "/box:reboot/input/vendor:force")!.type).toEqual({ base: "boolean" });
  });

  it("includes submodules", () => {
    expect(nodeAt(model, "/box:reboot/output/at")!.units).toBe("seconds");
    expect(box("/events").module).toBe("box");
    expect(model.topLevel.map(({ member }) => member)).toEqual(["box:box", "box:reboot", "box:started"]);
  });

  it("includes augments of augments, also through a choice", () => {
    expect(box("/link/vendor:optics").dataChildren.map(({ member }) => member)).toEqual(["power", "lane"]);
    expect(box("/local/vendor:quic/streams").path).toBe("/box:box/local/vendor:quic/streams");
    expect(box("/link/optics")).toBeUndefined();
  });

  it("applies a deviation to its target alone", () => {
    expect(box("/raw")).toBeUndefined();
    expect(box("").must).toEqual([]);
    expect(box("/local/port")).toMatchObject({ type: { base: "uint8" }, defaults: ["7"], must: [{ xpath: ". != 9" }] });
    expect(box("/link/port").type!.base).toBe("uint16");
    expect(box("/tag")).toMatchObject({ maxElements: Infinity, defaults: ["1"] });
  });

  it("knows derived identities and the constraints that name a node", () => {
    expect([...model.derivedIdentities("kinds:medium")].sort()).toEqual([
      "kinds:copper",
      "kinds:wired",
      "vendor:fibre",
    ]);
    expect(model.constraintsNaming("address").map(({ path }) => path)).toEqual(["/box:box/first"]);
    expect(model.constraintsNaming("medium")).toContain(box("/link/vendor:optics"));
    expect(model.constraintsNaming("count")).toEqual([]);
  });

  it("takes names that objects have too", () => {
    const yang = "grouping constructor { leaf __proto__ { type toString; } } typedef toString { type int8; }";
    const odd = modelFrom(module("a", `${yang} container c { uses constructor; } container d { uses constructor; }`));
    expect(nodeAt(odd, "/a:d/__proto__")!.type!.base).toBe("int8");
    expect(nodeAt(odd, "/a:d/constructor")).toBeUndefined();
  });
});

describe("a device's module list", () => {
  const listed = (name: string, ...features: string[]) => ({ name, features, implemented: true });
  const device = (sources: string[], ...modules: ReturnType<typeof listed>[]) => {
    const { documents, problems } = compileYang(sourcesFrom(...sources), { modules });
    expect(problems).toEqual([]);
    return modelOf(documents);
  };

  it("leaves other sources import-only", () => {
    const plain = device(SAMPLES, listed("box"));
    expect(plain.module("vendor")!.implemented).toBe(false);
    expect(nodeAt(plain, "/box:box/raw")).toBeDefined();
    expect(nodeAt(plain, "/box:box/link/vendor:optics")).toBeUndefined();
  });

  it("turns off what depends on a feature that it lacks", () => {
    const slow = device(SAMPLES, listed("box"), listed("kinds", "faster"));
    expect(nodeAt(slow, "/box:box/remote")!.children).toEqual([]);
    expect(slow.derivedIdentities("kinds:cheap").size).toBe(0);
  });

  it("drops enums, and augments and deviations of nodes, whose feature is off", () => {
    const base = module(
      "a",
      `feature f; container c { if-feature f; leaf x { type int8; } }
       leaf e { type enumeration { enum p { if-feature f; } enum q; } }`,
    );
    const other = module(
      "b",
      "import a { prefix a; } augment /a:c { leaf y { type int8; } } deviation /a:c/a:x { deviate not-supported; }",
    );
    const off = device([base, other], listed("a"), listed("b"));
    expect(off.topLevel).toMatchObject([{ member: "a:e" }]);
    expect(nodeAt(off, "/a:e")!.type).toMatchObject({ enums: [{ name: "q", value: 1 }] });
  });

  it("chooses the revision, while an import may pin another", () => {
    const revision = (date: string, type: string) =>
      module("a", `revision ${date}; typedef t { type ${type}; } leaf x { type t; }`);
    const pinned = module("b", "import a { prefix a; revision-date 2020-01-01; } leaf y { type a:t; }");
    const sources = [revision("2020-01-01", "int8"), revision("2021-01-01", "string"), pinned];
    const bases = (of: typeof model) => ["/a:x", "/b:y"].map((path) => nodeAt(of, path)!.type!.base);
    expect(bases(modelFrom(...sources))).toEqual(["string", "int8"]);
    const old = { ...listed("a"), revision: "2020-01-01" };
    expect(bases(device(sources, old, listed("b")))).toEqual(["int8", "int8"]);
  });

  it("reports a listed module that has no source", () => {
    expect(compileYang([], { modules: [listed("a")] }).problems).toMatchObject([{ module: "a" }]);
  });
});
