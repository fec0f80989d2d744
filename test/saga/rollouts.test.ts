import { expect, test } from "vitest";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const changed = () =>
  Object.values(rig.lab!.devices).flatMap((device) =>
    device.get(`${iface("eth0")}/description`) === "new" ? device.name : [],
  );
const rollOut = (rollout: object, more = {}) => describeEth0("group:all", "new", { context: { rollout, ...more } });

test("a rollout waits for a person between its stages, holding no lease", async () => {
  await rig.freshLab({ count: 4 });
  const { transaction_id, status } = await run(rollOut({ canary: "r3", batch: 2, pause: "approval" }));
  expect([status, changed()]).toEqual(["awaiting_approval", ["r3"]]);
  await rig.expectClean();
  expect([(await rig.client.approve(transaction_id)).status, changed()]).toEqual([
    "awaiting_approval",
    ["r1", "r2", "r3"],
  ]);
  expect([(await rig.client.approve(transaction_id)).status, changed()]).toEqual(["success", ["r1", "r2", "r3", "r4"]]);
});

test("cancelling a waiting rollout undoes its earlier stages", async () => {
  await rig.freshLab();
  const { transaction_id } = await run(rollOut({ canary: 1, pause: "approval" }));
  expect([(await rig.client.cancel(transaction_id)).status, changed()]).toEqual(["cancelled", []]);
  await rig.expectClean();
});

test("a failed stage undoes the whole rollout, or with hold only itself", async () => {
  const [, , r3] = await rig.freshLab();
  r3!.inject({ on: "commit", do: "refuse", times: 2 });
  expect([(await run(rollOut({ canary: 1, pause: 0.1 }))).status, changed()]).toEqual(["partial_failure", []]);
  const held = await run(rollOut({ canary: 1, on_failure: "hold" }));
  expect([held.status, held.errors[0]?.devices, changed()]).toEqual(["awaiting_approval", ["r3"], ["r1"]]);
  expect(await rig.client.approve(held.transaction_id)).toMatchObject({ status: "success", errors: [] });
  expect(changed()).toEqual(["r1", "r2", "r3"]);
});

test("a change waits for its window, and is not made after it", async () => {
  await rig.freshLab();
  const at = (ms: number) => new Date(Date.now() + ms).toISOString();
  expect(await run(describeEth0("r1", "new", { context: { not_after: at(-1000) } }))).toMatchObject({
    status: "failed",
    errors: [{ error_type: "timeout" }],
  });
  const not_before = at(1500);
  expect((await run(describeEth0("r1", "new", { context: { not_before } }))).status).toBe("success");
  expect(Date.now()).toBeGreaterThan(Date.parse(not_before));
});

test("rivals take turns, a waiting one names the other, and other devices do not wait", async () => {
  const [r1] = await rig.freshLab();
  let release = () => {};
  const fault = r1!.inject({ on: "commit", do: () => new Promise<void>((resolve) => (release = resolve)) });
  const first = await rig.client.execute(describeEth0(["r1", "r2"], "first"), { seconds: 0 });
  await eventually(() => expect(fault.fired).toBe(1));
  const second = await rig.client.execute(describeEth0(["r2", "r1"], "new"), { seconds: 0 });
  await eventually(async () =>
    expect((await rig.client.report(second.transaction_id)).summary).toContain(first.transaction_id),
  );
  expect((await run(describeEth0("r3", "other"))).status).toBe("success");
  release();
  expect((await rig.client.report(second.transaction_id, {})).details.step_1?.results[0]?.delta).toMatchObject([
    { before: "first", after: "new" },
  ]);
  expect(changed()).toEqual(["r1", "r2"]);
});

test("batches share a stage", async () => {
  const devices = await rig.freshLab({ count: 5 }, { saga: { batch: 2 } });
  devices[4]!.inject({ on: "commit", do: "refuse" });
  expect([(await run(describeEth0("group:all", "new"))).status, changed()]).toEqual(["partial_failure", []]);
  expect([(await run(describeEth0(["group:all", "!r2"], "new"))).status, changed()]).toEqual([
    "success",
    ["r1", "r3", "r4", "r5"],
  ]);
});
