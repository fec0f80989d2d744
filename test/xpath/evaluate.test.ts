import { DOMParser } from "@xmldom/xmldom";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import oracle from "xpath";
import { formatPath } from "../../lib/model/data/path.js";
import { accessibleTree } from "../../lib/model/validate/accessible-tree.js";
import { DataNode } from "../../lib/model/xpath/data-node.js";
import { evaluate, selectPaths } from "../../lib/model/xpath/evaluate.js";
import { parseXPath } from "../../lib/model/xpath/parse.js";
import { asString } from "../../lib/model/xpath/result.js";
import { AXES, XPathError } from "../../lib/model/xpath/syntax.js";
import { modelFrom } from "../support/model.js";

const model = modelFrom(`module x { yang-version 1.1; namespace urn:x; prefix x;
  identity medium; identity wire { base medium; } identity copper { base wire; }
  container top {
    leaf div { type string; }
    list item { key id; leaf id { type uint8; } leaf-list tag { type string; } container inner { leaf size { type int8; } } }
    leaf chosen { type leafref { path "../item/id"; } }
  }
  container yang {
    leaf medium { type identityref { base medium; } default copper; }
    leaf level { type enumeration { enum low { value 7; } } default low; }
    leaf flags { type bits { bit up; bit down; } default up; }
    leaf pointer { type instance-identifier; }
  }
}`);
const items = Array.from({ length: 10 }, (_, id) => ({
  id,
  tag: ["a", "b c", "3"].slice(id % 3),
  inner: { size: (id % 4) - 1 },
}));
const tree = { "x:top": { div: " a  b ", item: items, chosen: 3 } };

function xmlOf(name: string, data: any): string {
  if (Array.isArray(data)) return data.map((entry) => xmlOf(name, entry)).join("");
  const content =
    typeof data === "object"
      ? Object.entries(data)
          .map((member) => xmlOf(...member))
          .join("")
      : data;
  return `<${name}>${content}</${name}>`;
}

const join = (...parts: (fc.Arbitrary<string> | string)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((texts) => texts.join(""));
const oneOf = (words: string) => fc.constantFrom(...words.split(" "));
const name = oneOf("* * node() text() item item id tag inner size div");
// The oracle's following and preceding axes take in descendants and ancestors; they have their own cases below.
const axis = fc.constantFrom(
  "",
  "",
  "",
  "",
  "",
  ...AXES.filter((each) => !/^(following|preceding|namespace)$/.test(each)).map((each) => `${each}::`),
);
const { expr } = fc.letrec<Record<string, string>>((tie) => ({
  step: fc.oneof(
    { maxDepth: 2, depthIdentifier: "x" },
    join(axis, name),
    oneOf(". .."),
    join(axis, name, "[", tie("expr"), "]"),
  ),
  nodes: fc.oneof(
    { maxDepth: 2, depthIdentifier: "x" },
    oneOf("item id tag item/id item/tag /top/chosen //size inner/size"),
    join(oneOf("/top/ item/ ./ // ../"), tie("step")),
    join("item/", tie("step"), "/", tie("step")),
    join("(", tie("nodes"), " | ", tie("nodes"), ")[", oneOf("1 2 last() true()"), "]"),
  ),
  expr: fc.oneof(
    { maxDepth: 4, depthIdentifier: "x" },
    oneOf("1 2 0 1.5 'a' '3' '' position() last() true()"),
    tie("nodes"),
    tie("nodes"),
    join("(", tie("expr"), " ", oneOf("= != and or + - * div mod"), " ", tie("expr"), ")"),
    join(tie("nodes"), oneOf("< <= > >="), fc.oneof(tie("nodes"), join("number(", tie("expr"), ")"))),
    join(oneOf("count sum"), "(", tie("nodes"), ")"),
    join(oneOf("not boolean string number floor ceiling round string-length normalize-space -"), "(", tie("expr"), ")"),
    join(
      oneOf("concat contains starts-with substring-before substring-after"),
      "(",
      tie("expr"),
      ",",
      tie("expr"),
      ")",
    ),
  ),
}));

test("agrees with the xpath package", async () => {
  const element = new DOMParser().parseFromString(xmlOf("top", tree["x:top"]), "text/xml").documentElement;
  const [top] = new DataNode(model.root, tree).allChildren();
  await fc.assert(
    fc.property(expr!, (text) => {
      const ours = evaluate(parseXPath(text), top!);
      const theirs: any = oracle.select(text, element as any);
      if (typeof ours !== "object") expect(ours === 0 ? 0 : ours).toBe(theirs === 0 ? 0 : theirs);
      else
        expect(ours.map((node) => node.text)).toEqual(
          theirs.map((node: any) => (node.documentElement ?? node).textContent),
        );
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ["count(/top/item[id = 9]/id/following::*)", "11"],
  ["/top/item[id = 1]/id/preceding::*[1]", "-1"],
  ["substring('12345', 1.5, 2.6)", "234"],
  ["substring('12345', -1 div 0, 1 div 0)", ""],
  ["translate('--aaa--', 'aba-', 'ABC')", "AAA"],
  ["1000000 * 1000000 * 1000000 * 1000000", "1000000000000000000000000"],
  ["1 div 10000000", "0.0000001"],
  ["false() >= /top/absent", "true"],
  ["1 + 2 * 3 - -1 = 8 and 1 or 0 and 0", "true"],
  ["concat(local-name(/), local-name(/top), ' ', name(/top), ' ', namespace-uri(/top))", "top x:top urn:x"],
  ["number('1e3')", "NaN"],
  ["count (/top/div) div 2", "0.5"],
  ["/top/item[id = current()/top/chosen]/inner/size", "2"],
  ["count(/top/item[tag = current()/top/chosen and inner/size > 0])", "4"],
  ["/top/item[tag = current()/top/item/tag[. = 'a']][2]/id", "3"],
  ["deref(/top/chosen)/../inner/size", "2"],
  ["deref(/yang/pointer)", "1"],
  ["derived-from(/yang/medium, 'x:medium')", "true"],
  ["derived-from(/yang/medium, 'x:copper')", "false"],
  ["derived-from-or-self(/yang/medium, 'x:copper')", "true"],
  ["/yang/medium = 'x:copper' and /yang/medium = 'copper'", "true"],
  ["enum-value(/yang/level)", "7"],
  ["bit-is-set(/yang/flags, 'up') and not(bit-is-set(/yang/flags, 'down'))", "true"],
  ["re-match('eth1', 'eth\\d') and not(re-match('eth10', 'eth\\d'))", "true"],
])("%s is %j", (text, result) => {
  const root = accessibleTree(model.root, { ...tree, "x:yang": { pointer: "/x:top/item[id='2']/inner/size" } });
  expect(asString(evaluate(parseXPath(text), root))).toBe(result);
});

test.each([
  "",
  "a[",
  "a b",
  "'open",
  "nope()",
  "count(1)",
  "not()",
  "1 | a",
  "$v",
  "up::a",
  "(".repeat(5000),
  "a|".repeat(9000),
])("bad syntax %# is an XPathError", (text) => expect(() => parseXPath(text)).toThrow(XPathError));

const select = (data: any, text: string) => selectPaths(model, data, parseXPath(text)).map(formatPath);

test("a filter selects paths", () => {
  expect(select(tree, "/x:top/item/inner[size = 2]")).toEqual([
    "/x:top/item[id='3']/inner",
    "/x:top/item[id='7']/inner",
  ]);
  expect(() => select(tree, "count(/top)")).toThrow(/needs nodes/);
});

test("a filter whose work explodes is ended", () => {
  const large = { "x:top": { item: Array.from({ length: 5000 }, (_, id) => ({ id })) } };
  expect(select(large, "//*[//*[//*[//id]]]/id")).toHaveLength(5000);
  expect(() => select(large, "/top/item[../item/id < ../item/id]")).toThrow(/too costly/);
});
