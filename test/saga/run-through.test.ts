import { setTimeout as sleep } from "node:timers/promises";
import { defineQuery } from "@temporalio/workflow";
import { expect, test } from "vitest";
import { UNDER_WAY_SIGNAL } from "../../lib/ir/messages.js";
import { describeEth0, eventually, hold, iface, useRig } from "../support/rig.js";
import { historiesOf, withTemporal } from "../support/temporal.js";

const rig = useRig();
const DESCRIPTION = `${iface("eth0")}/description`;

async function run(operationIr: unknown) {
  const { transaction_id, status } = await rig.client.execute(operationIr);
  const [history] = await historiesOf(rig, transaction_id);
  const activities = history!.events!.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.activityType?.name ?? [],
  );
  return { status, activities };
}

test("a small change is made, verified and saved in one activity", async () => {
  const devices = await rig.freshLab({ profile: { startup: true } });
  const constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "up" }, at: "after" }];
  let text = "";
  // A busy machine can make any one of them slow.
  await eventually(async () => {
    text = String(Math.random());
    expect(await run(describeEth0("group:all", text, { constraints }))).toEqual({
      status: "success",
      activities: ["plan"],
    });
  });
  await rig.expectClean();
  for (const device of devices) {
    device.reboot();
    expect(device.get(DESCRIPTION)).toBe(text);
  }
});

test("the workflow goes on with a slow one, and nothing is written twice", async () => {
  const [r1] = await rig.freshLab();
  r1!.inject({ on: "commit", do: () => sleep(2100) });
  const edits = r1!.inject({ on: "edit-config", times: 9, do: () => {} });
  expect(await run(describeEth0("r1", "slow"))).toEqual({
    status: "success",
    activities: ["plan", "apply", "confirm"],
  });
  expect([r1!.get(DESCRIPTION), edits.fired]).toEqual(["slow", 1]);
  await rig.expectClean();
});

test("a plan that took long is left to the workflow, so one that was terminated meanwhile writes nothing", async () => {
  const [r1] = await rig.freshLab();
  await rig.client.sync(["r1"]);
  const edits = r1!.inject({ on: "edit-config", do: () => {} });
  const held = hold(r1!, "get-config");
  const { transaction_id } = await rig.client.execute(describeEth0("r1", "late"), { seconds: 0 });
  const release = await held;
  await sleep(2100);
  await withTemporal(rig, ({ workflow }) => workflow.getHandle(transaction_id).terminate());
  release();
  expect([(await rig.client.report(transaction_id, {})).status, edits.fired]).toEqual(["cancelled", 0]);
});

test("the default time limit does not start again when the workflow takes over", async () => {
  const [r1] = await rig.freshLab({}, { saga: { timeout: 4 } });
  await rig.client.sync(["r1"]);
  const before = r1!.get(DESCRIPTION);
  r1!.inject({ on: "commit", do: () => sleep(3000) });
  const constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "up" }, at: "after" }];
  r1!.inject({ on: ({ xml }) => xml.includes("oper-status"), do: () => sleep(2000) });
  const { errors } = await rig.client.execute(describeEth0("r1", "overdue", { constraints }));
  expect([errors[0]?.error_type, r1!.get(DESCRIPTION)]).toEqual(["timeout", before]);
});

test("the workflow undoes one that fails", async () => {
  const [r1, r2] = await rig.freshLab();
  const before = r1!.get(DESCRIPTION);
  r2!.inject({ on: "commit", do: "refuse" });
  const { status, activities } = await run(describeEth0("group:all", "refused"));
  expect([status, activities.at(-1), r1!.get(DESCRIPTION)]).toEqual(["partial_failure", "undo", before]);
  await rig.expectClean();
});

test("the UI shows the delta of one that hangs, and a malformed signal does no harm", async () => {
  const [r1] = await rig.freshLab();
  const held = hold(r1!, "commit");
  const { transaction_id } = await rig.client.execute(describeEth0("r1", "hanging"), { seconds: 0 });
  const release = await held;
  await withTemporal(rig, async ({ workflow }) => {
    const handle = workflow.getHandle(transaction_id);
    await handle.signal(UNDER_WAY_SIGNAL, { devices: 1 }, null);
    await eventually(async () => {
      const { currentDetails } = await handle.query(defineQuery<any>("__temporal_workflow_metadata"));
      expect(currentDetails).toMatch(/`r1`: \*\*under way\*\*.*"hanging"/s);
    });
  });
  release();
  expect(await rig.client.report(transaction_id, {})).toMatchObject({ status: "success" });
});
