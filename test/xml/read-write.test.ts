import { DOMParser } from "@xmldom/xmldom";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { attribute, declare, element, namespaceOfPrefix } from "../../lib/model/xml/element.js";
import { MAX_DEPTH, MAX_PREFIXES, readXml, XmlReader } from "../../lib/model/xml/read.js";
import { writeXml } from "../../lib/model/xml/write.js";

const pieces = [
  "&",
  "&amp;",
  "AT&T;",
  "&#13;",
  "&#x41;",
  "&lt;",
  "<",
  ">",
  "]]>",
  '"',
  "'",
  "\r",
  "\n",
  "\t",
  " ",
  "é€😀",
  "a",
];
const awkwardText = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));

describe("the writer", () => {
  it.each([
    ["&amp;", "&amp;amp;"],
    ["AT&T;", "AT&amp;T;"],
    ["&#13;", "&amp;#13;"],
    ["a\r\nb", "a&#13;\nb"],
    ["]]>]]>", "]]&gt;]]&gt;"],
  ])("writes %j as %s", (text, written) => {
    expect(writeXml(element("urn:a", "x", text))).toBe(`<x xmlns="urn:a">${written}</x>`);
  });

  it("keeps any text, as another parser reads it", async () => {
    await fc.assert(
      fc.property(awkwardText, (text) => {
        const xml = writeXml(element("urn:a", "x", text, { attributes: [attribute("v", text)] }));
        const root = new DOMParser().parseFromString(xml, "text/xml").documentElement!;
        expect([root.textContent, root.getAttribute("v")]).toEqual([text, text]);
      }),
      { seed: 1 },
    );
  });

  it("self-closes empty elements and declares what it uses", () => {
    const attributes = [attribute("operation", "delete", "nc", "urn:nc")];
    const children = [
      element("urn:a", "b", "", { attributes }),
      element("urn:c", "c", "m:x", { prefixes: declare([["m", "urn:m?a&b"]]) }),
      element("", "d"),
    ];
    expect(writeXml(element("urn:a", "a", children))).toBe(
      '<a xmlns="urn:a"><b xmlns:nc="urn:nc" nc:operation="delete"/><c xmlns="urn:c" xmlns:m="urn:m?a&amp;b">m:x</c><d xmlns=""/></a>',
    );
  });

  it("keeps mixed content in its order", () => {
    const xml = '<p xmlns="urn:a">one <b>two</b> three<i/> four</p>';
    expect(writeXml(readXml(xml))).toBe(xml);
  });

  it.each(["\u0008", "\0", "\uD800", "\uFFFF"])("refuses %j", (text) => {
    expect(() => writeXml(element("urn:a", "x", text))).toThrow(/XML cannot carry the character U\+/);
  });
});

describe("the reader", () => {
  const document = `<?xml version="1.0"?><!-- c --><p:a xmlns:p="urn:p" xmlns="urn:d" p:k="1" k="2">
    <b xmlns:p="urn:q">p:é€😀 &amp;<![CDATA[<&]]>&#13;\r\n</b><c xmlns=""> </c></p:a>`;

  it("resolves namespaces and keeps the prefixes in scope", () => {
    const root = readXml(document);
    const [b, c] = root.children;
    expect(root).toMatchObject({ namespace: "urn:p", name: "a", text: "" });
    expect(root.attributes).toEqual([attribute("k", "1", "p", "urn:p"), attribute("k", "2")]);
    expect(b).toMatchObject({ namespace: "urn:d", text: "p:é€😀 &<&\r\n" });
    expect(c).toMatchObject({ namespace: "", text: " " });
    expect([b, c].map((each) => namespaceOfPrefix(each!.prefixes, "p"))).toEqual(["urn:q", "urn:p"]);
  });

  it("gives the same tree wherever the input is split", () => {
    for (let at = 0; at <= document.length; at++)
      expect(new XmlReader().write(document.slice(0, at)).write(document.slice(at)).end()).toEqual(readXml(document));
  });

  it("refuses every truncation", () => {
    for (let at = 0; at < document.length; at++) expect(() => readXml(document.slice(0, at))).toThrow(/well-formed/);
  });

  it.each([
    ['<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', /DTD/],
    ["<a><b></a>", /well-formed/],
    ["<a/><b/>", /well-formed/],
    ["<p:a/>", /does not declare/],
    ["<a>".repeat(MAX_DEPTH + 1), /nests deeper/],
    [`<a ${Array.from({ length: MAX_PREFIXES + 1 }, (_, n) => `xmlns:p${n}="u"`).join(" ")}/>`, /prefixes in scope/],
  ])("refuses bad document %#", (text, message) => {
    expect(() => readXml(text)).toThrow(message);
  });
});
