import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "xspattern";
import { matchesPattern } from "../../lib/model/types/pattern.js";

const atom = fc.constantFrom(
  ...String.raw`a b ^ $ - . \. \- \n \d \D \w \W \s \S \i \c \C \p{L} \P{Ll} \p{IsBasicLatin} \P{IsGreek} [ab] [^a] [a-c] [-a] [a-] [\d_] [^\s\d] [a-z-[b]] [\w-[\d-[1]]] [^a-[b]] 😀`.split(
    " ",
  ),
);
const quantifier = fc.constantFrom("", "", "", "?", "*", "+", "{2}", "{0,2}", "{1,}", "{2,3}", "{0}");
const { pattern } = fc.letrec<{ pattern: string; piece: string }>((tie) => ({
  piece: fc
    .tuple(
      fc.oneof(
        { maxDepth: 2 },
        atom,
        atom,
        tie("pattern").map((inner) => `(${inner})`),
      ),
      quantifier,
    )
    .map((parts) => parts.join("")),
  pattern: fc
    .array(fc.array(tie("piece"), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((branches) => branches.map((pieces) => pieces.join("")).join("|")),
}));
const text = fc.string({ unit: fc.constantFrom(...Array.from("aaabbc1_-.^$ \nλÉ٣😀")), maxLength: 4 });

test("agrees with xspattern", async () => {
  let matches = 0;
  await fc.assert(
    fc.property(pattern, fc.array(text, { minLength: 20, maxLength: 20 }), (regex, texts) => {
      const oracle = compile(regex);
      expect(texts.map((each) => matchesPattern(regex, each))).toEqual(texts.map((each) => oracle(each)));
      matches += texts.filter((each) => each && oracle(each)).length;
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(matches).toBeGreaterThan(1000);
});

test.each(["(a+)+b", "(a|a)*b", "(a*)*b", "(.*a){20}b", "([a-z]+ ?)*!"])("%s ends on a hostile value", (regex) => {
  expect(matchesPattern(regex, "a".repeat(200_000))).toBe(false);
});

test("counts repeats in the thousands exactly", () => {
  expect([65535, 65536].map((length) => matchesPattern("[a-z]{1,65535}", "a".repeat(length)))).toEqual([true, false]);
});

test("gives up on a match whose work would be unbounded", () => {
  expect(() => matchesPattern("((a?){1,5000}){1,5000}b", "a".repeat(5000))).toThrow(RangeError);
});

test.each([
  [String.raw`a\/b\$`, "a/b$"],
  ["(?:ab)+", "abab"],
  [String.raw`[\w-.]+`, "a-."],
  ["{a}", "{a}"],
])("takes %s as its author meant it", (regex, value) => {
  expect(matchesPattern(regex, value)).toBe(true);
});

test.each(["(a", "a)", "[a", "*a", "[b-a]", "a{3,2}", String.raw`\p{Nope}`, String.raw`\b`, "a\\"])(
  "refuses %s",
  (regex) => {
    expect(() => matchesPattern(regex, "a")).toThrow(SyntaxError);
  },
);
