import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { stringify } from "yaml";
import type { LabDevice } from "../../lab/device.js";
import { needs } from "../support/needs.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";
import { start } from "./terminal.js";

// Each test starts several processes.
vi.setConfig({ testTimeout: 180_000 });

const rig = useRig();
const DESCRIPTION = `${iface("eth0")}/description`;
let devices: LabDevice[];
beforeAll(async () => void (devices = await rig.freshLab()));

const descriptions = () => devices.map((device) => device.get(DESCRIPTION));
const env = { NAIM_CONFIG: rig.file };

function file(request: unknown) {
  writeFileSync(join(rig.dir, "request.yaml"), stringify(request));
  return join(rig.dir, "request.yaml");
}

async function json(...args: string[]) {
  const { code, stdout } = await rig.naim([...args, "--json"]);
  return { code, value: JSON.parse(stdout) };
}

describe("in a script", () => {
  it("validates, and names each error's place", async () => {
    expect(await json("validate", file(describeEth0("r1", "fine")))).toMatchObject({ code: 0, value: { valid: true } });
    const bad = await rig.naim(["validate", "-"], {
      input: JSON.stringify(describeEth0("r1", "", { values: { mtu: 5 } })),
    });
    expect(bad.code).toBe(1);
    expect(bad.stdout).toMatch(/at \/values\/mtu.*\n {2}expected: .*68\.\.65535/);
    const guarded = file(describeEth0("r1", "x", { precondition_state: { [`${iface("eth0")}/mtu`]: 68 } }));
    expect(await json("validate", guarded, "--check-preconditions")).toMatchObject({
      code: 1,
      value: { preconditions: "failed" },
    });
  });

  it("previews with like devices grouped, applies, lists, shows and undoes", async () => {
    const request = file(describeEth0("group:all", "one", { context: { transaction_id: "first" } }));
    const preview = await rig.naim(["run", request, "--dry-run", "--wire"]);
    expect(preview.stdout).toContain(`  r1, r2, r3\n    ${DESCRIPTION}\n    + "one"\n`);
    expect(preview.stdout).toContain("<edit-config>");
    expect(descriptions()).toEqual([undefined, undefined, undefined]);

    expect(await json("run", request)).toMatchObject({ code: 0, value: { status: "success" } });
    expect(descriptions()).toEqual(["one", "one", "one"]);
    expect((await rig.naim(["list"])).stdout).toMatch(/^ID +STARTED +STATUS +SUMMARY\nfirst .* success +Applied/);
    expect((await rig.naim(["show", "first"])).stdout).toContain("applied on r1, r2, r3");

    expect(await json("undo", "first")).toMatchObject({ code: 2, value: { error: expect.stringContaining("--yes") } });
    expect(descriptions()).toEqual(["one", "one", "one"]);
    expect((await json("undo", "first", "--yes")).code).toBe(0);
    expect(descriptions()).toEqual([undefined, undefined, undefined]);
  });

  it("gives the history of a device or a path", async () => {
    await rig.client.execute({
      operation: "create",
      target: iface("lo0"),
      values: { mtu: 900, description: "loop" },
      context: { device: "r1" },
    });
    const deltas = async (...args: string[]) =>
      (await json("history", "r1", ...args)).value.map((each: any) => each.delta);
    expect(await deltas(DESCRIPTION)).toEqual([
      [{ path: DESCRIPTION, before: "one", after: null }],
      [{ path: DESCRIPTION, before: null, after: "one" }],
    ]);
    expect(await deltas("interfaces/interface/mtu")).toEqual([
      [{ path: iface("lo0"), before: null, after: { name: "lo0", mtu: 900 } }],
    ]);
    expect(await deltas("--limit", "2")).toHaveLength(2);
    expect(await json("history", "r1", "/interfaces/port")).toMatchObject({
      code: 1,
      value: { error: expect.stringContaining("port") },
    });
  });

  it("does not count a transaction that waits for a person as done", async () => {
    const rollout = (id: string) =>
      describeEth0("group:all", id, { context: { transaction_id: id, rollout: { canary: 1, pause: "approval" } } });
    expect(await json("run", file(rollout("staged")))).toMatchObject({
      code: 1,
      value: { status: "awaiting_approval" },
    });
    expect((await json("approve", "staged")).code).toBe(2);
    expect(await json("approve", "staged", "--yes")).toMatchObject({ code: 0, value: { status: "success" } });
    for (const verb of ["reject", "cancel"]) {
      await rig.client.execute(rollout(verb));
      expect((await json(verb, verb, "--yes")).code).toBe(0);
      expect(descriptions()).toEqual(["staged", "staged", "staged"]);
    }
  });

  it("resolves a transaction that needs attention", async () => {
    const [r1, r2] = devices as [LabDevice, LabDevice];
    r2.inject({ on: "commit", do: () => (r1.inject({ on: "edit-config", times: 99, do: "refuse" }), "refuse") });
    const steps = ["r1", "r2"].map((device, order) =>
      describeEth0(device, "stuck", { order, context: { transaction_id: "stuck" } }),
    );
    const { code, stdout } = await rig.naim(["run", file(steps)]);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/Left\n {2}r1: [^]*needs_attention stuck/)]);
    r1.clearFaults();
    expect(await json("resolve", "stuck", "--yes")).toMatchObject({ code: 1, value: { status: "needs_attention" } });
    expect((await json("resolve", "stuck", "--retry", "--yes")).code).toBe(0);
    expect(r1.get(DESCRIPTION)).toBe("staged");
  });

  it("ends the wait on Ctrl-C, and the change goes on", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    devices[0]!.inject({ on: "commit", do: () => held });
    const run = start(["run", file(describeEth0("r1", "later")), "--json"], env);
    await run.see("to go");
    run.child.kill("SIGINT");
    expect([await run.exited, JSON.parse(run.stdout).status]).toEqual([1, "running"]);
    expect(run.screen).toContain("the change goes on");
    release();
    expect((await json("show", "--wait", JSON.parse(run.stdout).transaction_id)).code).toBe(0);
    await eventually(() => expect(descriptions()[0]).toBe("later"));
  });

  it.each([
    ["run"],
    ["nonsense"],
    ["list", "-n", "0"],
    ["list", "--status", "odd"],
    ["resolve", "x", "--retry", "--accept"],
  ])("exits with 2 and one JSON value for: %s", async (...args) =>
    expect(await json(...args)).toEqual({ code: 2, value: { error: expect.any(String) } }),
  );
});

describe.runIf(needs("python3"))("on a terminal", () => {
  it("writes nothing unless the answer is yes, and keeps a device's text from driving the terminal", async () => {
    devices[0]!.set(DESCRIPTION, "\u009b2J\u202e");
    const run = start(["run", file(describeEth0("r1", "asked"))], { ...env, NO_COLOR: "" }, { terminal: true });
    // Typed before there is a question.
    run.child.stdin.write("y\r");
    await run.see('\u001b[31m- "\\u009b2J\\u202e"\u001b[39m');
    await run.answer("Apply this? [y/N]", "");
    expect([await run.exited, descriptions()[0]]).toEqual([1, "\u009b2J\u202e"]);
  });

  it("asks again if the delta changes while the question is open", async () => {
    const run = start(["run", file(describeEth0("r1", "asked"))], env, { terminal: true });
    await run.see("Apply this?");
    devices[0]!.set(DESCRIPTION, "by hand");
    await run.answer("[y/N]", "y");
    await run.see('- "by hand"');
    expect(descriptions()[0]).toBe("by hand");
    await run.answer("[y/N]", "y");
    expect([await run.exited, descriptions()[0]]).toEqual([0, "asked"]);
    expect(run.screen).not.toContain("warning");
    expect(run.screen).not.toContain("\u001b[32m");
  });

  it("shows the planned delta of a change that the policy holds, and applies it once approved", async () => {
    rig.configure(rig.lab!.inventory, { approval: {} });
    const user = "/naim-lab:system/user[name='ops']";
    const request = {
      operation: "create",
      target: user,
      values: {},
      context: { device: "r1", transaction_id: "user" },
    };
    expect(await json("run", file(request))).toMatchObject({ code: 1, value: { status: "awaiting_approval" } });
    const approve = start(["approve", "user"], env, { terminal: true });
    await approve.see('+   "name": "ops"');
    expect(devices[0]!.get(user)).toBeUndefined();
    await approve.answer("Approve this? [y/N]", "y");
    expect(await approve.exited, approve.screen).toBe(0);
    expect(approve.screen).not.toContain("warning");
    expect(devices[0]!.get(user)).toEqual({ name: "ops" });
  });

  it("says so if what was applied is not what was shown", async () => {
    const r1 = devices[0]!;
    const run = start(["run", file(describeEth0("r1", "mine"))], env, { terminal: true });
    await run.see("Apply this?");
    // The edit comes just after the second look has read the device.
    r1.inject({ on: "get-config", when: "after", do: () => r1.set(DESCRIPTION, "theirs") });
    await run.answer("[y/N]", "y");
    await run.exited;
    expect(run.screen).toContain("On r1 the change as read back is not the one that was shown");
  });
});
