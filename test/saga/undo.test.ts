import { describe, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const configs = (devices: LabDevice[]) => devices.map(({ running }) => running);
const DESCRIPTION = `${iface("eth0")}/description`;
const twoStages = (more = {}) => [
  describeEth0("r1", "new", { order: 1, ...more }),
  describeEth0("r2", "new", { order: 2 }),
];

const KINDS = {
  "confirmed commit": {},
  "confirmed commit 1.0": { confirmedCommit: "1.0" },
  "base 1.0": { base11: false },
  "plain candidate": { confirmedCommit: false },
  "running only": { candidate: false, confirmedCommit: false },
  startup: { startup: true },
  "trimmed defaults": { withDefaults: "trim" },
  "reported defaults": { withDefaults: "report-all" },
  netconfd: { personality: "netconfd" },
  netopeer2: { personality: "netopeer2" },
  clixon: { personality: "clixon" },
} as const;

describe.each(Object.entries(KINDS))("%s", (_, profile) => {
  test("a refusal leaves every device as it was, and the next change works", async () => {
    const devices = await rig.freshLab({ profile });
    const before = configs(devices);
    const request = [
      { operation: "delete", target: iface("eth1"), context: { device: "group:all" }, order: 1 },
      {
        operation: "create",
        target: iface("eth2"),
        values: { enabled: true },
        context: { device: "group:all" },
        order: 1,
      },
      { operation: "update", target: iface("eth2"), values: { mtu: 9000 }, context: { device: "group:all" }, order: 2 },
    ];
    devices[2]!.inject({ on: "edit-config", nth: 2, do: "refuse" });
    const report = await run(request);
    expect(report).toMatchObject({
      status: "partial_failure",
      errors: [{ error_type: "device_refused", devices: ["r3"] }],
    });
    expect(Object.values(report.details).map(({ status }) => status)).toEqual(["compensated", "compensated", "failed"]);
    if (!("withDefaults" in profile)) expect(configs(devices)).toEqual(before);
    for (const device of devices)
      expect([device.get(`${iface("eth1")}/name`), device.get(iface("eth2"))]).toEqual(["eth1", undefined]);
    await rig.expectClean();
    expect((await run(request)).status).toBe("success");
    for (const device of devices)
      expect(device.get(`${iface("eth2")}/mtu`, "startup" in profile ? "startup" : "running")).toBe(9000);
    await rig.expectClean();
  });
});

test("an edit that the device acknowledges and loses is found by reading back", async () => {
  const devices = await rig.freshLab();
  const before = configs(devices);
  devices[1]!.inject({ on: "edit-config", do: "ok-but-ignore" });
  expect(await run(describeEth0("group:all", "new"))).toMatchObject({
    status: "partial_failure",
    errors: [{ error_type: "verification_failed", devices: ["r2"] }],
  });
  expect(configs(devices)).toEqual(before);
  await rig.expectClean();
});

test("a device out of reach stops the change before any write", async () => {
  const [r1, r2] = await rig.freshLab();
  r2!.goOffline();
  expect(await run(describeEth0("group:all", "new"))).toMatchObject({
    status: "failed",
    errors: [{ error_type: "device_unreachable", devices: ["r2"] }],
  });
  expect(r1!.log.map(({ name }) => name)).not.toContain("lock");
});

describe("other people's work", () => {
  test("an edit between the plan and the lock is not overwritten", async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    r1!.inject({ on: "lock", do: () => r1!.set(DESCRIPTION, "operator") });
    expect(await run(describeEth0("r1", "new"))).toMatchObject({ status: "failed", errors: [{ error_type: "drift" }] });
    expect(r1!.get(DESCRIPTION)).toBe("operator");
    await rig.expectClean();
  });

  test("an edit after ours is not undone, and the report says so", async () => {
    const [r1, r2] = await rig.freshLab();
    r2!.inject({ on: "edit-config", do: () => (r1!.set(DESCRIPTION, "operator"), "refuse") });
    expect(await run(twoStages())).toMatchObject({
      status: "needs_attention",
      left: [{ devices: ["r1"], path: DESCRIPTION, after: "operator" }],
    });
    expect(r1!.get(DESCRIPTION)).toBe("operator");
  });

  test("a draft in the candidate is neither committed nor discarded", async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    r1!.set(`${iface("eth1")}/description`, "draft", "candidate");
    expect(await run(describeEth0("r1", "new"))).toMatchObject({
      status: "failed",
      errors: [{ error_type: "device_busy" }],
    });
    expect(r1!.get(`${iface("eth1")}/description`, "candidate")).toBe("draft");
  });

  test("a draft made after our lock was lost is not confirmed with our change", async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    r1!.inject({ on: "confirm", do: "drop" });
    r1!.inject({ on: "hello", nth: 2, do: () => r1!.set(`${iface("eth1")}/description`, "draft", "candidate") });
    const { status } = await run(describeEth0("r1", "new"));
    expect(r1!.get(`${iface("eth1")}/description`)).not.toBe("draft");
    expect(r1!.get(DESCRIPTION) === "new").toBe(status === "success");
  });

  test("a lock that is held briefly only delays the change", async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    r1!.inject({ on: "lock", do: () => void r1!.holdLock("candidate", 300) });
    expect((await run(describeEth0("r1", "new"))).status).toBe("success");
  });

  test("the undo of a finished transaction is refused with a diff once the data has changed", async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    const { transaction_id } = await run(describeEth0("r1", "new"));
    r1!.set(DESCRIPTION, "operator");
    const report = await rig.client.undo(transaction_id);
    expect(report).toMatchObject({
      status: "rejected",
      errors: [{ message: expect.stringContaining('was "new" and is "operator"') }],
    });
    expect(r1!.get(DESCRIPTION)).toBe("operator");
  });
});

describe("declared compensation", () => {
  const compensation = [
    { operation: "update", target: iface("eth0"), values: { description: "a wrong guess" } },
    { operation: "update", target: "/naim-lab:system", values: { location: "rolled back" } },
  ];

  test("runs where the inverse does not take its place", async () => {
    const [r1, r2] = await rig.freshLab();
    const before = r1!.get(DESCRIPTION);
    r2!.inject({ on: "commit", do: "refuse" });
    const report = await run(twoStages({ compensation }));
    expect(report).toMatchObject({
      status: "partial_failure",
      warnings: [expect.stringContaining("differs from what was really there")],
    });
    expect([r1!.get(DESCRIPTION), r1!.get("/naim-lab:system/location")]).toEqual([before, "rolled back"]);
    await rig.expectClean();
  });

  test("does not run for a step that changed nothing", async () => {
    const [r1] = await rig.freshLab();
    const before = r1!.running;
    r1!.inject({ on: "edit-config", do: "refuse" });
    expect((await run(twoStages({ compensation }))).status).toBe("failed");
    expect(r1!.running).toEqual(before);
  });

  test("decides whether an action that has run needs attention", async () => {
    const [r1, r2] = await rig.freshLab();
    const action = {
      operation: "action",
      target: `${iface("eth0")}/reset-counters`,
      context: { device: "r1" },
      order: 1,
    };
    r2!.inject({ on: "edit-config", do: "refuse", times: 2 });
    expect(await run([action, twoStages()[1]])).toMatchObject({
      status: "needs_attention",
      left: [{ reason: expect.stringContaining("cannot be taken back") }],
    });
    const ping = { operation: "rpc", target: "/naim-lab:ping", values: { destination: "192.0.2.1" } };
    expect(await run([{ ...action, compensation: [ping] }, twoStages()[1]])).toMatchObject({
      status: "partial_failure",
      details: { step_1: { status: "compensated" } },
    });
    expect([r1!.calls("reset-counters"), r1!.calls("ping")]).toEqual([2, 1]);
  });
});

describe("losing management", () => {
  const access = (value: string) => ({
    operation: "update",
    target: "/naim-lab:system/management/access",
    values: value,
  });

  test("a change that blocks new logins is cancelled", async () => {
    const devices = await rig.freshLab({ count: 1 });
    const before = configs(devices);
    expect(await run(access("no-new-logins"))).toMatchObject({
      status: "partial_failure",
      errors: [{ message: expect.stringContaining("No new login") }],
    });
    expect(configs(devices)).toEqual(before);
  });

  test("a change that cuts off every session is rolled back by the device", async () => {
    const devices = await rig.freshLab({ count: 1 }, { saga: { confirm_timeout: 4, recovery_wait: 2 } });
    const before = configs(devices);
    expect((await run(access("closed"))).status).toBe("partial_failure");
    expect(configs(devices)).toEqual(before);
    await rig.expectClean();
  });
});

describe("an undo that fails", () => {
  test("is tried again", async () => {
    const [r1, r2] = await rig.freshLab();
    r2!.inject({ on: "edit-config", do: "refuse" });
    r1!.inject({ on: "edit-config", nth: 2, do: "refuse" });
    expect((await run(twoStages())).status).toBe("partial_failure");
    await rig.expectClean();
  });

  test("leaves the device in doubt until a read settles it, and can be retried", async () => {
    const [r1, r2] = await rig.freshLab({}, { saga: { recovery_wait: 1 } });
    const before = r1!.running;
    r2!.inject({ on: "edit-config", do: () => (r1!.goOffline(), "refuse") });
    const { transaction_id, ...report } = await run(twoStages());
    expect(report).toMatchObject({
      status: "needs_attention",
      details: { step_1: { status: "unknown" } },
      left: [{ devices: ["r1"], path: DESCRIPTION }],
    });
    expect((await run(describeEth0("r1", "next"))).errors).toMatchObject([{ error_type: "device_in_doubt" }]);
    r1!.goOnline();
    expect(await rig.client.resolve(transaction_id, "recheck")).toMatchObject({
      status: "needs_attention",
      left: [{ after: "new" }],
      details: { step_1: { status: "applied" } },
    });
    expect((await rig.client.resolve(transaction_id, "retry")).status).toBe("partial_failure");
    expect(r1!.running).toEqual(before);
    await rig.expectClean();
  });
});

describe("stopping", () => {
  const never = [{ check: { [`${iface("eth0")}/oper-status`]: "down" }, at: "after", within: 30 }];

  test("cancel undoes a change that is under way", async () => {
    const devices = await rig.freshLab();
    const before = configs(devices);
    const { transaction_id } = await rig.client.execute(describeEth0("group:all", "new", { constraints: never }), {
      seconds: 0,
    });
    await eventually(() => expect(devices.every(({ pending }) => pending)).toBe(true));
    expect((await rig.client.undo(transaction_id)).status).toBe("cancelled");
    expect(configs(devices)).toEqual(before);
    await rig.expectClean();
  });

  test("the timeout ends the wait for a device that never answers", async () => {
    const devices = await rig.freshLab();
    await run(describeEth0("group:all", "old"));
    devices[1]!.inject({ on: "commit", when: "after", do: "hang" });
    expect(await run(describeEth0("group:all", "new", { context: { timeout: 2 } }))).toMatchObject({
      status: "partial_failure",
      errors: [{ error_type: "timeout" }],
    });
    expect(devices.map((device) => device.get(DESCRIPTION))).toEqual(["old", "old", "old"]);
    await rig.expectClean();
  });
});
