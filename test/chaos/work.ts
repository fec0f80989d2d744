// Random transactions, each with the data that it must leave. That is worked out here, with none of naim's code.
import { iface } from "../support/rig.js";
import { COUNTER, type Holding, pathsOf, PROFILES, REMOTE } from "./fleet.js";
import type { Random } from "./random.js";

export interface Work {
  id: string;
  client: string;
  devices: string[];
  request: object[];
  before: Record<string, Holding>;
  after: Record<string, Holding>;
  /** The devices on which it adds one to the counter. */
  counts: string[];
  /** The devices on which it calls an action, with its id as the reason. */
  calls: string[];
  /** It has a check that cannot hold. */
  doomed: boolean;
  cancelled?: boolean;
  /** The devices on which an operator has written over it. */
  contested: string[];
}

type Step = (random: Random, work: Work, devices: string[], label: string) => any[];

/** Creates the entry where it is missing, and deletes it elsewhere. */
function toggle(work: Work, devices: string[], part: "subinterface" | "user", name: string, values: object) {
  const target = pathsOf(work.client)[part];
  const have = devices.filter((device) => work.after[device]![part]);
  for (const device of devices) work.after[device]![part] = have.includes(device) ? undefined : { name, ...values };
  return [
    { operation: "delete", target, device: have },
    { operation: "create", target, values, device: devices.filter((device) => !have.includes(device)) },
  ].filter(({ device }) => device.length > 0);
}

const STEPS: Step[] = [
  (random, work, devices, label) => {
    const values = { description: label, ...(random.chance(0.5) && { mtu: random.between(1501, 9000) }) };
    for (const device of devices) Object.assign(work.after[device]!.port, values);
    return [{ operation: "update", target: pathsOf(work.client).port, values, device: devices }];
  },
  (_, work, devices, label) => toggle(work, devices, "subinterface", `${work.client}.1`, { description: label }),
  (_, work, devices, label) => toggle(work, devices, "user", work.client, { role: "admin", password: `pw-${label}` }),
  (random, work, devices) => {
    const rule = random
      .some(["a", "b", "c", "d", "e"], 1, 4)
      .map((name) => ({ name, action: random.one(["permit", "deny"]) }));
    for (const device of devices) work.after[device]!.acl = { name: work.client, rule };
    return [{ operation: "replace", target: pathsOf(work.client).acl, values: { rule }, device: devices }];
  },
];

function rolloutOf(random: Random) {
  const waits = random.one([{}, { pause: 0.1 }, { pause: "approval" }, { on_failure: "hold" }]);
  return { canary: 1, batch: random.between(1, 2), ...waits };
}

export function makeWork(random: Random, id: string, client: string, read: (device: string) => Holding): Work {
  const devices = random.some(Object.keys(PROFILES), 1, 3);
  const before = Object.fromEntries(devices.map((device) => [device, read(device)]));
  const after = structuredClone(before);
  const work: Work = {
    id,
    client,
    devices,
    request: [],
    before,
    after,
    counts: [],
    calls: [],
    contested: [],
    doomed: random.chance(0.1),
  };
  const rollout = random.chance(0.2) ? rolloutOf(random) : undefined;
  const stages = Array.from({ length: random.between(1, 3) }, (_, stage) => {
    const some = stage === 0 ? devices : random.some(devices, 1, devices.length);
    return random.some(STEPS, 1, 2).flatMap((step) => step(random, work, some, `${id}/${stage}`));
  });
  // A rollout gives up its leases when it waits, and a device that stays away is undone later than that.
  if (!rollout && random.chance(0.4)) work.counts = devices.filter((device) => !REMOTE.includes(device));
  const values = { $expr: { op: "+", args: [{ ref: COUNTER }, 1] } };
  if (work.counts.length > 0) stages[0]!.push({ operation: "update", target: COUNTER, values, device: work.counts });
  if (work.doomed)
    random.one(stages)[0].constraints = [{ check: { [`${iface("eth0")}/oper-status`]: "down" }, at: "after" }];
  if (random.chance(0.15)) work.calls = devices.filter((device) => PROFILES[device]!.personality !== "netconfd");
  const action = { operation: "action", target: `${iface("eth0")}/reset-counters`, values: { reason: id } };
  if (work.calls.length > 0) stages.splice(random.between(0, stages.length), 0, [{ ...action, device: work.calls }]);
  work.request = stages.flatMap((operations, order) =>
    operations.map(({ device, ...operation }) => ({
      ...operation,
      order,
      context: { device, transaction_id: id, rollout },
    })),
  );
  return work;
}
