import { expect, test } from "vitest";
import { runChaos } from "./run.js";

test("a short chaos run has no violation", { timeout: 300_000 }, async () => {
  const result = await runChaos({
    seed: "short",
    transactions: 40,
    rate: 0.008,
    blows: ["kill mcp server", "kill worker"],
    workers: 1,
  });
  expect(result.violations).toEqual([]);
  expect(result.faults).toBeGreaterThan(15);
  expect(result.statuses.success).toBeGreaterThan(10);
});
