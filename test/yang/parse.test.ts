import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileYang } from "../../lib/yang/compile.js";
import { formatYang, statement } from "../../lib/yang/generate/text.js";
import { parseYang } from "../../lib/yang/parse.js";
import { documentsFrom, sourcesFrom } from "../support/model.js";
import { SAMPLES } from "./samples.js";

const parse = (text: string) => parseYang({ file: "a.yang", text }, () => {});
const argument = (written: string) => parse(`module a {\ncontact ${written};}`).children[0]!.argument;

describe("strings (RFC 7950 section 6.1.3)", () => {
  it.each([
    ["plain", "plain"],
    ["a/b:c/*comment*/", "a/b:c"],
    ["http://example.com/x", "http://example.com/x"],
    [`"a" /* ; */ + // }\n 'b'`, "ab"],
    [String.raw`"\n\t\"\\"`, '\n\t"\\'],
    [String.raw`'\n'`, "\\n"],
    [String.raw`"\*\d\\d"`, "\\*\\d\\d"],
    ['"// no /* comment"', "// no /* comment"],
    ['"one  \n         two\n           three\n four "', "one\ntwo\n  three\nfour "],
    ['"one\n\t\ttwo"', `one\n${" ".repeat(7)}two`],
    ["'one  \n   two'", "one  \n   two"],
  ])("%j", (written, value) => expect(argument(written)).toBe(value));

  it("reads back any text that the generator writes", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."a \t\n\"'\\n/*;{}+:é".split("")), maxLength: 30 });
    const roundTrip = (value: string) => parse(formatYang(statement("module", "a", statement("contact", value))));
    await fc.assert(
      fc.property(text, (value) => roundTrip(value).children[0]!.argument === value),
      { seed: 1, numRuns: 3000 },
    );
  });
});

it("gives the same Documents for a BOM, CRLF and any order of files", () => {
  const saved = SAMPLES.map((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n\r\n`).reverse();
  expect(JSON.stringify(documentsFrom(...saved))).toBe(JSON.stringify(documentsFrom(...SAMPLES)));
});

it.each([
  ["", 1, "holds no module"],
  ["container a;", 1, 'starts with "module"'],
  ["module a {\n\n leef x; }", 3, '"leef" is not a YANG statement'],
  ["module a {\n/* one\ntwo */ contact 'x\ny'; prefix a\n leaf x; }", 4, '";" or "{" must follow this prefix'],
  ['module a {\n contact "x; }', 2, "string is never closed"],
  ["module a {\n /* x }", 2, "comment is never closed"],
  ["module a {\n container c {\n", 2, "is never closed"],
  ["module a { }\n}", 2, "text after the end"],
  ["module a { leaf; }", 1, "needs an argument"],
  ["module ../a { }", 1, "not a valid name"],
  ["m\0o\0d\0", 1, "not UTF-8"],
  [`module a { ${"container c {".repeat(100_000)}`, 1, "nested more than 200 deep"],
])("names the line of syntax error %#", (text, line, message) => {
  expect(compileYang(sourcesFrom(text)).problems).toMatchObject([
    { file: "1.yang", line, message: expect.stringContaining(message) },
  ]);
});

it("reports any damage to a file as a problem, and never throws", async () => {
  const tokens = SAMPLES.map((text) => text.match(/\s+|[\w-]+|\S/g)!);
  await fc.assert(
    fc.property(fc.nat(3), fc.nat(), fc.nat(), fc.nat(3), (file, at, from, removed) => {
      const own = tokens[file]!;
      const damaged = own.toSpliced(at % own.length, removed, own[from % own.length]!).join("");
      const { documents, problems } = compileYang(sourcesFrom(...SAMPLES.with(file, damaged)));
      expect(documents.length === SAMPLES.length || problems.length > 0).toBe(true);
    }),
    { seed: 2, numRuns: 1000 },
  );
});
