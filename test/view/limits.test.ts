import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { parsers } from "prettier/plugins/markdown";
import { describe, expect, it } from "vitest";
import { renderHits, search } from "../../lib/model/view/search.js";
import { parseViewUri, renderView } from "../../lib/model/view/view.js";
import { modelFrom } from "../support/model.js";
import { moduleOf, pagesOf, times, viewOf } from "./support.js";

const leaves = (count: number, name: string, text = "Sets how the thing behaves under load") =>
  times(count, (n) => `leaf ${name}-${n} { type uint16 { range 1..${n + 1}; } description "${text}"; }`).join("");
const enums = times(2000, (n) => `enum colour-${n} { description "Shade number ${n}"; }`).join("");

describe("size", () => {
  it.each([
    ["wide", leaves(2000, "x"), times(2000, (n) => `- x-${n}: `)],
    ["deep", times(40, (n) => `container c${n} { ${leaves(60, `x${n}`)} }`).join(""), times(40, (n) => `- x${n}-59: `)],
    ["not in English", leaves(300, "x", "接口的最大传输单元🙂".repeat(20)), times(300, (n) => `- x-${n}: `)],
    [
      "full of rules",
      times(500, (n) => `must "count(*) != ${n} or 'a long condition' = 'that holds'";`).join(""),
      ["!= 499 "],
    ],
  ])("holds for a node that is %s, and its links and pages reach everything", (_, body, wanted) => {
    const model = modelFrom(moduleOf(`container top { description "${"word ".repeat(5000)}"; ${body} }`));
    const uris = new Set(["naim://r1/"]);
    let all = "";
    for (const uri of uris) {
      const view = renderView(model, parseViewUri(uri));
      expect(countTokens(view)).toBeLessThanOrEqual(4000);
      for (const [link] of view.matchAll(/naim:\/\/r1\/\S+/g)) uris.add(link);
      all += view;
    }
    expect(wanted.filter((text) => !all.includes(text))).toEqual([]);
  });

  it("shortens a long enumeration, which its own view pages and a search finds", () => {
    const model = modelFrom(moduleOf(`container top { leaf paint { type enumeration { ${enums} } } }`));
    expect(viewOf(model, "top")).toContain("colour-11, … 1988 more}");
    const pages = pagesOf(model, "top/paint");
    expect(Math.max(...pages.map((page) => countTokens(page)))).toBeLessThanOrEqual(4000);
    expect(pages.join("\n").match(/^ {2}- colour-\d+: Shade/gm)).toHaveLength(2000);
    expect(search(model, "colour 1234")[0]!.values[0]).toBe("colour-1234");
  });
});

describe("a device's text", () => {
  const markup =
    "# - > ` ``` * _ ~~ \\ | === &lt; word [a](http://example.com) ![a](b) <b> <!-- www.example.com naim://r2/x";
  const pieces = fc.constantFrom("\n", "\n\n", " ", "\u202e", "\u2028", ...markup.split(" "));
  const kindsIn = (node: any): string[] => [node.type, ...(node.children ?? []).flatMap(kindsIn)];
  const structureOf = async (markdown: string) =>
    kindsIn(await parsers.markdown.parse(markdown, {} as any)).filter(
      (kind) => kind !== "text" && kind !== "inlineCode",
    );

  function render(text: string) {
    const arg = `'x${text}x'`;
    const model = modelFrom(
      moduleOf(`description ${arg}; container top { description ${arg};
        leaf thing { description ${arg}; units ${arg}; type string; default ${arg}; must '"x${text}" != .' { error-message ${arg}; } }
        leaf other { type enumeration { enum ${arg} { description ${arg}; } } } }`),
    );
    return [
      ...["m", "top", "top/thing", "top/other"].map((path) => viewOf(model, path)),
      renderHits("r1", search(model, "thing")),
    ].join("\n\n");
  }

  it("adds no structure to the Markdown", async () => {
    const plain = await structureOf(render("word"));
    await fc.assert(
      fc.property(fc.array(pieces, { maxLength: 8 }), async (parts) => {
        const markdown = render(parts.join(""));
        expect(markdown).not.toMatch(/[\u202e\u2028]/);
        expect(await structureOf(markdown)).toEqual(plain);
      }),
      { seed: 1, numRuns: 80 },
    );
  });
});
