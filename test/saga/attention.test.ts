// Failures that are easy to report falsely, and what an operator can do about those that remain.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { unplanned } from "../../lib/ir/report/build.js";
import { openStore } from "../../lib/store/store.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const DESCRIPTION = `${iface("eth0")}/description`;
const LOCATION = "/naim-lab:system/location";
const stages = (...steps: [string, string][]) =>
  steps.map(([device, text], order) => describeEth0(device, text, { order }));

test("an entry of ours with someone's edit on top is reported as left", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  r1!.inject({ on: "confirm", when: "after", do: () => r1!.set(`${iface("eth7")}/description`, "operator") });
  expect(await run({ operation: "create", target: iface("eth7"), values: { mtu: 9000 } })).toMatchObject({
    status: "needs_attention",
    left: [{ path: iface("eth7"), after: { description: "operator" } }],
  });
  await rig.expectClean();
});

test("a stage under one that could not be undone is not taken for undone", async () => {
  const [r1, r2] = await rig.freshLab();
  r1!.set(DESCRIPTION, "old");
  r1!.inject({ on: "edit-config", nth: 3, times: Infinity, do: "refuse" });
  r2!.inject({ on: "edit-config", do: "refuse" });
  const { transaction_id, status } = await run(stages(["r1", "between"], ["r1", "old"], ["r2", "new"]));
  expect(status).toBe("needs_attention");
  r1!.clearFaults();
  expect((await rig.client.resolve(transaction_id, "retry")).status).toBe("partial_failure");
  expect(r1!.get(DESCRIPTION)).toBe("old");
});

test("a retry touches only what was left", async () => {
  const [r1, r2] = await rig.freshLab();
  const context = { device: "r1" };
  r2!.inject({ on: "edit-config", do: () => (r1!.set(DESCRIPTION, "operator"), "refuse") });
  const { transaction_id } = await run([
    { operation: "create", target: iface("eth7"), values: { mtu: 9000 }, order: 0, context },
    { operation: "delete", target: iface("eth7"), order: 1, context },
    describeEth0("r1", "new", { order: 1 }),
    describeEth0("r2", "new", { order: 2 }),
  ]);
  for (const resolution of ["recheck", "retry"] as const)
    expect((await rig.client.resolve(transaction_id, resolution)).left).toMatchObject([{ path: DESCRIPTION }]);
  expect(r1!.get(iface("eth7"))).toBeUndefined();
});

test("a commit that may still land, on a device that lists no sessions, leaves it in doubt", async () => {
  const [r1] = await rig.freshLab({ count: 1, profile: { monitoring: false, confirmedCommit: false } });
  const yang_dir = fileURLToPath(new URL("../../lab/yang", import.meta.url));
  rig.configure({ r1: { ...rig.lab!.inventory.r1, yang_dir } }, { saga: { lock_wait: 0.2, recovery_wait: 0.2 } });
  r1!.inject({ on: "commit", do: "half-open" });
  const { transaction_id, ...report } = await run(describeEth0("r1", "new"));
  expect(report).toMatchObject({ status: "needs_attention", details: { step_1: { status: "unknown" } } });
  r1!.reboot();
  expect((await rig.client.resolve(transaction_id, "recheck")).status).toBe("partial_failure");
  await rig.expectClean();
});

test("a rollout does not go on to a device that was left in doubt while it waited", async () => {
  const [r1, r2, r3] = await rig.freshLab({}, { saga: { recovery_wait: 0.2, connect_wait: 0.2 } });
  const rollout = await run(
    describeEth0(["r1", "r2"], "new", { context: { rollout: { canary: 1, pause: "approval" } } }),
  );
  r3!.inject({ on: "edit-config", do: () => (r2!.goOffline(), "refuse") });
  expect((await run(stages(["r2", "other"], ["r3", "other"]))).status).toBe("needs_attention");
  expect(await rig.client.approve(rollout.transaction_id)).toMatchObject({
    status: "partial_failure",
    errors: [{ error_type: "device_in_doubt", devices: ["r2"] }],
  });
  expect(r1!.get(DESCRIPTION)).toBeUndefined();
});

test("a failed device stops the other batches of its stage", async () => {
  const [r1] = await rig.freshLab({ count: 2 }, { saga: { batch: 1 } });
  r1!.setState({ "ietf-interfaces:interfaces": { interface: [{ name: "eth0", "oper-status": "down" }] } });
  const constraints = (within: number, status: string) => [
    { check: { [`${iface("eth0")}/oper-status`]: status }, at: "after", within },
  ];
  const report = await run([
    describeEth0("r1", "new", { constraints: constraints(0, "up") }),
    describeEth0("r2", "new", { constraints: constraints(3600, "down") }),
  ]);
  expect(report).toMatchObject({ status: "partial_failure", errors: [{ devices: ["r1"] }] });
  await rig.expectClean();
});

test("a failed compensation is settled by a recheck once someone has done it by hand", async () => {
  const [r1, r2] = await rig.freshLab();
  r1!.inject({
    on: ({ name, xml }) => name === "edit-config" && xml.includes("location"),
    times: Infinity,
    do: "refuse",
  });
  r2!.inject({ on: "edit-config", do: "refuse" });
  const [first, second] = stages(["r1", "new"], ["r2", "new"]);
  const { transaction_id } = await run([
    { ...first, compensation: [{ operation: "update", target: LOCATION, values: "back" }] },
    second,
  ]);
  expect((await rig.client.resolve(transaction_id, "recheck")).status).toBe("needs_attention");
  r1!.set(LOCATION, "back");
  expect((await rig.client.resolve(transaction_id, "recheck")).status).toBe("partial_failure");
  await rig.expectClean();
});

test("a compensating rpc that was never sent is sent by a retry, and one that was is not", async () => {
  const [r1, r2, r3] = await rig.freshLab({}, { saga: { recovery_wait: 0.2, connect_wait: 0.2 } });
  const ping = (device: string) => ({
    operation: "rpc",
    target: "/naim-lab:ping",
    values: { destination: "192.0.2.1" },
    context: { device },
  });
  const [first, second] = stages(["r1", "new"], ["r2", "new"]);
  r2!.inject({ on: "edit-config", do: () => (r3!.goOffline(), "refuse") });
  r1!.inject({ on: "ping", when: "after", do: "drop" });
  const { transaction_id, left } = await run([{ ...first, compensation: [ping("r1"), ping("r3")] }, second]);
  expect(left?.flatMap(({ devices }) => devices)).toEqual(["r1", "r3"]);
  r3!.goOnline();
  expect((await rig.client.resolve(transaction_id, "retry")).left).toMatchObject([{ devices: ["r1"] }]);
  expect((await rig.client.resolve(transaction_id, "accept")).summary).toContain("accepted");
  expect([r1!.calls("ping"), r3!.calls("ping")]).toEqual([1, 1]);
});

test("a held stage that is resumed survives a killed worker", async () => {
  const [, r2] = await rig.freshLab({ count: 2 });
  r2!.inject({ on: "commit", do: "refuse" });
  const held = await run(describeEth0("group:all", "new", { context: { rollout: { canary: 1, on_failure: "hold" } } }));
  const fault = r2!.inject({ on: "commit", when: "after", do: () => rig.kill("worker") });
  expect(await rig.client.approve(held.transaction_id)).toMatchObject({ status: "success", errors: [] });
  expect([fault.fired, r2!.get(DESCRIPTION)]).toEqual([1, "new"]);
  await eventually(() => rig.expectClean());
});

test("data that could not be written back stops the change before any write", async () => {
  const [r1, r2] = await rig.freshLab({ count: 2 });
  const acl = "/naim-lab:acls/acl[name='a']";
  r2!.set(acl, { rule: [{ name: "it's", action: "permit" }] });
  rig.configure({ ...rig.lab!.inventory, r2: { ...rig.lab!.inventory.r2, overrides: { apostrophe_in_key: false } } });
  const report = await run([
    ...stages(["r1", "new"]),
    { operation: "delete", target: acl, order: 1, context: { device: "r2" } },
  ]);
  expect(report).toMatchObject({
    status: "failed",
    errors: [{ devices: ["r2"], message: expect.stringContaining("could not be undone") }],
  });
  expect([...r1!.log, ...r2!.log].map(({ name }) => name)).not.toContain("lock");
});

test("the refusal of an attempt that was overtaken does not end a transaction that has a plan", async () => {
  const store = await openStore(join(rig.dir, "own-store"));
  const state = { caller: rig.client.caller };
  const [key, id] = ["key", "id"];
  await store.transactions.submit({
    key,
    id,
    order: { operationIr: {}, dryRun: false },
    state,
    expiresAt: undefined,
  });
  const plan = { outline: { stages: [], saves: 0, hold: false }, steps: [], leases: [], saves: [], warnings: [] };
  await store.transactions.savePlan(key, plan, [], state);
  await store.transactions.finish(key, unplanned(id, [], [], []), { reusable: true });
  expect((await store.transactions.find("key", key))?.status).toBe("running");
  await store.close();
});
