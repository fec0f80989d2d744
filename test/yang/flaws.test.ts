import { describe, expect, it } from "vitest";
import { modelOf } from "../../lib/model/open-model.js";
import { compileYang } from "../../lib/yang/compile.js";
import { sourcesFrom } from "../support/model.js";
import { module, nodeAt } from "./samples.js";

const compile = (...texts: string[]) => compileYang(sourcesFrom(...texts));
const series = (count: number, text: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => text(n)).join(" ");

describe("a broken module", () => {
  it.each([
    ["leaf x { type nope; }", 'has no typedef "nope"'],
    ["leaf x { type p:t; }", 'no import has the prefix "p"'],
    ["leaf x;", 'needs a "type"'],
    ["leaf x { type decimal64; }", 'needs a "fraction-digits"'],
    ["leaf x { type int8 { range 5..1; } }", "is not valid for its type"],
    ["leaf x { type int8 { range 300; } }", "allows no value"],
    ["leaf x { type enumeration { enum a; enum a; } }", "given twice"],
    ["leaf x { type int8; config maybe; }", "must be one of true, false"],
    ["leaf x { type int8; if-feature nope; }", 'has no feature "nope"'],
    ['feature f; leaf x { type int8; if-feature "f and"; }', "not a valid expression"],
    ["container c; choice d { container c; }", "already defined"],
    ["container c { container d; } augment /c { container d; }", "already defined"],
    ["list l { key k; }", 'no key leaf "k"'],
    ["uses g;", 'has no grouping "g"'],
    ["grouping g { container c; } uses g { refine d; }", 'has no node "d"'],
    ["augment /c { container d; }", "does not exist"],
    ["leaf c { type int8; } augment /c { container d; }", "cannot be augmented"],
    ["import nope { prefix n; }", "nope is missing"],
    ["include nope;", "nope is missing"],
    ["grouping g { container c { uses g; } } uses g;", "refers to itself"],
    ["typedef t { type union { type t; } }", "refers to itself"],
    ["identity i { base j; } identity j { base i; }", "refers to itself"],
    ["feature f { if-feature f; }", "refers to itself"],
  ])("%s", (body, message) => {
    const { documents, problems } = compile(module("a", body));
    expect(documents).toEqual([]);
    expect(problems).toEqual([{ module: "a", file: "1.yang", line: 2, message: expect.stringContaining(message) }]);
  });

  it.each(["leaf x { type nope; }", "leaf x {", "augment /x { container c; }"])(
    "takes only its dependants: %s",
    (body) => {
      const importing = (name: string, other: string) => module(name, `import ${other} { prefix p; }`);
      const { documents, problems } = compile(
        module("a", body),
        importing("b", "a"),
        importing("c", "b"),
        module("d", ""),
      );
      expect(documents.map(({ name }) => name)).toEqual(["d"]);
      expect(problems.map((problem) => problem.module)).toEqual(["a", "b", "c"]);
    },
  );

  it("has its errors reported together", () => {
    const { problems } = compile(module("a", "leaf x { type p; }\nleaf y { type q; }"));
    expect(problems.map(({ line }) => line)).toEqual([2, 3]);
  });
});

describe("a tolerated flaw", () => {
  it.each([
    ["container c { mandatory true; }", "is not allowed in"],
    ["leaf x { type int8; units a; units b; }", 'a second "units"'],
    ["leaf x { type int8 { length 1; } }", "does not apply"],
    ["leaf x { type int8 { range 1..999; } }", 'is read as "1..127"'],
    ["leaf x { type int8; mandatory true; default 1; }", "default is ignored"],
    ["leaf x { type string { pattern '(a'; } }", "pattern cannot be checked"],
    ["leaf x { type int8; must '. >'; }", "must cannot be checked"],
    ["leaf x { type int8; when 'p:y'; }", 'no import has the prefix "p"'],
    ["container c { a:nope; }", "is not defined"],
    ["list l { config false; unique nope; }", "unique is not checked"],
    ["grouping g { leaf x { type nope; } }", "cannot be used"],
    ["deviation /nope { deviate not-supported; }", "does not exist"],
    ["container c; deviation /c { deviate replace { type int8; } }", "does not apply to the container"],
    ["list l { key k; leaf k { type int8; } } deviation /l/k { deviate not-supported; }", "cannot lose its key"],
    ["leaf x { type int8; } augment /x { description more; }", "adds no nodes"],
  ])("is recorded: %s", (body, message) => {
    const { documents, problems, warnings } = compile(module("a", body));
    expect(problems).toEqual([]);
    expect(warnings).toMatchObject([{ line: 2, message: expect.stringContaining(message) }]);
    expect(documents[0]!.warnings).toEqual([`line 2: ${warnings[0]!.message}`]);
  });

  it("may be a status that contradicts its parent's, or modules that import each other", () => {
    const { documents, problems } = compile(
      module("a", "import b { prefix b; } container c { status obsolete; leaf x { type b:t; status deprecated; } }"),
      module("b", "import a { prefix a; } typedef t { type int8; }"),
    );
    expect(problems).toEqual([]);
    expect(nodeAt(modelOf(documents), "/a:c/x")).toMatchObject({ status: "obsolete", type: { base: "int8" } });
  });
});

describe("limits", () => {
  const doubling = (n: number) => `grouping g${n} { container a { uses g${n + 1}; } container b { uses g${n + 1}; } }`;
  const nesting = (n: number) => `grouping g${n} { container a { uses g${n + 1}; } }`;
  const union = (n: number) => `typedef t${n + 1} { type union { type t${n}; type t${n}; } }`;

  it.each([
    [`${series(60, doubling)} grouping g60; uses g0;`, "past 5000000 nodes"],
    [`${series(5000, nesting)} grouping g5000; uses g0;`, "more than 200"],
    [`${series(5000, (n) => `typedef t${n} { type t${n + 1}; }`)} typedef t5000 { type int8; }`, "more than 200"],
    [`typedef t0 { type int8; } ${series(5000, (n) => `typedef t${n + 1} { type t${n}; }`)}`, "more than 200"],
    [`typedef t0 { type int8; } ${series(60, union)}`, "over 10000 members"],
  ])("refuse case %#", (body, message) => {
    const { documents, problems } = compile(module("a", body), module("b", ""));
    expect(problems[0]!.message).toContain(message);
    expect(documents.map(({ name }) => name)).toEqual(["b"]);
  });

  it("let a million nodes through as a small Document", () => {
    const { documents } = compile(module("a", `${series(19, doubling)} grouping g19; container c { uses g0; }`));
    expect(JSON.stringify(documents).length).toBeLessThan(10_000);
    expect(nodeAt(modelOf(documents), `/a:c${"/b".repeat(19)}`)).toBeDefined();
  });
});
