import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client, Connection } from "@temporalio/client";
import { expect, onTestFinished, test } from "vitest";
import { newKeyPair, signApproval } from "../../lib/ir/approval/signature.js";
import { openStore } from "../../lib/store/store.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const agent = rig.client.as({ kind: "principal", name: "agent" });
const ROLE = "/naim-lab:system/user[name='ops']/role";
const promote = (context = {}) => ({
  operation: "update",
  target: ROLE,
  values: "admin",
  context: { device: "r1", ...context },
});

async function guarded(approval = {}, count = 1) {
  const devices = await rig.freshLab({ count }, { approval });
  devices[0]!.set(ROLE, "viewer");
  return devices[0]!;
}

test("a held change shows its delta, holds no lease, and runs once an operator approves", async () => {
  const r1 = await guarded();
  const held = await agent.execute(promote());
  expect(held).toMatchObject({
    status: "awaiting_approval",
    summary: expect.stringMatching(/AAA or users.*naim approve/),
  });
  expect(held.details.step_1?.results).toMatchObject([
    { status: "pending", delta: [{ path: ROLE, before: "viewer", after: "admin" }] },
  ]);
  expect(r1.log.map(({ name }) => name)).not.toContain("lock");
  await rig.expectClean();
  await expect(agent.approve(held.transaction_id)).rejects.toThrow("Only an operator");
  expect((await rig.naim(["approve", held.transaction_id, "--yes"])).code).toBe(0);
  expect([(await agent.report(held.transaction_id)).status, r1.get(ROLE)]).toEqual(["success", "admin"]);
});

test("an approval lapses if the delta has changed", async () => {
  const r1 = await guarded();
  const { transaction_id } = await agent.execute(promote());
  r1.set(ROLE, "operator");
  expect(await rig.client.approve(transaction_id)).toMatchObject({
    status: "rejected",
    errors: [{ error_type: "not_approved", message: expect.stringContaining("lapsed") }],
  });
  expect(r1.get(ROLE)).toBe("operator");
});

test("a request can be rejected, and expires", async () => {
  const r1 = await guarded({ expiry: 2 });
  const [first, second] = [await agent.execute(promote()), await agent.execute(promote())];
  expect((await rig.client.reject(first.transaction_id)).status).toBe("rejected");
  await eventually(async () => expect((await agent.report(second.transaction_id)).summary).toContain("in time"));
  expect(r1.get(ROLE)).toBe("viewer");
});

test("approval is asked for before the window, and the wait is not part of the timeout", async () => {
  await guarded();
  const not_before = new Date(Date.now() + 4000).toISOString();
  const { transaction_id, status } = await agent.execute(promote({ not_before, timeout: 3 }));
  expect([status, Date.now() < Date.parse(not_before)]).toEqual(["awaiting_approval", true]);
  expect((await rig.client.approve(transaction_id)).status).toBe("success");
  expect(Date.now()).toBeGreaterThan(Date.parse(not_before));
});

test("the two-person rule needs two approvers' keys", async () => {
  const envOf = (name: string) => ({ env: { NAIM_APPROVER_KEY: join(rig.dir, `${name}.key`) } });
  const keyOf = async (name: string) =>
    JSON.parse((await rig.naim(["approver", name, "--json"], envOf(name))).stdout).public_key;
  const r1 = await guarded({
    two_person: true,
    approvers: { first: await keyOf("first"), second: await keyOf("second") },
  });
  const { transaction_id } = await agent.execute(promote());
  const approve = (name: string) => rig.naim(["approve", transaction_id, "--yes"], envOf(name));
  expect((await approve("stranger")).stderr).toContain("among approval.approvers");
  expect((await approve("first")).stdout).toContain("Approved so far by first");
  expect((await approve("first")).stderr).toContain("Another approver must");
  expect(r1.get(ROLE)).toBe("viewer");
  expect([(await approve("second")).code, r1.get(ROLE)]).toEqual([0, "admin"]);
});

test("forged starts, signals and signatures change nothing", async () => {
  const r1 = await guarded({}, 2);
  const before = r1.running;
  const connection = await Connection.connect({ address: (await rig.engine()).temporal.address });
  const store = await openStore(rig.config().state);
  onTestFinished(() => Promise.all([connection.close(), store.close()]).then(() => {}));
  const { workflow } = new Client({ connection });
  const forge = (key: string, input: object) =>
    workflow.execute("transaction", {
      workflowId: `forged-${Math.random()}`,
      taskQueue: "naim",
      args: [{ key, ...input }],
    });
  expect(await forge("made-up", { operationIr: promote() })).toBe("rejected");

  const { transaction_id: key } = await agent.execute(promote());
  const transaction = (await store.transactions.find("key", key))!;
  await store.transactions.command(
    key,
    { pass: transaction.state.gate!.since, signatures: [signApproval(transaction, newKeyPair().privateKey)] },
    "awaiting_approval",
  );
  for (const signal of ["approve", "wake"]) await workflow.getHandle(key).signal(signal, { approved: true });
  expect((await agent.report(key, {})).status).toBe("awaiting_approval");

  const rollout = await agent.execute(
    describeEth0(["r2", "r1"], "x", { context: { rollout: { canary: 1, pause: "approval" } } }),
  );
  const stage = { kind: "write", batches: 1, verify: false, compensation: false, allowance: 0 };
  const progress = { outline: { stages: [stage, stage], saves: 0, hold: false }, stage: 1, undoing: false };
  for (const id of [key, rollout.transaction_id]) expect(await forge(id, { progress })).toBe("rejected");
  for (const id of [key, rollout.transaction_id]) expect((await agent.report(id)).status).toBe("awaiting_approval");
  expect(r1.running).toEqual(before);
  await Promise.all([key, rollout.transaction_id].map((id) => rig.client.cancel(id)));
});

test("a compensation cannot carry a held change past the policy", async () => {
  await guarded();
  const report = await agent.execute(describeEth0("r1", "x", { compensation: [promote()] }));
  expect(report.status).toBe("awaiting_approval");
  await agent.undo(report.transaction_id);
});

test("a broken policy stops writes", async () => {
  writeFileSync(join(rig.dir, "policy.yaml"), "version: 1\nrules:\n  - { reason: x, nams: [user] }\n");
  await guarded({ policy: "policy.yaml" });
  expect(await agent.execute(describeEth0("r1", "x"))).toMatchObject({
    status: "failed",
    errors: [{ message: expect.stringContaining("nams") }],
  });
});

test("a webhook hears of approvals that wait and of transactions that need attention, even if it is down at first", async () => {
  const heard: any[] = [];
  let calls = 0;
  const server = createServer((request, response) => {
    void json(request).then(
      (body) => (++calls > 1 && heard.push(body), response.writeHead(calls > 1 ? 204 : 503).end()),
    );
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const r1 = await guarded({ webhook_url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook` });
  r1.inject({ on: "reset-counters", when: "after", do: "drop" });
  const { transaction_id } = await agent.execute({ operation: "action", target: `${iface("eth0")}/reset-counters` });
  await rig.client.approve(transaction_id);
  await eventually(() =>
    expect(heard).toMatchObject([
      { transaction_id, status: "awaiting_approval" },
      { transaction_id, status: "needs_attention" },
    ]),
  );
});

test("the two-person rule with no approvers says what is missing", async () => {
  await guarded({ two_person: true });
  expect(await agent.execute(promote())).toMatchObject({
    status: "rejected",
    summary: expect.stringContaining("approval.two_person needs two keys in approval.approvers"),
  });
});

test("an approver sees the checks and the compensation, and read-only mode outlasts an approval", async () => {
  const r1 = await guarded();
  const compensation = [{ operation: "update", target: "/naim-lab:system/hostname", values: "later" }];
  const held = await agent.execute({ ...promote(), precondition_state: { [ROLE]: "viewer" }, compensation });
  const { stdout } = await rig.naim(["show", held.transaction_id]);
  expect(stdout).toContain('is "viewer" (before): satisfied');
  expect(stdout).toContain('hostname with "later"');
  rig.configure(rig.lab!.inventory, { approval: {}, access: { read_only: true } });
  expect((await rig.client.approve(held.transaction_id)).summary).toContain("read-only");
  expect(r1.get(ROLE)).toBe("viewer");
});
