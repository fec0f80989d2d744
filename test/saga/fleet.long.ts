// npm run fleet. It needs about two open files for each device. FLEET_DEVICES gives other sizes.
import proto from "@temporalio/proto";
import { beforeAll, expect, test } from "vitest";
import { describeEth0, iface, useRig } from "../support/rig.js";
import { historiesOf } from "../support/temporal.js";

const count = Number(process.env.FLEET_DEVICES ?? 5000);
/** Temporal's limits on one history. The one on a payload is 2 MiB. */
const MOST = { events: 51_200, bytes: 50 * 2 ** 20, eventBytes: 2 * 2 ** 20 };
const { HistoryEvent } = proto.temporal.api.history.v1;
const rig = useRig();

beforeAll(async () => {
  await rig.freshLab({ count }, { saga: { lock_wait: 10, connect_wait: 5, recovery_wait: 60 } });
});

async function change(text: string, context: object) {
  const started = Date.now();
  const report = await rig.client.execute(describeEth0("group:all", text, { context }));
  const seconds = (Date.now() - started) / 1000;
  expect(report).toMatchObject({ status: "success", errors: [] });
  const devices = Object.values(rig.lab!.devices);
  expect(devices.filter((device) => device.get(`${iface("eth0")}/description`) === text).length).toBe(count);
  await rig.expectClean();
  const runs = (await historiesOf(rig, report.transaction_id)).map(({ events }) =>
    events!.map((event) => HistoryEvent.encode(event).finish().length),
  );
  const largest = {
    events: Math.max(...runs.map((sizes) => sizes.length)),
    bytes: Math.max(...runs.map((sizes) => sizes.reduce((sum, size) => sum + size))),
    eventBytes: Math.max(...runs.flat()),
  };
  process.stderr.write(`${JSON.stringify({ text, devices: count, seconds, runs: runs.length, ...largest })}\n`);
  for (const limit of ["events", "bytes", "eventBytes"] as const) expect(largest[limit]).toBeLessThan(MOST[limit] / 4);
  return runs.length;
}

test("one stage", () => change("one stage", {}));

test("a rollout of 500 stages continues as new", async () => {
  expect(await change("rollout", { rollout: { batch: Math.ceil(count / 500) } })).toBeGreaterThan(1);
});
