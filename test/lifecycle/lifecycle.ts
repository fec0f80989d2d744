// One life of a configuration through the whole product. Nothing here knows what kind of device it runs on.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import type { Tree } from "../../lib/model/data/tree.js";
import type { Rig } from "../support/rig.js";

export const YANG_DIR = fileURLToPath(new URL("yang", import.meta.url));
export const BOX = "/lifecycle:box";

const NAME = 'ge-0/0,1 =%2C?#&é<"';
const PORT = `${BOX}/port[slot='1'][name='${NAME}']`;
const RULE = `${BOX}/filter[name='in']/rule`;
const rules = (names: string) => names.split("").map((name) => ({ name, permit: name !== "x" }));
const port = { slot: 1, name: NAME };

export interface Subject {
  device: string;
  /** The content of /box in running, seen without naim's drivers. */
  look(): Promise<Tree | undefined>;
  /** A device of the other protocol, made to refuse its next edit. */
  refuser(): string;
}

export function lifecycle(rig: Rig, subject: Subject) {
  const on = (operation: object, more = {}) => ({ context: { device: subject.device }, ...operation, ...more });
  const run = async (...operations: object[]) => {
    const report = await rig.client.execute(operations.map((operation) => on(operation)));
    expect(report.errors).toEqual([]);
    expect(report.status).toBe("success");
    return report;
  };
  const first = { ...port, note: "a & b", rate: "18446744073709551615", medium: "lifecycle:fibre", fixed: "192.0.2.1" };
  const created = {
    port: [{ ...first, filter: "in" }],
    filter: [{ name: "in", rule: rules("abc") }],
    dns: { server: ["one", "two", "three"] },
  };
  const upheaval = [
    { operation: "create", target: `${BOX}/filter[name='out']`, values: { rule: rules("zy") } },
    { operation: "replace", target: PORT, values: { filter: "out", dhcp: [null], mtu: 1500, mirror: {} } },
    { operation: "create", target: `${RULE}[name='x']`, values: { permit: false }, insert: { before: "b" } },
    { operation: "update", target: `${RULE}[name='c']`, insert: "first" },
    { operation: "delete", target: `${RULE}[name='a']` },
    { operation: "replace", target: `${BOX}/dns`, values: { server: ["three", "a,b/c", "one"] } },
  ];

  test("create, with a reference to what comes later in the request", async () => {
    await run(
      { operation: "create", target: PORT, values: { ...first, filter: "in" } },
      { operation: "create", target: `${BOX}/filter[name='in']`, values: { rule: rules("abc") } },
      { operation: "update", target: `${BOX}/dns`, values: created.dns },
    );
    expect(await subject.look()).toEqual(created);
  });

  test("read an entry, an unset default, what is absent, and a leaf of every entry", async () => {
    const targets = [PORT, `${PORT}/mtu`, `${BOX}/port[slot='2'][name='none']`, `${BOX}/filter/rule/name`];
    const { details } = await run(...targets.map((target) => ({ operation: "get-config", target })));
    const data = Object.values(details).map(({ results }) => results[0]?.data);
    expect(data.slice(0, 3)).toEqual([created.port[0], 1500, null]);
    expect(JSON.stringify(data[3])).toMatch(/"a".*"b".*"c"/);
    expect(JSON.stringify(data[3])).not.toContain("permit");
  });

  test("a failure on another device is undone exactly, order included", async () => {
    const last = { operation: "update", target: `${BOX}/dns`, values: { server: ["x"] }, order: 2 };
    const report = await rig.client.execute([
      ...upheaval.map((operation) => on(operation, { order: 1 })),
      { ...last, context: { device: subject.refuser() } },
    ]);
    expect(report).toMatchObject({ status: "partial_failure", errors: [{ error_type: "device_refused" }] });
    expect(report.details.step_1?.status).toBe("compensated");
    expect(await subject.look()).toEqual(created);
  });

  test("replace, insert, move and delete in one commit", async () => {
    await run(...upheaval);
    expect(await subject.look()).toEqual({
      port: [{ ...port, filter: "out", dhcp: [null], mtu: 1500, mirror: {} }],
      filter: [
        { name: "in", rule: rules("cxb") },
        { name: "out", rule: rules("zy") },
      ],
      dns: { server: ["three", "a,b/c", "one"] },
    });
  });

  test("update, and undo on request", async () => {
    const before = await subject.look();
    const values = { mtu: 9000, fixed: "192.0.2.2", mirror: { limit: 5 } };
    const { transaction_id } = await run({ operation: "update", target: PORT, values });
    expect((await subject.look())?.port).toEqual([{ ...port, filter: "out", ...values }]);
    expect((await rig.client.undo(transaction_id)).status).toBe("success");
    expect(await subject.look()).toEqual(before);
  });

  test("delete, with what is referred to first in the request", async () => {
    const targets = [`${BOX}/filter[name='out']`, `${BOX}/filter[name='in']`, PORT, `${BOX}/dns`];
    await run(...targets.map((target) => ({ operation: "delete", target })));
    expect(await subject.look()).toBeUndefined();
    await rig.expectClean();
  });
}
