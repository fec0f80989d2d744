import { expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { describeEth0, iface, useRig } from "../support/rig.js";

const rig = useRig();
const run = (operationIr: unknown) => rig.client.execute(operationIr);
const lab = () => rig.freshLab({ count: 2, profile: { startup: true } });
const DESCRIPTION = `${iface("eth0")}/description`;
const both = (device: LabDevice) => [device.get(DESCRIPTION), device.get(DESCRIPTION, "startup")];
const stages = (...steps: [string, string][]) =>
  steps.map(([device, text], order) => describeEth0(device, text, { order }));

test("a reboot between two stages is made up for", async () => {
  const [r1, r2] = await lab();
  r2!.inject({ on: "commit", do: () => r1!.reboot() });
  const report = await run(stages(["r1", "one"], ["r2", "two"], ["r1", "three"]));
  expect(report).toMatchObject({ status: "success", warnings: [expect.stringContaining("made again")] });
  expect(both(r1!)).toEqual(["three", "three"]);
  await rig.expectClean();
});

test("an operator who takes a stage back is not mistaken for a reboot", async () => {
  const [r1, r2] = await lab();
  r2!.inject({ on: "commit", do: () => r1!.set(DESCRIPTION, undefined) });
  expect((await run(stages(["r1", "one"], ["r2", "two"]))).status).toBe("partial_failure");
  expect([...both(r1!), ...both(r2!)]).toEqual([undefined, undefined, undefined, undefined]);
});

test("stages that a reboot has wiped out are not taken for someone else's edit", async () => {
  const [r1, r2] = await lab();
  r2!.inject({ on: "commit", do: () => (r1!.reboot(), "refuse") });
  expect((await run(stages(["r1", "one"], ["r1", "two"], ["r2", "three"]))).status).toBe("partial_failure");
  expect(both(r1!)).toEqual([undefined, undefined]);
});

test.each(["success", "partial_failure"])("a reboot in a stage that builds on an unsaved one: %s", async (status) => {
  const [r1, r2] = await lab();
  const acl = "/naim-lab:acls/acl[name='a']";
  const rule = (...rules: string[]) => rules.map((each) => ({ name: each[0]!, action: each.slice(2) }));
  for (const datastore of ["running", "startup"] as const) r1!.set(acl, { rule: rule("a permit") }, datastore);
  const replace = (order: number, ...rules: string[]) => ({
    operation: "replace",
    target: acl,
    values: { rule: rule(...rules) },
    order,
    context: { device: "r1" },
  });
  if (status === "success") r1!.inject({ on: "commit", nth: 2, when: "after", do: "reboot" });
  else r2!.inject({ on: "commit", do: () => (r1!.reboot(), "refuse") });
  const report = await run([
    replace(0, "b deny", "c permit"),
    replace(1, "a permit", "c deny"),
    describeEth0("r2", "new", { order: 2 }),
  ]);
  const wanted = status === "success" ? rule("a permit", "c deny") : rule("a permit");
  expect([report.status, r1!.get(`${acl}/rule`), r1!.get(`${acl}/rule`, "startup")]).toEqual([status, wanted, wanted]);
});

test("a save that did nothing fails the change, and the undo's own save is read back too", async () => {
  const [r1, r2] = await lab();
  r1!.set(DESCRIPTION, "unsaved");
  r1!.inject({ on: "copy-config", do: "ok-but-ignore" });
  r2!.inject({ on: "copy-config", nth: 2, do: "ok-but-ignore" });
  expect((await run(describeEth0("group:all", "new"))).status).toBe("partial_failure");
  expect([r1!.get(DESCRIPTION), ...both(r2!)]).toEqual(["unsaved", undefined, undefined]);
});

test("an undo saves only if the change has reached startup, whoever saved it", async () => {
  const [r1, r2] = await lab();
  r2!.inject({ on: "commit", do: "refuse" });
  await run(stages(["r1", "one"], ["r2", "two"]));
  expect(r1!.log.map(({ name }) => name)).not.toContain("copy-config");
  r2!.inject({ on: "commit", do: () => (r1!.set(DESCRIPTION, "one", "startup"), "refuse") });
  await run(stages(["r1", "one"], ["r2", "two"]));
  expect(both(r1!)).toEqual([undefined, undefined]);
});

test.for([
  [iface("spare"), { description: "passing" }],
  ["/naim-lab:system/user[name='guest']", { role: "admin", password: "hunter2" }],
] as const)("a new session does not take %s, which a later stage deleted, for lost", async ([target, values]) => {
  const [r1] = await rig.freshLab({ count: 1, profile: { startup: true } });
  r1!.inject({ on: "unlock", nth: 2, do: "drop" });
  const report = await rig.client.execute([
    { operation: "create", target, values, order: 0 },
    { operation: "delete", target, order: 1 },
    describeEth0("r1", "stays", { order: 1 }),
  ]);
  expect(report).toMatchObject({ status: "success", warnings: [] });
  r1!.reboot();
  expect([r1!.get(target), r1!.get(DESCRIPTION)]).toEqual([undefined, "stays"]);
});

test("an operator's edit of one leaf does not hide that a reboot has wiped out the stages", async () => {
  const [r1, r2] = await lab();
  const create = { operation: "create", target: "/naim-lab:system/user[name='guest']", context: { device: "r1" } };
  await run({ ...create, values: { role: "admin", password: "first" } });
  const before = r1!.get(create.target);
  r2!.inject({ on: "commit", do: () => (r1!.set(DESCRIPTION, "rival", "startup"), r1!.reboot(), "refuse") });
  const report = await run([
    { ...create, operation: "delete", order: 0 },
    { ...create, values: { role: "admin", password: "second" }, order: 1 },
    describeEth0("r1", "ours", { order: 1 }),
    describeEth0("r2", "refused", { order: 2 }),
  ]);
  expect([report.status, r1!.get(create.target), ...both(r1!)]).toEqual(["partial_failure", before, "rival", "rival"]);
});
