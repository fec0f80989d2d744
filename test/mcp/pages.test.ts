import * as fc from "fast-check";
import { expect, test } from "vitest";
import { paginate } from "../../mcp-server/tools/pages.js";
import { joinPages } from "./host.js";

const key = fc.oneof(fc.string({ maxLength: 6 }), fc.constantFrom("__proto__", "constructor", "a/b", "~0", "7"));
const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4, depthSize: "xlarge" },
    fc.oneof(
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.string(),
      fc.string({ unit: "binary", maxLength: 900, size: "max" }),
    ),
    fc.array(tie("value"), { maxLength: 6 }),
    fc.dictionary(key, tie("value"), { maxKeys: 6 }),
  ),
}));

test("the pages together lose nothing, and none is much over its budget", async () => {
  let split = 0;
  await fc.assert(
    fc.property(fc.dictionary(key, value, { maxKeys: 4 }), fc.integer({ min: 1000, max: 4000 }), (whole, budget) => {
      const pages = JSON.parse(JSON.stringify(paginate(whole, budget)));
      expect(JSON.stringify(joinPages(pages))).toBe(JSON.stringify(whole));
      for (const { content } of pages) expect(JSON.stringify(content).length).toBeLessThan(budget * 1.05);
      if (pages.length > 1) split++;
    }),
    { seed: 1, numRuns: 160 },
  );
  expect(split).toBeGreaterThan(40);
});

test("each part of a long list says whose it is, and pages are well filled", () => {
  const rule = Array.from({ length: 3000 }, (_, index) => ({ name: `rule-${index}`, action: "permit" }));
  const whole = { results: [{ devices: ["r1"], status: "read", data: { name: "edge", rule } }] };
  const pages = paginate(whole, 10_000);
  expect(pages.length).toBe(Math.ceil(JSON.stringify(whole).length / 9900));
  for (const { content } of pages)
    expect(content).toMatchObject({ results: [{ devices: ["r1"], data: { name: "edge" } }] });
  expect(pages[1]?.continues).toBe("/results/0/data/rule");
});
