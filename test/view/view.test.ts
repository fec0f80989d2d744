import { describe, expect, it } from "vitest";
import { modelOf } from "../../lib/model/open-model.js";
import { findNode } from "../../lib/model/view/uri.js";
import { completePath, parseViewUri, viewUri } from "../../lib/model/view/view.js";
import { documentsFrom, modelFrom } from "../support/model.js";
import { exampleIn, moduleOf, viewOf } from "./support.js";

const BASE = moduleOf(`
  organization "Example Org"; description "Ports. Copyright Example Org."; revision 2024-02-03;
  feature jumbo;
  identity medium; identity fibre { base medium; }
  typedef percent { type uint8 { range 0..100; } }
  grouping limits { container limits { leaf rate { type percent; } } }
  container ports {
    list port {
      key name; description "A port of the chassis, in urn:test:m.";
      leaf name { type string { pattern "p[0-9]+|example"; } }
      leaf medium { type identityref { base medium; } mandatory true; }
      leaf mtu {
        if-feature jumbo; when "../pfxm:medium = 'pfxm:fibre'"; must ". != 666" { error-message "Not that size"; }
        type uint16 { range 68..9000; } units octets; default 1500;
        description "This leaf contains the largest frame. More words follow.";
      }
      leaf password { type string; default "factory"; }
      leaf up { type boolean; config false; }
      choice rate { leaf auto { type empty; } case fixed { leaf speed { type uint32; } leaf duplex { type boolean; } } }
      container in { uses limits; }
      container out { uses limits; }
      action reset { input { leaf delay { type uint8; mandatory true; } } }
    }
  }
  container bare { leaf x { type string; } }
  container shared;
  notification flap;`);
const VENDOR = moduleOf(
  `import m { prefix b; } container shared; container v; augment /b:ports/b:port { leaf mtu { type string; } leaf led { type boolean; } }`,
  "v",
);
const ANNOTATIONS: Record<string, any> = {
  "/m:ports/port": { sideEffects: [{ description: "Drops the link.", operations: ["delete"] }] },
  "/m:ports/port/mtu": {
    examples: [9000],
    visibility: "on line cards",
    preconditions: [{ description: "The port is down.", state: { "../up": false } }],
  },
};
const documents = documentsFrom(BASE, VENDOR);
const model = modelOf(documents, { annotate: (path) => ANNOTATIONS[path] });

describe("a subtree's view", () => {
  const view = viewOf(model, "ports/port");

  it.each([
    "# list `/m:ports/port[name='…']`",
    "create (must not exist), update (merges), replace, delete (must exist)",
    "naim://schema/operation-ir",
    "- Side effect (delete): Drops the link.",
    "- medium: medium, required\n",
    "- medium: {fibre}",
    "- mtu: uint16 68..9000, in octets, default 1500, e.g. 9000, when `../medium = 'm:fibre'`, if-feature jumbo, " +
      "if available: on line cards, must … (Not that size). largest frame\n",
    'Precondition: The port is down. Enforced: `{"../up":false}`',
    "- password: string, secret\n",
    "- up: boolean, read-only",
    "- auto: empty, choice rate\n- speed: uint32, choice rate=fixed",
    "- out: container\n  - as above: limits",
    "- percent: uint8 0..100",
    "- text: string matching `p[0-9]+|example`",
    "- reset: action\n  - input: input\n    - delay: uint8, required",
    "- v:mtu: string",
    "- led: boolean",
  ])("has %j", (text) => expect(view).toContain(text));

  it.each(["", "m", "v:", "ports/port", "ports/port/mtu", "ports/port/password"])("of %j has no internals", (path) => {
    expect(viewOf(model, path)).not.toMatch(/urn:|pfx|Example Org|2024|xmlns|edit-config|factory/);
  });

  it("does not call a field a repeat when something below it differs", () => {
    const twin = (type: string) => `container limits { leaf rate { type ${type}; } }`;
    const differing = modelFrom(
      moduleOf(`container t { container a { ${twin("uint8")} } container b { ${twin("int8")} } }`),
    );
    expect(viewOf(differing, "t")).toMatch(/rate: uint8[^]*rate: int8/);
  });
});

describe("other views", () => {
  it("fold a state twin into its setting, however long the description", () => {
    const twins = moduleOf(`grouping g { leaf delay { type uint8; description "${"Waits a while, ".repeat(9)}"; } }
      container t { container config { uses g; } container state { config false; uses g; } }`);
    expect(viewOf(modelFrom(twins), "t")).toContain("- state: container, read-only\n  - as above: delay");
  });

  it("keep the start of a description that needs it", () => {
    const hosts = moduleOf(`container t { leaf-list host { type string; description "The list of relays."; } }`);
    expect(viewOf(modelFrom(hosts), "t")).toContain("array. list of relays");
  });

  it("give a leaf's whole description and rules", () => {
    expect(viewOf(model, "ports/port/mtu")).toMatch(/More words follow[^]*must `\. != 666`[^]*Type: uint16 68\.\.9000/);
  });

  it("list a device's nodes and modules, and what a module adds to others", () => {
    expect(viewOf(model, "")).toMatch(/\/m:ports: container → naim:\/\/r1\/ports\n[^]*naim:\/\/r1\/v:shared[^]*m, v:/);
    expect(viewOf(model, "")).not.toContain("flap");
    expect(viewOf(model, "m")).toContain("- port: list, key name");
    expect(viewOf(model, "v:")).toContain("- leaf → naim://r1/ports/port/led");
    expect(viewOf(model, "v")).toContain("# container `/v:v`");
  });

  it("offer only the operations that the node takes", () => {
    expect(viewOf(model, "ports/port/up")).toContain("- get. Read-only.");
    expect(viewOf(model, "ports/port/name")).toContain("cannot be changed");
    expect(viewOf(model, "ports/port/reset")).toContain("- action: ");
    expect(exampleIn(viewOf(model, "flap"))).toBeNull();
    expect(viewOf(modelFrom(moduleOf("rpc commit;")), "commit")).toContain("- None: ");
  });

  it.each([
    ["full", model, "ports/port", undefined],
    ["partial", modelOf(documents), "ports/port", "partial"],
    ["skeleton", model, "bare", "skeleton"],
  ])("are labelled %s", (label, source, path, declared) => {
    expect(viewOf(source, path)).toContain(`Context: ${label}`);
    expect(exampleIn(viewOf(source, path)).context).toEqual({ device: "r1", context_completeness: declared });
  });
});

describe("addresses", () => {
  it.each(["/m:ports/port", "ports/m:port/", "ports/port[name='a/b]']", `/ports/port[name="it's"]`])(
    "take %s",
    (path) => {
      expect(viewOf(model, path)).toBe(viewOf(model, "ports/port"));
    },
  );

  it.each([
    ["ports/prot", /no "prot".*one of: port/],
    ["shared", /ambiguous.*m:shared, v:shared/],
    ["constructor", /no "constructor"/],
    ["a/".repeat(5000), /at most 4096/],
  ])("explain a wrong one", (path, message) => {
    expect(() => viewOf(model, path)).toThrow(
      expect.objectContaining({ expose: true, message: expect.stringMatching(message) }),
    );
  });

  it("refuse a page that is not there", () => {
    expect(() => viewOf(model, "ports", 2)).toThrow("has one page");
    expect(() => viewOf(model, "ports", 0)).toThrow("no page 0");
  });

  it("are as short as is unambiguous, and read back", () => {
    expect(viewUri("r1", findNode(model, "m:ports/port/v:led"))).toBe("naim://r1/ports/port/led");
    const uri = viewUri("a b/c", findNode(model, "ports/port/v:mtu"));
    expect(uri).toBe("naim://a%20b%2Fc/ports/port/v:mtu");
    expect(parseViewUri(`${uri}?page=2`)).toEqual({ device: "a b/c", path: "ports/port/v:mtu", page: 2 });
    expect(parseViewUri("naim://r1")).toEqual({ device: "r1", path: "" });
    expect(() => parseViewUri("naim://r1/%")).toThrow("escape");
    expect(() => parseViewUri("file:///x")).toThrow("naim://DEVICE/PATH");
  });

  it("complete", () => {
    expect(completePath(model, "po")).toEqual(["ports"]);
    expect(completePath(model, "ports/port/m")).toEqual(["ports/port/medium", "ports/port/mtu"]);
    expect(completePath(model, "nothing/")).toEqual([]);
  });
});
