import { describe, expect, test } from "vitest";
import { describeEth0, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const one = async () => (await rig.freshLab({ count: 1 }))[0]!;
const data = async (operationIr: object) => (await run(operationIr)).details.step_1?.results[0]?.data;
const firstError = async (operationIr: unknown) => {
  const { status, errors } = await run(operationIr);
  return { status, ...errors[0] };
};
const RULES = "/naim-lab:acls/acl[name='in']/rule";
const acl = (...names: string[]) => ({
  acl: [{ name: "in", rule: names.map((name) => ({ name, action: "permit" })) }],
});

describe("writes", () => {
  test("create, update, replace and delete", async () => {
    const r1 = await one();
    const target = iface("eth2");
    expect((await run({ operation: "create", target, values: { mtu: 9000, description: "new" } })).status).toBe(
      "success",
    );
    const update = await run({
      operation: "update",
      target,
      values: { mtu: 1400, "rate-limit": "18446744073709551615" },
    });
    expect(update.details.step_1).toMatchObject({
      status: "applied",
      results: [{ devices: ["r1"], datastore: "candidate" }],
    });
    expect(update.details.step_1?.results[0]?.delta).toContainEqual({
      path: `${target}/mtu`,
      before: 9000,
      after: 1400,
    });
    expect(r1.get(target)).toEqual({
      name: "eth2",
      description: "new",
      mtu: 1400,
      "naim-lab:rate-limit": "18446744073709551615",
    });
    await run({ operation: "replace", target, values: { enabled: false } });
    expect(r1.get(target)).toEqual({ name: "eth2", enabled: false });
    await run({ operation: "delete", target });
    expect(r1.get(target)).toBeUndefined();
    await rig.expectClean();
  });

  test("a target that is there, or is not, is refused before any write", async () => {
    const r1 = await one();
    const cases = [
      [{ operation: "create", target: iface("eth0"), values: {} }, "exists already"],
      [{ operation: "update", target: iface("eth9"), values: { mtu: 1400 } }, "does not exist"],
      [{ operation: "update", target: iface("eth9"), values: {} }, "does not exist"],
      [{ operation: "delete", target: iface("eth9") }, "does not exist"],
      [
        { operation: "create", target: `${RULES}[name='a']`, values: { action: "deny" } },
        "acl[name='in'] does not exist",
      ],
    ] as const;
    for (const [request, words] of cases) {
      expect(await firstError(request)).toMatchObject({
        status: "rejected",
        error_type: "invalid_target",
        message: expect.stringContaining(words),
      });
    }
    expect(r1.log.map(({ name }) => name)).not.toContain("lock");
  });

  test("a write that changes nothing commits nothing", async () => {
    const r1 = await one();
    const report = await run({ operation: "update", target: `${iface("eth0")}/mtu`, values: 1500 });
    expect(report).toMatchObject({
      status: "success",
      summary: expect.stringContaining("Nothing to change"),
      details: { step_1: { status: "unchanged" } },
    });
    expect(r1.log.map(({ name }) => name)).not.toContain("commit");
  });

  test("keys may hold any character", async () => {
    const r1 = await one();
    const target = `/ietf-interfaces:interfaces/interface[name='a''b"c/[d]&<é>']`;
    expect((await run({ operation: "create", target, values: { description: "AT&T; &amp; ]]>" } })).status).toBe(
      "success",
    );
    expect(r1.get(target)).toEqual({ name: `a'b"c/[d]&<é>`, description: "AT&T; &amp; ]]>" });
  });

  test("choosing a case removes the other, and an undo brings it back", async () => {
    const r1 = await one();
    const target = "/naim-lab:routes/route[vrf='default'][prefix='192.0.2.0/24']";
    await run({ operation: "create", target, values: { gateway: "192.0.2.1" } });
    const before = r1.running;
    const report = await run({ operation: "update", target, values: { discard: [null] } });
    expect(r1.get(target)).toEqual({ vrf: "default", prefix: "192.0.2.0/24", discard: [null] });
    expect((await rig.client.undo(report.transaction_id)).status).toBe("success");
    expect(r1.running).toEqual(before);
  });

  test("entries of a user-ordered list are inserted and moved, and an undo restores the order", async () => {
    const r1 = await one();
    const order = () => (r1.get(RULES) as { name: string }[]).map(({ name }) => name).join("");
    await run({ operation: "update", target: "/naim-lab:acls", values: acl("a", "b", "c") });
    await run({
      operation: "create",
      target: `${RULES}[name='x']`,
      values: { action: "deny" },
      insert: { before: "b" },
    });
    expect(order()).toBe("axbc");
    const report = await run([
      { operation: "update", target: `${RULES}[name='c']`, insert: "first" },
      { operation: "delete", target: `${RULES}[name='x']` },
    ]);
    expect(order()).toBe("cab");
    await rig.client.undo(report.transaction_id);
    expect(order()).toBe("axbc");
  });

  test("the result is judged against data that the request does not name", async () => {
    const r1 = await one();
    r1.edit({ "naim-lab:acls": acl("a") });
    r1.set(`${iface("eth1")}/acl`, "in");
    expect(await firstError({ operation: "delete", target: "/naim-lab:acls/acl[name='in']" })).toMatchObject({
      status: "rejected",
      error_type: "constraint_violation",
    });
    expect(await firstError({ operation: "update", target: iface("eth0"), values: { "ip-mtu": 9000 } })).toMatchObject({
      message: expect.stringContaining("may not exceed"),
    });
  });

  test("a node whose `when` becomes false is in the delta, and comes back", async () => {
    const r1 = await one();
    r1.set(`${RULES}[name='a']`, { action: "permit", protocol: "naim-lab:tcp", port: 22 });
    const before = r1.running;
    const report = await run({ operation: "update", target: `${RULES}[name='a']`, values: { protocol: "icmp" } });
    expect(report.details.step_1?.results[0]?.delta).toContainEqual({
      path: `${RULES}[name='a']/port`,
      before: 22,
      after: null,
    });
    await rig.client.undo(report.transaction_id);
    expect(r1.running).toEqual(before);
  });

  test("a password is set and restored, and never shown", async () => {
    const r1 = await one();
    const target = "/naim-lab:system/user[name='ops']";
    r1.set(target, { password: "first-secret" });
    const hash = r1.get(`${target}/password`) as string;
    const report = await run({ operation: "update", target, values: { password: "second-secret" } });
    expect(report.status).toBe("success");
    expect(r1.get(`${target}/password`)).not.toBe(hash);
    const shown = JSON.stringify([
      report,
      await run({ operation: "get-config", target }),
      await rig.client.undo(report.transaction_id),
    ]);
    expect(r1.get(`${target}/password`)).toBe(hash);
    for (const secret of ["second-secret", hash]) expect(shown).not.toContain(secret);
  });

  test("only what is touched is read", async () => {
    const r1 = await one();
    await run(describeEth0("r1", "warm"));
    r1.log.length = 0;
    await run(describeEth0("r1", "narrow"));
    const reads = r1.log.filter(({ name }) => name === "get-config");
    expect(reads.length).toBeGreaterThan(0);
    for (const { xml } of reads) expect(xml).toContain("<name>eth0</name><description/>");
  });
});

describe("reads", () => {
  const list = "/ietf-interfaces:interfaces/interface";

  test("get has state, get-config has not, and what is absent is null", async () => {
    await one();
    expect(await data({ operation: "get", target: iface("eth0") })).toMatchObject({ "oper-status": "up" });
    expect(await data({ operation: "get-config", target: iface("eth0") })).not.toHaveProperty("oper-status");
    expect(await data({ operation: "get", target: iface("eth9") })).toBeNull();
  });

  test("the three filter forms agree", async () => {
    const r1 = await one();
    r1.set(`${iface("eth1")}/mtu`, 9000);
    const get = (filter: object) => data({ operation: "get", target: list, filter });
    expect(await get({ fields: ["mtu"] })).toEqual([
      { name: "eth0", mtu: 1500 },
      { name: "eth1", mtu: 9000 },
    ]);
    expect(await get({ fields: "mtu;counters(resets)" })).toMatchObject([
      { mtu: 1500, "naim-lab:counters": { resets: 0 } },
      {},
    ]);
    const jumbo = [{ name: "eth1", "oper-status": "up" }];
    expect(await get({ xpath: "self::*[mtu > 1500]/oper-status" })).toEqual(jumbo);
    expect(await get({ xpath: "/interfaces/interface[mtu > 1500]/oper-status" })).toEqual(jumbo);
    expect(await get({ subtree: { name: "eth1", "oper-status": {} } })).toEqual(jumbo);
  });

  test("a filter cannot test a guess at a secret", async () => {
    const r1 = await one();
    r1.set("/naim-lab:system/user[name='ops']", { password: "guessable" });
    const prefix = (r1.get("/naim-lab:system/user[name='ops']/password") as string).slice(0, 2);
    expect(
      await data({
        operation: "get-config",
        target: "/naim-lab:system",
        filter: { xpath: `user[contains(., '${prefix}')]` },
      }),
    ).toBeNull();
  });

  test("a device out of reach is named, and the others are read", async () => {
    const [, r2] = await rig.freshLab();
    r2!.goOffline();
    const report = await run({ operation: "get", target: `${iface("eth0")}/mtu`, context: { device: "group:all" } });
    expect(report).toMatchObject({
      status: "success",
      summary: expect.stringContaining("Could not read r2"),
      errors: [{ devices: ["r2"] }],
    });
    expect(report.details.step_1?.results).toContainEqual({
      devices: ["r1", "r3"],
      status: "read",
      datastore: "operational",
      data: 1500,
    });
  });
});

describe("rpcs and actions", () => {
  test("input is sent, and output decoded", async () => {
    const r1 = await one();
    const report = await run([
      { operation: "rpc", target: "/naim-lab:ping", values: { destination: "192.0.2.1", count: 2 } },
      { operation: "action", target: `${iface("eth0")}/reset-counters` },
    ]);
    expect(report.details.step_1?.results[0]?.output).toMatchObject({ sent: 2, received: 2 });
    expect([report.status, r1.calls("ping"), r1.calls("reset-counters")]).toEqual(["success", 1, 1]);
  });
});

describe("expressions and checks", () => {
  test("a value may be computed from another device", async () => {
    const [r1, r2] = await rig.freshLab();
    r2!.set(`${iface("eth0")}/mtu`, 9000);
    const mtu = (by: number) => ({
      mtu: { $expr: { op: "-", args: [{ ref: `${iface("eth0")}/mtu`, device: "r2" }, by] } },
    });
    await run(describeEth0("r1", "", { values: mtu(4) }));
    expect(r1!.get(`${iface("eth0")}/mtu`)).toBe(8996);
    expect(await firstError(describeEth0("r1", "", { values: mtu(8990) }))).toMatchObject({
      error_type: "constraint_violation",
      field_path: "/values/mtu",
    });
  });

  test("preconditions compare by type, with defaults and state", async () => {
    const r1 = await one();
    r1.set(iface("eth5"), {});
    const holds = { [`${iface("eth5")}/mtu`]: "1500", [`${iface("eth0")}/oper-status`]: "up", [iface("eth9")]: null };
    expect((await run(describeEth0("r1", "held", { precondition_state: holds }))).status).toBe("success");
    for (const precondition_state of [
      { [`${iface("eth9")}/mtu`]: 1500 },
      { [`${iface("eth0")}/oper-status`]: "down" },
      { [iface("eth0")]: null },
    ]) {
      expect(await firstError(describeEth0("r1", "not held", { precondition_state }))).toMatchObject({
        status: "rejected",
        error_type: "precondition_failed",
      });
    }
  });

  test("a precondition on state is checked when its stage comes", async () => {
    await one();
    const report = await run([
      { operation: "update", target: iface("eth0"), values: { enabled: false }, order: 1 },
      { ...describeEth0("r1", "down"), order: 2, precondition_state: { [`${iface("eth0")}/oper-status`]: "down" } },
    ]);
    expect(report.status).toBe("success");
  });

  test("a soft constraint warns, and a false after check undoes", async () => {
    const r1 = await one();
    const before = r1.running;
    const check = { $expr: { op: "==", args: [{ ref: `${iface("eth0")}/oper-status` }, "up"] } };
    const shut = (constraint: object) =>
      run({
        operation: "update",
        target: iface("eth0"),
        values: { enabled: false },
        constraints: [{ check, at: "after", ...constraint }],
      });
    expect(await shut({ within: 0.6 })).toMatchObject({
      status: "partial_failure",
      errors: [{ field_path: "/constraints/0/check" }],
    });
    expect(r1.running).toEqual(before);
    expect(await shut({ soft: true })).toMatchObject({
      status: "success",
      warnings: [expect.stringContaining("soft constraint")],
    });
  });
});

test("a request that only a newer model allows is not refused from the stored one", async () => {
  await one();
  const read = { operation: "get-config", target: iface("eth0"), context: { datastore: "startup" } };
  expect(await firstError(read)).toMatchObject({ error_type: "unsupported_datastore" });
  await rig.freshLab({ count: 1, profile: { startup: true } });
  expect((await run(read)).status).toBe("success");
});

describe("ids and modes", () => {
  const withId = (text: string, transaction_id: string, more = {}) =>
    describeEth0("r1", text, { context: { transaction_id, ...more } });

  test("an id is carried out once, and only for its content", async () => {
    const r1 = await one();
    const [first, second] = await Promise.all([run(withId("once", "a")), run(withId("once", "a"))]);
    expect(second).toEqual(first);
    expect(r1.log.filter(({ name }) => name === "commit")).toHaveLength(1);
    expect(await firstError(withId("other", "a"))).toMatchObject({ error_type: "transaction_id_conflict" });
  });

  test("neither a preview nor an invalid request claims an id", async () => {
    const r1 = await one();
    for (const execution_mode of ["validate-only", "plan-only", "dry-run"])
      expect((await run(withId("x", "b", { execution_mode }))).status).toBe("previewed");
    expect(r1.log.map(({ name }) => name)).not.toContain("lock");
    expect((await run({ ...withId("x", "b"), values: { mtu: 1 } })).status).toBe("rejected");
    expect((await run({ ...withId("x", "b"), values: { "ip-mtu": 9000 } })).status).toBe("rejected");
    expect((await run(withId("x", "b"))).status).toBe("success");
  });

  test("a dry run has the eight parts and the delta", async () => {
    await one();
    const preview = await rig.client.dryRun({
      operation: "update",
      target: iface("eth0"),
      values: { enabled: false },
      precondition_state: { [`${iface("eth0")}/oper-status`]: "up" },
    });
    expect(preview).toMatchObject({
      targets: [{ step: "step_1", target: iface("eth0"), devices: ["r1"] }],
      values: [{ values: { enabled: false } }],
      datastore: [{ datastore: "candidate", safety_net: expect.stringContaining("confirmed commit") }],
      preconditions: expect.arrayContaining([expect.objectContaining({ status: "satisfied" })]),
      messages: [{ summary: expect.stringContaining("commit confirmed") }],
      compensation: [{ summary: `Restore ${iface("eth0")}/enabled` }],
      delta: [{ changes: [{ path: `${iface("eth0")}/enabled`, before: true, after: false }] }],
    });
    expect(preview.side_effects?.length).toBeGreaterThan(0);
    expect(preview.limitations?.length).toBeGreaterThan(0);
  });
});
