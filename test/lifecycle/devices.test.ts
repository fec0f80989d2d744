// What is particular to some kinds of device, through the whole product.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { ProfileOptions } from "../../lab/profile.js";
import { describeEth0, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const one = async (profile: ProfileOptions = {}) => (await rig.freshLab({ count: 1, profile }))[0]!;
const DESCRIPTION = `${iface("eth0")}/description`;
const PLAIN = { protocol: "restconf", yangPatch: false, etags: false } as const;

describe.each<ProfileOptions>([{ protocol: "restconf" }, { ...PLAIN, nmda: false }])("RESTCONF %j", (profile) => {
  test("reads state, and runs rpcs and actions at most once", async () => {
    const r1 = await one(profile);
    const result = async (operation: object) => (await run(operation)).details.step_1?.results[0];
    const action = { operation: "action", target: `${iface("eth0")}/reset-counters` };
    const ping = { operation: "rpc", target: "/naim-lab:ping", values: { destination: "192.0.2.1" } };
    expect((await result({ operation: "get", target: `${iface("eth0")}/oper-status` }))?.data).toBe("up");
    expect((await result(ping))?.output).toEqual({ sent: 3, received: 3, "round-trip": "0.25" });
    expect((await result(action))?.output).toEqual({ "cleared-octets": "123456789012" });
    r1.inject({ on: "reset-counters", when: "after", do: "drop" });
    expect((await run(action)).status).toBe("needs_attention");
    expect(r1.calls("reset-counters")).toBe(2);
  });

  test("finds out by reading what became of an edit whose reply was lost", async () => {
    const r1 = await one(profile);
    for (const when of ["before", "after"] as const) {
      r1.inject({ on: "edit-config", when, do: "drop" });
      expect((await run(describeEth0("r1", when))).status).toBe("success");
      expect(r1.get(DESCRIPTION)).toBe(when);
    }
  });
});

test.each(["refuse", "drop"] as const)("a RESTCONF edit that meets %s halfway leaves no half", async (action) => {
  const r1 = await one(PLAIN);
  const before = r1.running;
  r1.inject({ on: "edit-config", nth: 2, do: action });
  const report = await run([describeEth0("r1", "new"), { operation: "delete", target: iface("eth1") }]);
  expect(report.status).toBe("partial_failure");
  expect(r1.running).toEqual(before);
});

test("an ETag keeps a change made after our read from being overwritten", async () => {
  const r1 = await one({ protocol: "restconf" });
  r1.inject({ on: "edit-config", do: () => r1.set(DESCRIPTION, "theirs") });
  expect((await run(describeEth0("r1", "ours"))).errors).toMatchObject([{ error_type: "drift" }]);
  expect(r1.get(DESCRIPTION)).toBe("theirs");
});

test("a RESTCONF write does not commit someone's draft", async () => {
  const r1 = await one({ protocol: "restconf", personality: "clixon" });
  rig.configure({ r1: { ...rig.lab!.inventory.r1, overrides: { candidate: true } } });
  r1.set(`${iface("eth1")}/description`, "draft", "candidate");
  const before = r1.running;
  expect((await run(describeEth0("r1", "ours"))).errors).toMatchObject([{ error_type: "device_busy" }]);
  expect([r1.running, r1.dirty]).toEqual([before, true]);
});

test.each(["netconf", "restconf"] as const)(
  "startup is written over %s when it is named, and never instead",
  async (protocol) => {
    const r1 = await one({ protocol, startup: true });
    await rig.client.sync([]);
    const request = describeEth0("r1", "next boot", { context: { datastore: "startup" } });
    const { status, transaction_id } = await run(request);
    expect([status, r1.get(DESCRIPTION, "startup"), r1.get(DESCRIPTION)]).toEqual(["success", "next boot", undefined]);
    await rig.client.undo(transaction_id);
    expect(r1.startup).toEqual(r1.running);
    await rig.expectClean();
    await one({ protocol, startup: true, nmda: false });
    expect((await run(request)).errors).toMatchObject([{ error_type: "unsupported_datastore" }]);
  },
);

test("writes use their own credentials, which can change with no restart", async () => {
  const r1 = await one();
  const password_file = join(rig.dir, "writer");
  writeFileSync(password_file, "wrong");
  const write_credentials = [{ password_file, subtrees: ["/ietf-interfaces:interfaces"] }];
  rig.configure({ r1: { ...rig.lab!.inventory.r1, write_credentials } });
  const hostname = { operation: "update", target: "/naim-lab:system", values: { hostname: "a" } };
  expect((await run({ operation: "get", target: iface("eth0") })).status).toBe("success");
  expect((await run(describeEth0("r1", "new"))).errors).toMatchObject([{ error_type: "login_failed" }]);
  expect((await rig.client.check([]))[0]?.findings).toContainEqual(
    expect.objectContaining({ check: "write login 1", status: "failed" }),
  );
  writeFileSync(password_file, rig.lab!.password);
  expect(await run([describeEth0("r1", "new"), hostname])).toMatchObject({
    status: "failed",
    errors: [{ message: expect.stringContaining("different write credentials") }],
  });
  expect((await run([describeEth0("r1", "new", { order: 1 }), { ...hostname, order: 2 }])).status).toBe("success");
  expect(r1.get(DESCRIPTION)).toBe("new");
});

test("naim device check says what works and what to fix, and writes nothing", async () => {
  const devices = await rig.freshLab({ count: 3, profiles: { r2: { protocol: "restconf" } } });
  const { r1, r2 } = rig.lab!.inventory;
  devices[2]!.goOffline();
  rig.configure({
    ...rig.lab!.inventory,
    stranger: { ...r1, known_hosts: join(rig.dir, "none") },
    unsigned: { ...r2, ca_file: undefined },
    nobody: { ...r1, username: "nobody" },
  });
  const { code, stdout } = await rig.naim(["device", "check", "--json"]);
  const faults = JSON.parse(stdout).map(({ device, findings }: any) => [
    device,
    ...findings.filter(({ status }: any) => status !== "ok").map(({ check, status }: any) => `${check}: ${status}`),
  ]);
  expect(faults).toEqual([
    ["r1"],
    ["r2", "safety net: warning"],
    ["r3", "reach: failed"],
    ["stranger", "host key: failed"],
    ["unsigned", "certificate: failed"],
    ["nobody", "login: failed"],
  ]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("with YANG Patch, with ETags")]);
  expect(devices.flatMap(({ log }) => log).filter(({ name }) => /edit|lock|commit/.test(name))).toEqual([]);
});

describe("reported faults that the saga must handle", () => {
  test.each(["netconf", "restconf"] as const)(
    "a %s device that locks itself is waited for, in an undo too",
    async (protocol) => {
      const [r1, r2] = await rig.freshLab({ count: 2, profile: { protocol, candidate: false } });
      const before = r1!.running;
      const busy = () => void r1!.inject({ on: "edit-config", times: 2, do: "refuse", tag: "lock-denied" });
      busy();
      r2!.inject({ on: "edit-config", do: () => (busy(), "refuse") });
      const report = await run([describeEth0("r1", "new", { order: 1 }), describeEth0("r2", "new", { order: 2 })]);
      expect(report).toMatchObject({ status: "partial_failure", errors: [{ devices: ["r2"] }] });
      expect([r1!.running, r1!.log.filter(({ name }) => name === "edit-config").length]).toEqual([before, 6]);
    },
  );

  test.each(["before", "after"] as const)(
    "a commit refused %s it took effect leaves no edits and no timer",
    async (when) => {
      const r1 = await one({ personality: "clixon" });
      const before = r1.running;
      r1.inject({ on: "commit", when, do: "refuse" });
      expect((await run(describeEth0("r1", "new"))).errors).toMatchObject([{ error_type: "device_refused" }]);
      expect(r1.running).toEqual(before);
      await rig.expectClean();
    },
  );

  test("a leaf that the device adds to a new entry fails nothing, and goes with it in an undo", async () => {
    const r1 = await one({ candidate: false });
    r1.inject({ on: "edit-config", when: "after", do: () => r1.set(`${iface("eth2")}/mtu`, 1234) });
    const { status, transaction_id } = await run({
      operation: "create",
      target: iface("eth2"),
      values: { enabled: true },
    });
    expect([status, (await rig.client.undo(transaction_id)).status]).toEqual(["success", "success"]);
    expect(r1.get(iface("eth2"))).toBeUndefined();
  });

  test("a refused unlock does not undo a commit, and leaves no lock", async () => {
    const r1 = await one();
    r1.inject({ on: "unlock", do: "refuse" });
    expect(await run(describeEth0("r1", "new"))).toMatchObject({ status: "success" });
    expect(r1.get(DESCRIPTION)).toBe("new");
    await rig.expectClean();
  });

  test("a commit that outlasts rpc_timeout is looked for, not sent again", async () => {
    const r1 = await one();
    rig.configure({ r1: { ...rig.lab!.inventory.r1, rpc_timeout: 2 } });
    r1.inject({ on: "commit", when: "after", do: "hang" });
    expect((await run(describeEth0("r1", "new"))).status).toBe("success");
    expect([r1.get(DESCRIPTION), r1.log.filter(({ name }) => name === "edit-config").length]).toEqual(["new", 1]);
  });

  test("running is saved only after the final confirm", async () => {
    const r1 = await one({ startup: true });
    await run(describeEth0("r1", "new"));
    const names = r1.log.map(({ name }) => name);
    expect(names.filter((name) => /commit$|confirm|copy-config/.test(name) && !name.startsWith("cancel"))).toEqual([
      "commit",
      "confirm",
      "copy-config",
    ]);
    expect(r1.get(DESCRIPTION, "startup")).toBe("new");
  });
});
