import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { writeDocuments } from "../../lib/model/document/folder.js";
import { DOCUMENT_SCHEMA } from "../../lib/model/document/json-schema.js";
import { checkDocument } from "../../lib/model/document/read-document.js";
import { modelOf, openModel } from "../../lib/model/open-model.js";
import { checkDocuments } from "../../lib/yang/check-documents.js";
import { documentsFrom } from "../support/model.js";
import { dump } from "../yang/dump.js";
import { module, nodeAt, SAMPLES } from "../yang/samples.js";

const documents = documentsFrom(...SAMPLES, module("other", "container o;"));
let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "naim-documents-"));
  writeDocuments(folder, documents);
});
afterEach(() => rmSync(folder, { recursive: true }));

function edit(name: string, change: (document: any) => void) {
  const file = join(folder, `${name}.naim.json`);
  const document = JSON.parse(readFileSync(file, "utf8"));
  change(document);
  writeFileSync(file, `\uFEFF${JSON.stringify(document, null, 2)}`);
}

describe("openModel", () => {
  it("gives the model that the Documents give in memory", () => {
    const [stored, inMemory] = [openModel(folder), modelOf(documents)];
    expect([...dump(stored)]).toEqual([...dump(inMemory)]);
    expect(stored.topLevel).toEqual(inMemory.topLevel);
    expect(stored.constraintsNaming("address")).toEqual([nodeAt(stored, "/box:box/first")]);
  });

  it("opens only the Documents that it reaches", () => {
    const model = openModel(folder);
    for (const name of ["box", "box-events", "kinds", "vendor"]) rmSync(join(folder, `${name}.naim.json`));
    expect(model.topLevel).toHaveLength(4);
    expect(model.derivedIdentities("kinds:wired").size).toBe(2);
    expect(model.root.child("box:nope")).toBeUndefined();
    expect(model.root.child("other:o")!.children).toEqual([]);
  });

  it("sees an edit by hand, and lays annotations over the Document's own", () => {
    edit("other", ({ children }) =>
      Object.assign(children[0], { name: "p", annotation: { risk: "high", secret: true } }),
    );
    const model = openModel(folder, { annotate: (path) => (path === "/other:p" ? { risk: "normal" } : undefined) });
    expect(model.root.child("other:p")!.annotation).toEqual({ risk: "normal", secret: true });
    expect(model.root.child("other:o")).toBeUndefined();
  });

  it("names a bad edit, a copy under another name, and a folder with no Documents", () => {
    cpSync(join(folder, "box.naim.json"), join(folder, "copy.naim.json"));
    expect(() => openModel(folder)).toThrow("copy.naim.json holds box");
    edit("box", ({ children }) => (children[0].children[1].colour = "red"));
    expect(() => openModel(folder)).toThrow('box > load has the unknown member "colour"');
    mkdirSync(join(folder, "empty"));
    expect(() => openModel(join(folder, "empty"))).toThrow("holds no NAIM Documents");
  });
});

describe("writeDocuments", () => {
  it("removes stale Documents, keeps an edited one aside, and leaves other files alone", () => {
    writeFileSync(join(folder, "notes.json"), "mine");
    edit("other", (document) => (document.description = "Edited."));
    const backups = writeDocuments(folder, documentsFrom(module("fresh", "container f;")));
    expect(openModel(folder).modules.map(({ name }) => name)).toEqual(["fresh"]);
    expect(backups.map((file) => readFileSync(file, "utf8"))).toEqual([expect.stringContaining("Edited.")]);
    expect(readFileSync(join(folder, "notes.json"), "utf8")).toBe("mine");
    expect(readdirSync(folder).filter((file) => file.startsWith("box"))).toEqual([]);
  });

  it("leaves no half of a model in effect if it is cut short", () => {
    const obstacle = join(folder, "c.naim.json");
    mkdirSync(obstacle);
    expect(() => writeDocuments(folder, documents)).toThrow("Cannot use the folder");
    rmSync(obstacle, { recursive: true });
    expect(() => openModel(folder)).toThrow("has not finished");
    expect(writeDocuments(folder, documents)).toEqual([]);
    expect(openModel(folder).topLevel).toHaveLength(4);
  });
});

describe("checks", () => {
  const [base] = documentsFrom(module("a", ""));
  const uses = [{ kind: "uses", name: "g" }];

  it.each([
    [{ version: 2 }, "reads only version 1"],
    [{ name: "../a" }, "name must match pattern"],
    [{ children: uses, groupings: [{ name: "g", children: uses }] }, "more than 200 deep"],
    [{ children: JSON.parse("[".repeat(2000) + "]".repeat(2000)) }, "nested too deeply"],
  ])("refuse a Document of the wrong form %#", (members, message) => {
    expect(() => checkDocument({ ...base, ...members }, "a")).toThrow(message);
  });

  it("find what does not fit together, and what cannot be checked", () => {
    expect(checkDocuments(documents)).toEqual({ errors: [], warnings: [] });
    const withoutKinds = documents.filter(({ name }) => name !== "kinds");
    expect(checkDocuments(withoutKinds).errors[0]).toContain("kinds is missing");
    const loose = documentsFrom(module("a", "leaf x { type leafref { path /y; } } leaf z { type int8; default 999; }"));
    expect(checkDocuments(loose).warnings).toEqual([
      "/a:x: its leafref path /y leads to no leaf",
      '/a:z: its default "999" does not fit its type and is ignored',
    ]);
  });

  it("use the JSON Schema that is published", () => {
    const published = new URL("../../docs/naim-document.schema.json", import.meta.url);
    expect(JSON.parse(readFileSync(published, "utf8"))).toEqual(DOCUMENT_SCHEMA);
  });
});
