import { expect, test } from "vitest";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";
import { withTemporal } from "../support/temporal.js";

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
  "session-commit": { confirmedCommit: "1.0" },
  "plain-commit": { confirmedCommit: false },
  "running-only": { candidate: false },
  startup: { startup: true },
} as const;

// One transaction takes every kind of device through each case, since the waits and the workflow cost the most.
test.each(["drop", "half-open", "reboot"] as const)(
  "%s at any request rolls forward",
  { timeout: 180_000 },
  async (action) => {
    const devices = await rig.freshLab({ names: Object.keys(PROFILES), profiles: PROFILES });
    await expectCompleted("first");
    for (const when of ["before", "after"] as const) {
      for (let nth = 1, struck = true; struck; nth++) {
        const faults = devices.map((device) =>
          device.inject({ on: ({ session }) => session > 0, nth, when, do: action }),
        );
        await expectCompleted(`${when} request ${nth}`);
        struck = faults.some(({ fired }) => fired > 0);
        for (const fault of faults) fault.remove();
      }
    }
  },
);

test("a confirm that is acknowledged and not carried out is found out", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  const lie = r1!.inject({ on: "confirm", do: "ok-but-ignore" });
  await expectCompleted("confirmed");
  expect(lie.fired).toBe(1);
});

test("a reboot does not fail an after check", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  r1!.inject({ on: ({ xml }) => r1!.pending && xml.includes("oper-status"), do: "reboot" });
  const check = { [DESCRIPTION]: "new", [`${iface("eth0")}/oper-status`]: "up" };
  expect((await run(describeEth0("r1", "new", { constraints: [{ check, at: "after" }] }))).status).toBe("success");
  expect([r1!.get(DESCRIPTION), r1!.get("/naim-lab:system/boot-count", "operational")]).toEqual(["new", 2]);
});

test("a timer that has run out is made up for", async () => {
  const [r1] = await rig.freshLab();
  r1!.inject({ on: "confirm", do: () => (r1!.expireCommit(), "drop") });
  await expectCompleted("again");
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
  await withTemporal(rig, ({ workflow }): Promise<unknown> => workflow.getHandle(transaction_id)[verb]());
  expect((await rig.client.report(transaction_id, {})).status).toBe("cancelled");
  expect(devices.map(({ running }) => running)).toEqual(before);
  await rig.expectClean();
});
