// 10,000 operations in one transaction, each with a precondition and a compensation.
import { afterAll, beforeAll, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { iface, useRig } from "../support/rig.js";
import { type Host, overStdio } from "./host.js";

const SIZE = 10_000;
const RULES = "/naim-lab:acls/acl[name='a']/rule";
const rig = useRig();
let host: Host;
let device: LabDevice;

beforeAll(async () => {
  device = (await rig.freshLab({ count: 1, config: { "naim-lab:acls": { acl: [{ name: "a" }] } } }))[0]!;
  host = await overStdio(rig.file);
});
afterAll(() => host.client.close());

const port = (index: number) => iface(`p${index}`);
const rule = (index: number) => `${RULES}[name='r${index}']`;
const each = <T>(make: (index: number) => T) => Array.from({ length: SIZE }, (_, index) => make(index));

function step(operation: string, target: string, more: object, precondition: unknown, undo: [string, object?]) {
  return {
    operation,
    target,
    ...more,
    precondition_state: { [target]: precondition },
    compensation: [{ operation: undo[0], target, values: undo[1] }],
  };
}

test.each<[string, (index: number) => object, string, unknown]>([
  [
    "creates",
    (index) => step("create", port(index), { values: { mtu: 1400 } }, null, ["delete"]),
    "/interfaces/interface",
    each((index) => ({ name: `p${index}`, mtu: 1400 })),
  ],
  [
    "updates",
    (index) => step("update", port(index), { values: { mtu: 9000 } }, { mtu: 1400 }, ["update", { mtu: 1400 }]),
    "/interfaces/interface",
    each((index) => ({ name: `p${index}`, mtu: 9000 })),
  ],
  [
    "deletes",
    (index) => step("delete", port(index), {}, { mtu: 9000 }, ["create", { mtu: 9000 }]),
    "/interfaces/interface",
    undefined,
  ],
  [
    "inserts in one list",
    (index) =>
      step(
        "create",
        rule(index),
        { values: { action: "deny" }, insert: index > 0 ? { before: `r${index - 1}` } : "last" },
        null,
        ["delete"],
      ),
    RULES,
    each((index) => ({ name: `r${SIZE - 1 - index}`, action: "deny" })),
  ],
  [
    "moves in one list",
    (index) => step("update", rule(index), { insert: "last" }, { action: "deny" }, ["update", { action: "deny" }]),
    RULES,
    each((index) => ({ name: `r${index}`, action: "deny" })),
  ],
])("10,000 %s are one transaction", { timeout: 600_000 }, async (_, operation, path, expected) => {
  let report = await host.call("execute_operation_ir", { operation_ir: each(operation), wait_seconds: 0 });
  while (report.status === "running")
    report = await host.call("get_transaction", { transaction_id: report.transaction_id, wait_seconds: 20 });
  expect(report).toMatchObject({ status: "success", warnings: [], next_cursor: expect.any(String) });
  expect(device.get(path)).toEqual(expected);
});
