import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import type { NaimDocument } from "../../lib/model/document/document.js";
import { modelOf } from "../../lib/model/open-model.js";
import { compileYang } from "../../lib/yang/compile.js";
import { generateYang } from "../../lib/yang/generate/generate.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";
import { documentsFrom, ietfDocuments } from "../support/model.js";
import { needs } from "../support/needs.js";
import { dump } from "./dump.js";
import { SAMPLES } from "./samples.js";
import { ourFacts, theirFacts, yanglint } from "./yanglint.js";

const scratch = mkdtempSync(join(tmpdir(), "naim-yang-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function expectRoundTrip(documents: NaimDocument[]) {
  const again = compileYang(generateYang(documents));
  expect(again.problems).toEqual([]);
  expect([...dump(modelOf(again.documents))]).toEqual([...dump(modelOf(documents))]);
}

function expectYanglintToAgree(documents: NaimDocument[], texts: string[]) {
  const folder = mkdtempSync(join(scratch, "set-"));
  const files = texts.map((text) => {
    const [, submodule, name] = /^(sub)?module (\S+)/.exec(text)!;
    writeFileSync(join(folder, `${name}.yang`), text);
    return submodule ? [] : [join(folder, `${name}.yang`)];
  });
  expect(ourFacts(modelOf(documents))).toEqual(theirFacts(yanglint("-p", folder, "-f", "info", ...files.flat())));
}

const generated = (documents: NaimDocument[]) => generateYang(documents).map(({ text }) => text);

it("generated YANG imports back to the same model", () => expectRoundTrip(documentsFrom(...SAMPLES)));

describe.runIf(needs("libyuma-base"))("Debian's modules", () => {
  it("all compile, and import back from generated YANG", () => {
    const { documents, problems } = compileYang(readYangFolder("/usr/share/yuma"));
    expect(problems).toEqual([]);
    expect(documents.length).toBeGreaterThan(70);
    expectRoundTrip(documents);
  });
});

describe.runIf(needs("libyang2-tools", "libyuma-base"))("yanglint compiles the same schema", () => {
  it("from the samples", () => expectYanglintToAgree(documentsFrom(...SAMPLES), SAMPLES));

  it.each([
    ["the samples", () => documentsFrom(...SAMPLES)],
    ["the IETF modules", ietfDocuments],
  ])("from the YANG generated for %s", (_, documents) => expectYanglintToAgree(documents(), generated(documents())));
});
