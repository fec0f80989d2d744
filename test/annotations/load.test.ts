import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadAnnotations, SHIPPED_ANNOTATIONS } from "../../lib/model/annotations/load.js";
import { isHarmless, riskOf } from "../../lib/model/annotations/risk.js";
import { modelOf } from "../../lib/model/open-model.js";
import { findNode } from "../../lib/model/view/uri.js";
import { ietfDocuments, modelFrom } from "../support/model.js";
import { needs } from "../support/needs.js";

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "naim-annotations-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const fileOf = (...lines: string[]) => `naim-annotations: 1\nnodes:\n${lines.map((line) => `  ${line}\n`).join("")}`;

describe("annotation files", () => {
  it("lays later folders over earlier ones, member by member", () => {
    const first = folderWith({ "a.yaml": fileOf("/m:a: { risk: high, secret: true }") });
    const second = folderWith({ "b.json": '{"naim-annotations": 1, "nodes": {"/m:a": {"secret": false}}}' });
    const { annotate } = loadAnnotations([first, second]);
    expect(annotate("/m:a")).toEqual({ risk: "high", secret: false });
    expect(annotate("constructor")).toBeUndefined();
  });

  it("reads files as editors save them, and passes over other files", () => {
    const text = `\ufeff${fileOf("", "# why", "/m:a/m:b/n:c/n:d: { risk: high }")}`.replaceAll("\n", "\r\n");
    const folder = folderWith({ "A.YML": text, "README.md": "#", ".#a.yaml": "{" });
    expect(loadAnnotations([folder]).annotate("/m:a/b/n:c/d")).toEqual({ risk: "high" });
  });

  it.each([
    [fileOf("/m:a: { risk: High }"), "nodes > /m:a > risk must be one of: harmless, normal, high"],
    [fileOf("/m:a: { side_effects: [] }"), /unknown member "side_effects".*sideEffects/],
    [fileOf("/m:a: { secret: yes }"), "secret must be boolean"],
    [fileOf("/m:a: { preconditions: [{ state: { x: 1 } }] }"), "must have required property 'description'"],
    [fileOf(`"/m:a[name='x']": {}`), "must be a path with no keys"],
    [fileOf("/a: {}"), "starts with its module"],
    [fileOf("/m:a: {}", "/m:a: {}"), /unique at line 4/],
    ["naim-annotations: 2\nnodes: {}", "naim-annotations must be one of: 1"],
    ["", "the file must be object"],
  ])("refuses %j", (text, message) => {
    const load = () => loadAnnotations([folderWith({ "bad.yaml": text })]);
    expect(load).toThrow(message);
    expect(load).toThrow(expect.objectContaining({ expose: true, message: expect.stringContaining("bad.yaml") }));
  });

  it("refuses a missing folder, and a path in two files of one folder", () => {
    expect(() => loadAnnotations([join(folderWith({}), "gone")])).toThrow(/Cannot read the annotation folder .*gone/);
    const twice = folderWith({ "a.yaml": fileOf("/m:a: {}"), "b.yaml": fileOf("/m:a: {}") });
    expect(() => loadAnnotations([twice])).toThrow(/a\.yaml and again in .*b\.yaml/);
  });

  it("reports the operator's paths that match nothing in the modules that a model has", () => {
    const model = modelFrom(`module ietf-system { namespace "urn:s"; prefix s; container system; }`);
    const paths = ["/ietf-system:system", "/ietf-system:system/gone", "/other:x", "/ietf-system:system/other:x"];
    const folder = folderWith({ "a.yaml": fileOf(...paths.map((path) => `${path}: {}`)) });
    expect(loadAnnotations([SHIPPED_ANNOTATIONS, folder]).unmatched(model)).toEqual([
      { file: join(folder, "a.yaml"), path: "/ietf-system:system/gone" },
    ]);
  });
});

describe.runIf(needs("libyuma-base"))("the shipped annotations", () => {
  it("pass the checks that an operator's files get, and match real modules", () => {
    const copy = folderWith({});
    cpSync(SHIPPED_ANNOTATIONS, copy, { recursive: true });
    expect(loadAnnotations([copy]).unmatched(modelOf(ietfDocuments()))).toEqual([]);
  });

  it("tell harmless nodes from risky ones", () => {
    const model = modelOf(ietfDocuments(), loadAnnotations([SHIPPED_ANNOTATIONS]));
    expect(isHarmless(findNode(model, "interfaces/interface/description"))).toBe(true);
    expect(riskOf(findNode(model, "interfaces/interface/enabled"))).toBe("normal");
    expect(riskOf(findNode(model, "system/authentication/user/password"))).toBe("high");
  });
});

it.each(["/ietf-sytsem:system", "/IETF-System:system", "/ietf_system:system"])("reports the misspelt %s", (path) => {
  const model = modelFrom(`module ietf-system { namespace "urn:s"; prefix s; container system; }`);
  const folder = folderWith({ "a.yaml": fileOf(`${path}: {}`, "/openconfig-system:system: {}") });
  expect(loadAnnotations([folder]).unmatched(model)).toMatchObject([{ path, meant: "/ietf-system:system" }]);
});
