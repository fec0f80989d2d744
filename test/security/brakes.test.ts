import { expect, test } from "vitest";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const agent = rig.client.as({ kind: "principal", name: "agent" });
const DESCRIPTION = `${iface("eth0")}/description`;
const read = { operation: "get", target: DESCRIPTION, context: { device: "r1" } };

test("read-only mode refuses writes, and allows reads and previews", async () => {
  await rig.freshLab({}, { access: { read_only: true } });
  expect(await agent.execute(describeEth0("r1", "x"))).toMatchObject({
    status: "rejected",
    errors: [{ error_type: "not_authorized" }],
  });
  expect([(await agent.execute(read)).status, (await agent.dryRun(describeEth0("r1", "x"))).status]).toEqual([
    "success",
    "previewed",
  ]);
});

test("a freeze stops new writes and those under way, keeps a rollout waiting, and lets an operator undo", async () => {
  const [r1, r2, r3] = await rig.freshLab({ count: 5 });
  const done = await agent.execute(describeEth0("r3", "done"));
  const rollout = await agent.execute(
    describeEth0(["r4", "r5"], "rolled", { context: { rollout: { canary: 1, pause: "approval" } } }),
  );
  const constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "down" }, at: "after", within: 60 }];
  const underWay = await agent.execute(describeEth0("r2", "pending", { constraints }), { seconds: 0 });
  await eventually(() => expect(r2!.pending).toBe(true));
  expect((await rig.naim(["freeze", "incident"])).code).toBe(0);
  expect(await agent.report(underWay.transaction_id, {})).toMatchObject({
    status: "partial_failure",
    errors: [{ error_type: "frozen" }],
  });
  expect(await agent.execute(describeEth0("r1", "x"))).toMatchObject({
    status: "rejected",
    errors: [{ error_type: "frozen" }],
  });
  expect((await agent.execute(read)).status).toBe("success");
  expect((await rig.client.approve(rollout.transaction_id)).status).toBe("awaiting_approval");
  expect((await rig.client.undo(done.transaction_id)).status).toBe("success");
  expect([r1, r2, r3].map((device) => device!.get(DESCRIPTION))).toEqual([undefined, undefined, undefined]);
  await rig.naim(["unfreeze"]);
  await eventually(async () => expect((await agent.report(rollout.transaction_id)).status).toBe("success"));
});

test("rate limits refuse with a time to retry, by device and by caller", async () => {
  await rig.freshLab(
    { names: ["a", "b"] },
    { access: { writes_per_minute: { device: 1, principal: 2 }, principals: { loop: { roles: ["writer"] } } } },
  );
  const loop = rig.client.as({ kind: "principal", name: "loop" });
  const statuses = async (device: string) => {
    const reports = [];
    for (let round = 0; round < 6; round++) reports.push(await loop.execute(describeEth0(device, `round ${round}`)));
    expect(reports.map(({ status }) => status)).toEqual([...Array(5).fill("success"), "rejected"]);
    return reports[5]!.errors[0]!;
  };
  expect(await statuses("a")).toMatchObject({
    error_type: "rate_limited",
    message: expect.stringContaining("device a"),
    retry_after_seconds: expect.closeTo(55, -1.5),
  });
  await statuses("b");
  rig.configure(rig.lab!.inventory, {
    access: { writes_per_minute: { device: 1e6, principal: 2 }, principals: { loop: { roles: ["writer"] } } },
  });
  expect((await loop.execute(describeEth0("a", "more"))).errors[0]?.message).toContain("caller principal:loop");
  expect((await loop.execute({ ...read, context: { device: "a" } })).status).toBe("success");
});
