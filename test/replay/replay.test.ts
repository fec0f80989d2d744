// A change under way during an upgrade goes on in the new code, so that code must replay the old histories.
import { readdirSync, readFileSync } from "node:fs";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { expect, test } from "vitest";

const FOLDER = new URL("histories/", import.meta.url);
const code = readFileSync(new URL("../../dist/workflow-bundle.js", import.meta.url), "utf8");
const histories = readdirSync(FOLDER).map((name) => ({
  workflowId: name,
  history: JSON.parse(readFileSync(new URL(name, FOLDER), "utf8")),
}));

Runtime.install({ logger: new DefaultLogger("ERROR", () => {}) });

async function failuresWith(bundle: string) {
  const failures = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: { code: bundle } }, histories))
    if (error) failures.push(`${workflowId}: ${error.name}`);
  return failures;
}

test("every recorded history replays", async () => {
  expect(histories.length).toBeGreaterThanOrEqual(7);
  expect(await failuresWith(code)).toEqual([]);
});

test("a saga that skips its verify step does not", async () => {
  const changed = code.replace("const checks = verify ?", "const checks = false ?");
  expect(changed.length).not.toBe(code.length);
  expect(await failuresWith(changed)).toContainEqual(expect.stringMatching(/success.json: DeterminismViolationError/));
});
