// What happens to naim's own processes, and to its disk.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { stopEngine } from "../../lib/engine/engine.js";
import { EngineFolder } from "../../lib/engine/folder.js";
import { needs } from "../support/needs.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";
import { startSecondWorker } from "../support/second-worker.js";

const rig = useRig();
const DESCRIPTION = `${iface("eth0")}/description`;
const folder = () => new EngineFolder(rig.config().state);
const MIXED = { profiles: { r2: { personality: "clixon" }, r3: { candidate: false } } } as const;

async function expectCompleted(text: string) {
  const report = await rig.client.execute(describeEth0("group:all", text));
  expect(report).toMatchObject({ status: "success", errors: [] });
  for (const device of Object.values(rig.lab!.devices)) expect(device.get(DESCRIPTION)).toBe(text);
  await rig.expectClean();
  return report;
}

test.each([
  ["worker", "confirm"],
  ["temporal", "commit"],
] as const)("the change completes after the %s is killed at %s", async (part, on) => {
  const [r1] = await rig.freshLab(MIXED);
  const fault = r1!.inject({ on, when: "after", do: () => rig.kill(part) });
  await expectCompleted("survived");
  expect(fault.fired).toBe(1);
});

test("the whole engine is killed, the timers run out meanwhile, and the change is made again", async () => {
  const [r1] = await rig.freshLab(MIXED, { saga: { confirm_timeout: 3 } });
  const kill = () => {
    const { supervisor, temporal, worker } = folder().readRecord()!;
    for (const each of [supervisor, temporal.process, worker.process]) process.kill(each!.pid, "SIGKILL");
  };
  r1!.inject({ on: "commit", when: "after", do: kill });
  await expectCompleted("survived");
  expect(r1!.log.filter(({ name }) => name === "commit").length).toBeGreaterThan(1);
});

test("a frozen worker that wakes after another has finished writes nothing", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  await expectCompleted("first");
  // The supervisor is frozen too, or it would kill the worker.
  const { supervisor, worker } = folder().readRecord()!;
  const signal = (name: string) => [supervisor, worker.process].forEach((each) => process.kill(each!.pid, name));
  const fault = r1!.inject({ on: "edit-config", when: "after", do: () => signal("SIGSTOP") });
  const change = expectCompleted("second");
  await eventually(() => expect(fault.fired).toBe(1));
  const second = await startSecondWorker(rig);
  try {
    await change;
    r1!.set(DESCRIPTION, "operator");
    r1!.log.length = 0;
  } finally {
    second.kill("SIGKILL");
    signal("SIGCONT");
  }
  await sleep(1500);
  expect(r1!.log.filter(({ name }) => /lock|edit|commit|confirm|discard|kill/.test(name))).toEqual([]);
  expect(r1!.get(DESCRIPTION)).toBe("operator");
});

test.runIf(needs("util-linux"))(
  "while the journal cannot be written nor is any device, and then the change completes",
  async () => {
    const [r1] = await rig.freshLab({ count: 1 });
    await expectCompleted("first");
    const { worker } = await rig.engine();
    const limit = (bytes: string) => void execFileSync("prlimit", [`--pid=${worker.pid}`, `--fsize=${bytes}:`]);
    r1!.inject({ on: "edit-config", do: () => limit("0") });
    const change = expectCompleted("second");
    const log = folder().file("worker.log");
    await eventually(() => expect(existsSync(log) && readFileSync(log, "utf8")).toMatch(/store.db cannot be used/));
    await sleep(500);
    expect([r1!.get(DESCRIPTION), r1!.pending]).toEqual(["first", false]);
    limit("unlimited");
    await change;
    expect((await rig.engine()).worker.pid).toBe(worker.pid);
  },
);

test("when Temporal has forgotten everything, reports stay, ids hold, and a change under way is undone", async () => {
  const [r1, r2] = await rig.freshLab();
  const request = describeEth0("r1", "kept", { context: { transaction_id: "old" } });
  const report = await rig.client.execute(request);
  const rollout = { canary: 1, pause: "approval" };
  const { transaction_id } = await rig.client.execute(describeEth0(["r2", "r3"], "new", { context: { rollout } }));
  expect(r2!.get(DESCRIPTION)).toBe("new");
  await stopEngine(rig.config());
  for (const end of ["", "-wal", "-shm"]) rmSync(folder().file(`temporal.db${end}`), { force: true });
  r1!.log.length = 0;
  // With the engine stopped there is no UI to link to.
  expect(await rig.client.report("old")).toEqual({ ...report, workflow_url: undefined });
  expect({ ...(await rig.client.execute(request)), workflow_url: report.workflow_url }).toEqual(report);
  expect(r1!.log).toEqual([]);
  await eventually(async () => expect((await rig.client.report(transaction_id)).status).toBe("cancelled"));
  expect(r2!.get(DESCRIPTION)).toBeUndefined();
  await rig.expectClean();
});
