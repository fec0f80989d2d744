import { Client, Connection } from "@temporalio/client";
import { describe, expect, test } from "vitest";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const DESCRIPTION = `${iface("eth0")}/description`;

async function expectCompleted(text: string) {
  expect(await run(describeEth0("group:all", text))).toMatchObject({ status: "success", errors: [] });
  for (const device of Object.values(rig.lab!.devices)) expect(device.get(DESCRIPTION)).toBe(text);
  await rig.expectClean();
}

const PROFILES = {
  standard: {},
  netconfd: { personality: "netconfd" },
  netopeer2: { personality: "netopeer2" },
  clixon: { personality: "clixon" },
  "confirmed commit 1.0": { confirmedCommit: "1.0" },
  "plain candidate": { confirmedCommit: false },
  "running only": { candidate: false, confirmedCommit: false },
} as const;

describe.each(Object.entries(PROFILES))("%s", (_, profile) => {
  test.each(["drop", "half-open", "reboot"] as const)("%s at any request rolls forward", async (action) => {
    const [device] = await rig.freshLab({ count: 1, profile });
    await expectCompleted("first");
    for (const when of ["before", "after"] as const) {
      for (let nth = 1, struck = true; struck; nth++) {
        const fault = device!.inject({ on: ({ session }) => session > 0, nth, when, do: action });
        await expectCompleted(`${when} request ${nth}`);
        struck = fault.fired > 0;
        fault.remove();
      }
    }
  });
});

test("a timer that has run out is made up for", async () => {
  const [r1] = await rig.freshLab();
  r1!.inject({ on: "confirm", do: () => (r1!.expireCommit(), "drop") });
  await expectCompleted("again");
});

test.each([
  ["worker", "SIGKILL", "commit"],
  ["worker", "SIGKILL", "confirm"],
  ["worker", "SIGSTOP", "commit"],
  ["temporal", "SIGKILL", "commit"],
] as const)("the change completes after the %s gets %s at %s", async (part, signal, on) => {
  const [, r2] = await rig.freshLab();
  const fault = r2!.inject({ on, when: "after", do: () => rig.kill(part, signal) });
  await expectCompleted("survived");
  expect(fault.fired).toBe(1);
});

test("an action whose reply is lost is not sent again", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  r1!.inject({ on: "reset-counters", when: "after", do: "drop" });
  const report = await run({ operation: "action", target: `${iface("eth0")}/reset-counters` });
  expect(report).toMatchObject({ status: "needs_attention", details: { step_1: { status: "unknown" } } });
  expect(r1!.calls("reset-counters")).toBe(1);
});

test.each(["terminate", "cancel"] as const)("%s in Temporal leaves no lease and no pending commit", async (verb) => {
  const devices = await rig.freshLab();
  const before = devices.map(({ running }) => running);
  const constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "down" }, at: "after", within: 60 }];
  const { transaction_id } = await rig.client.execute(describeEth0("group:all", "new", { constraints }), {
    seconds: 0,
  });
  await eventually(() => expect(devices.every(({ pending }) => pending)).toBe(true));
  const connection = await Connection.connect({ address: (await rig.engine()).temporal.address });
  await new Client({ connection }).workflow.getHandle(transaction_id)[verb]();
  await connection.close();
  expect((await rig.client.report(transaction_id, {})).status).toBe("cancelled");
  expect(devices.map(({ running }) => running)).toEqual(before);
  await rig.expectClean();
});
