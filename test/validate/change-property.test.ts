import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { modelFrom } from "../support/model.js";
import { compareChanges } from "../differential/changes.js";

test("a change judged on partial trees gets the verdict of the whole configuration", () => {
  const model = modelFrom(readFileSync(new URL("yang/net.yang", import.meta.url), "utf8"));
  const { counts, disagreements } = compareChanges(model, 2000, 1);
  expect(disagreements.slice(0, 2)).toEqual([]);
  expect(counts.accepted).toBeGreaterThan(200);
  expect(counts.refused).toBeGreaterThan(200);
  expect(counts.removing).toBeGreaterThan(5);
});
