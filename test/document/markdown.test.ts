import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { NaimDocument } from "../../lib/model/document/document.js";
import { fromMarkdown } from "../../lib/model/document/markdown/read.js";
import { toMarkdown } from "../../lib/model/document/markdown/write.js";
import { documentsFrom, ietfDocuments } from "../support/model.js";
import { needs } from "../support/needs.js";
import { module, SAMPLES } from "../yang/samples.js";

const [empty] = documentsFrom(module("a", "")) as [NaimDocument];
const HEAD = toMarkdown(empty);

function expectRoundTrip(document: NaimDocument) {
  expect(JSON.stringify(fromMarkdown(toMarkdown(document), "a.md"))).toBe(JSON.stringify(document));
}

it("shows a node as a heading, its description and its facts", () => {
  const [document] = documentsFrom(
    module("a", 'list l { key k; leaf k { type uint8 { range 1..5; } description "One <b>\nof *five*"; } }'),
  );
  expect(toMarkdown(document!).slice(HEAD.length)).toBe(
    "\n## Nodes\n\n### list `/l`\n\n- keys: `k`\n\n" +
      "### leaf `/l/k`\n\n> One \\<b>\n> of \\*five\\*\n\n- type: `uint8`\n  - range: `1..5`\n",
  );
});

describe("gives back the same JSON", () => {
  it("for every statement", () => documentsFrom(...SAMPLES).forEach(expectRoundTrip));

  it.runIf(needs("libyuma-base"))("for the IETF modules", () => ietfDocuments().forEach(expectRoundTrip));

  it("for any text and any annotation", async () => {
    const pieces = [
      ...Array.from("a \t\n\r`\\*_#>-,:&;<|\u001b\u00a0\u2028\ufeff\ud800😀"),
      "&#10;",
      "JSON ",
      "(none)",
      "true",
      "1",
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
    const words = text.filter(Boolean);
    const json = fc.oneof(text, fc.jsonValue({ maxDepth: 2 }));
    await fc.assert(
      fc.property(text, text, words, fc.array(json, { maxLength: 2 }), (a, b, said, examples) => {
        const annotation = {
          description: said,
          preconditions: [{ description: said, operations: ["delete"], state: { [a]: b } }],
          sideEffects: [],
          reversedBy: { create: "delete" },
          examples,
          visibility: said,
          risk: "high",
          secret: true,
        };
        const type = { name: "enumeration", enums: [{ name: a, value: -1, description: b }] };
        const must = [{ xpath: a, errorMessage: b }];
        const leaf = {
          kind: "leaf",
          name: "x",
          description: a,
          reference: b,
          type,
          defaults: [a, b],
          must,
          annotation,
        };
        expectRoundTrip({ ...empty, contact: a, warnings: [b], children: [leaf] } as NaimDocument);
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});

it("reads a view as a person may save it", () => {
  const view = `${HEAD}## Nodes\n### Leaf \`/x\`\n* Units: s  \n\n* type: uint8\n\t* range: \`1..5\`\n> Text.\n`;
  expect(JSON.stringify(fromMarkdown(view.replaceAll("\n", "\r\n"), "a.md").children)).toBe(
    '[{"kind":"leaf","name":"x","description":"Text.","type":{"name":"uint8","range":"1..5"},"units":"s"}]',
  );
});

it.each([
  ["Some words", "a.md:9: write a heading"],
  ["### leaf `/c/x`", "a.md:9: its parent /c must come before it"],
  ["### container `/c`\n- colour: `red`", 'a.md:10: "colour" has no meaning here'],
  ["### container `/c`\n- config: true\n- config: false", 'a.md:11: "config" is given twice'],
  ["### container `/c`\n- units: `s` extra", "a.md:10: put each value between backticks"],
  ["### container `/c`\n- units: `s`\n  > Lost?", "a.md:10: this takes no description"],
  ["### leaf `/x`", "x must have required property 'type'"],
  ["### uses `g` in `/`", 'uses the grouping "g" but lacks it'],
  ["## Remarks", "a.md:9: a section is one of"],
])("refuses %j", (text, message) => {
  expect(() => fromMarkdown(`${HEAD}## Nodes\n${text}`, "a.md")).toThrow(message);
});
