import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Tree } from "../../lib/model/data/tree.js";
import { decodeTree, decodeTreeInTurns } from "../../lib/model/xml/decode.js";
import { encodeTree } from "../../lib/model/xml/encode.js";
import { readXml } from "../../lib/model/xml/read.js";
import { writeXml } from "../../lib/model/xml/write.js";
import { modelFrom } from "../support/model.js";
import { needs } from "../support/needs.js";

const modules = {
  a: `module a { yang-version 1.1; namespace "urn:a"; prefix a; identity base; identity own { base base; }
    container top {
      leaf text { type string; } leaf small { type int8; } leaf big { type int64; } leaf on { type boolean; }
      leaf flag { type empty; } leaf ratio { type decimal64 { fraction-digits 2; } }
      leaf kind { type identityref { base base; } } leaf where { type instance-identifier { require-instance false; } }
      leaf either { type union { type uint8; type identityref { base base; } } }
      leaf-list tag { type string; ordered-by user; }
      list pair { key "c b"; ordered-by user; leaf a { type string; } leaf b { type uint8; } leaf c { type string; } }
      container plain { leaf constructor { type string; } leaf __proto__ { type string; } }
      container lamp { presence "on"; }
      anydata any; anyxml xml;
    } }`,
  b: `module b { yang-version 1.1; namespace "urn:b"; prefix bb; import a { prefix a; } identity other { base a:base; }
    augment "/a:top" { leaf text { type string; } } }`,
};
const { root } = modelFrom(...Object.values(modules));

const decodeDocument = (xml: string) => decodeTree(root, [readXml(xml)])["a:top"] as Tree;
const decode = (content: string) => decodeDocument(`<top xmlns="urn:a">${content}</top>`);
const encodeDocument = (top: Tree) => writeXml(encodeTree(root, { "a:top": top })[0]!);
const encode = (top: Tree) => encodeDocument(top).replace(/^<top xmlns="urn:a">|<\/top>$/g, "");

const text = fc
  .array(fc.constantFrom("a", "é😀", "&amp;", "<", "]]>", "'", '"', " ", "\n", "a:own"))
  .map((parts) => parts.join(""));
const identity = fc.constantFrom("a:own", "b:other");
const tops = fc.record(
  {
    text,
    "b:text": text,
    small: fc.integer({ min: -128, max: 127 }),
    big: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String),
    on: fc.boolean(),
    flag: fc.constant([null]),
    ratio: fc.constantFrom("0.0", "-1.25", "3.5"),
    kind: identity,
    where: fc.constantFrom("/a:top/b:text", "/a:top/pair[c='x'][b='1']/a"),
    either: fc.oneof(identity, fc.nat(255)),
    tag: fc.uniqueArray(text, { minLength: 1 }),
    pair: fc.uniqueArray(fc.record({ a: text, b: fc.nat(255), c: text }), { minLength: 1, selector: ({ b }) => b }),
    lamp: fc.constant({}),
  },
  { requiredKeys: ["on"] },
) as fc.Arbitrary<Tree>;

it("reads back any tree that it wrote", async () => {
  await fc.assert(
    fc.property(tops, (top) => {
      expect(decodeDocument(encodeDocument(top))).toEqual(top);
    }),
    { seed: 1, numRuns: 200 },
  );
});

it.runIf(needs("libyang2-tools"))("agrees with yanglint in both directions", async () => {
  const dir = mkdtempSync(join(tmpdir(), "xml-"));
  const save = (name: string, content: string) => (writeFileSync(join(dir, name), content), name);
  const schemas = Object.entries(modules).map(([name, yang]) => save(`${name}.yang`, yang));
  const convert = (file: string, format: string) =>
    execFileSync("yanglint", ["-t", "config", "-f", format, ...schemas, file], { cwd: dir, encoding: "utf8" });
  try {
    for (const top of await fc.sample(tops, { seed: 2, numRuns: 15 })) {
      const xml = convert(save("in.json", JSON.stringify({ "a:top": top })), "xml");
      expect(decodeDocument(xml)).toEqual(top);
      expect(convert(save("in.xml", encodeDocument(top)), "xml")).toBe(xml);
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
});

it("writes keys first in key order, then schema order", () => {
  expect(encode({ pair: [{ a: "1", b: 2, c: "3" }], text: "t" })).toBe(
    "<text>t</text><pair><c>3</c><b>2</b><a>1</a></pair>",
  );
});

describe("decoding", () => {
  it.each([
    ["<small>\n +05 </small><ratio>1.50</ratio><text> a </text>", { small: 5, ratio: "1.5", text: " a " }],
    ['<kind xmlns:a="urn:b">a:other</kind>', { kind: "b:other" }],
    ["<kind>own</kind>", { kind: "a:own" }],
    ["<kind>other</kind>", { kind: "b:other" }],
    ["<kind>undeclared:other</kind>", { kind: "b:other" }],
    ["<plain/><lamp/><any/>", { lamp: {}, any: {} }],
    [
      "<pair><c>x</c><b>1</b></pair><on>true</on><pair><a>y</a><b>01</b><c>x</c></pair>",
      { pair: [{ a: "y", b: 1, c: "x" }], on: true },
    ],
  ])("gives %s its canonical form", (content, top) => {
    expect(decode(content)).toEqual(top);
  });

  it("takes an object's own words as plain names", () => {
    const content =
      "<plain><constructor>c</constructor><__proto__>p</__proto__><toString><__proto__>q</__proto__></toString></plain>";
    expect(JSON.stringify(decode(content))).toBe(
      '{"plain":{"constructor":"c","__proto__":"p","a:toString":{"a:__proto__":"q"}}}',
    );
    expect(encode(decode(content))).toBe(content);
  });

  it("lets other work run during a long list", async () => {
    const top = readXml(
      `<top xmlns="urn:a">${Array.from({ length: 20_000 }, (_, n) => `<pair><c>${n}</c><b>1</b></pair>`).join("")}</top>`,
    );
    let ran = false;
    setImmediate(() => (ran = true));
    expect(await decodeTreeInTurns(root, [top])).toHaveProperty(["a:top", "pair", "length"], 20_000);
    expect(ran).toBe(true);
  });
});

describe("what has no schema, or does not fit it,", () => {
  it.each([
    ["<small>many</small>", { small: "many" }],
    ["<flags><omit/></flags>", { flags: { omit: "" } }],
    ['<uid xmlns="urn:vendor">1</uid><uid xmlns="urn:vendor">2</uid>', { "{urn:vendor}uid": ["1", "2"] }],
    ['<any><n>1</n><n>2</n><m xmlns="urn:b"><o>x</o></m></any>', { any: { n: ["1", "2"], "b:m": { o: "x" } } }],
    ["<xml>just text</xml>", { xml: "just text" }],
  ])("is kept as JSON and written back as it came: %s", (content, top) => {
    expect(decode(content)).toEqual(top);
    expect(encode(top)).toBe(content);
  });

  it.each([
    '<xml lang="en"><b/></xml>',
    "<xml>one <b>two</b> three</xml>",
    "<any><a/><b/><a/></any>",
    '<any><t xmlns:v="urn:vendor">v:x</t></any>',
  ])("is kept as XML where JSON would lose some of it: %s", (content) => {
    expect(encode(JSON.parse(JSON.stringify(decode(content))))).toBe(content);
  });

  it.each([
    '<kind xmlns:v="urn:vendor">v:own</kind>',
    '<where xmlns:v="urn:vendor">/v:x</where>',
    "<text>a<b/></text>",
  ])("is never written back with another meaning: %s", (content) => {
    const top = decode(content);
    expect(() => encode(top)).toThrow(/could not be read exactly/);
  });

  it("cannot name another node, or break out of its own", () => {
    expect(encode({ xml: { "@xml": '<text xmlns="urn:b">x</text>' } })).toBe("<xml>x</xml>");
    for (const member of ["a><b", "nomodule:x", "#text"])
      expect(() => encode({ any: { [member]: "1" } })).toThrow(/is not a name/);
  });
});
