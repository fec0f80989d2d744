import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

/** How many requirements each draft has, as the page counts them. */
const COUNTS = { OP: 42, MCP: 32 };

const rows = Array.from(
  readFileSync("docs/conformance.md", "utf8").matchAll(/^\| ((?:OP|MCP)-\d+) +\|.*$/gm),
  ([line, id]) => ({ id, line }),
);

test("no requirement is missing from the list", () => {
  const ids = Object.entries(COUNTS).flatMap(([draft, count]) =>
    Array.from({ length: count }, (_, index) => `${draft}-${index + 1}`),
  );
  expect(rows.map(({ id }) => id)).toEqual(ids);
});

test.each(rows)("$id names tests that exist", ({ line }) => {
  const links = [...line.matchAll(/\[([^\]]+)\]\(([^)]+\.test\.ts)\)/g)];
  expect(links).not.toEqual([]);
  for (const [, title = "", file = ""] of links) {
    const titles = Array.from(
      readFileSync(join("docs", file), "utf8").matchAll(/(?:\b(?:test|it|describe)|\))\(\s*"((?:[^"\\]|\\.)+)",/g),
      ([, each]) => each,
    );
    expect(titles, file).toContain(title);
  }
});
