// npm run histories: records the histories that replay.test.ts replays. Keep those of each release that may still
// have changes under way, since recording over them would hide what the replay is there to find.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { expect, test } from "vitest";
import type { Report } from "../../lib/ir/report/report.js";
import { describeEth0, iface, useRig } from "../support/rig.js";
import { historiesOf } from "../support/temporal.js";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const FOLDER = new URL("histories/", import.meta.url);
const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);

/** What tells of the machine, and has no part in a replay. */
const LOCAL = new Set(["identity", "workerInstanceKey", "taskQueue", "workerVersion", "binaryChecksum"]);

async function record(name: string, { transaction_id, status }: Report, expected: string) {
  expect(status).toBe(expected);
  const history = JSON.parse(historyToJSON((await historiesOf(rig, transaction_id)).at(-1)!));
  const text = JSON.stringify(history, (member, value) =>
    member === "taskQueue" ? { name: "naim" } : LOCAL.has(member) ? undefined : value,
  );
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(new URL(`${version}-${name}.json`, FOLDER), `${text}\n`);
}

test("a change with a lapse and a save", async () => {
  const [r1] = await rig.freshLab({ profile: { startup: true } }, { saga: { batch: 2 } });
  r1!.inject({ on: "confirm", do: "reboot" });
  const constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "up" }, at: "after" }];
  await record("success", await run(describeEth0("group:all", "new", { constraints })), "success");
});

test("a small change that runs through, and one that is too slow for that", async () => {
  const [r1] = await rig.freshLab();
  await record("quick", await run(describeEth0("r1", "quick")), "success");
  r1!.inject({ on: "commit", do: () => sleep(2500) });
  await record("slow", await run(describeEth0("r1", "slow")), "success");
});

test("an undo with compensation, and its resolution", async () => {
  const [, r2] = await rig.freshLab();
  r2!.inject({ on: "commit", do: "refuse" });
  const report = await run([
    { operation: "action", target: `${iface("eth0")}/reset-counters`, context: { device: "r1" }, order: 0 },
    describeEth0("r1", "new", {
      order: 1,
      compensation: [{ operation: "update", target: "/naim-lab:system/location", values: "back" }],
    }),
    describeEth0("r2", "new", { order: 2 }),
  ]);
  await record("undo", report, "needs_attention");
  await record("resolve", await rig.client.resolve(report.transaction_id, "retry"), "needs_attention");
});

test("a rollout with a window, pauses and a hold", async () => {
  const [, r2] = await rig.freshLab();
  r2!.inject({ on: "commit", do: "refuse" });
  const context = {
    rollout: { batch: 1, pause: 1, on_failure: "hold" },
    not_before: new Date(Date.now() + 3000).toISOString(),
  };
  const { transaction_id } = await run(describeEth0("group:all", "new", { context }));
  await record("rollout", await rig.client.approve(transaction_id), "success");
});

test("a rollout that is cancelled while it waits for a person", async () => {
  await rig.freshLab();
  const { transaction_id } = await run(
    describeEth0("group:all", "new", { context: { rollout: { canary: 1, pause: "approval" } } }),
  );
  await record("cancel", await rig.client.cancel(transaction_id), "cancelled");
});
