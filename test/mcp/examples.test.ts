// The drafts' worked examples and the manual's, through MCP, on lab devices.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { iface, useRig } from "../support/rig.js";
import { type Host, overStdio } from "./host.js";

const rig = useRig();
let host: Host;
beforeAll(async () => void (host = await overStdio(rig.file)));
afterAll(() => host.client.close());

const ETH0 = iface("eth0");
const update = (values: object, more: object = {}) => ({
  operation: "update",
  target: ETH0,
  values,
  context: { datastore: "running" },
  ...more,
});

describe("the drafts' examples, with default settings", () => {
  let router: LabDevice;
  beforeAll(async () => {
    router = (await rig.freshLab({ names: ["router-1"] }, { approval: {}, access: {} }))[0]!;
  });
  const writes = () => router.log.filter(({ name }) => /edit|commit|lock/.test(name));

  test("a view has the fields, their limits, the operations and the schema's address", async () => {
    const view = await host.read("naim://router-1/interfaces/interface");
    for (const part of [
      "/ietf-interfaces:interfaces/interface",
      "enabled",
      "oper-status",
      "68..65535",
      "create",
      "update",
      "delete",
      "naim://schema/operation-ir",
    ])
      expect(view).toContain(part);
    expect(view).toMatch(/side effect/i);
    expect(view).not.toMatch(/urn:|xmlns|edit-config|naim-document|revision/);
  });

  test("a dry run of disabling an interface names the commit and the undo, and writes nothing", async () => {
    const preview = await host.execute(
      update({ enabled: false }, { context: { datastore: "candidate", execution_mode: "dry-run" } }),
    );
    expect(preview).toMatchObject({
      status: "previewed",
      datastore: [{ datastore: "candidate" }],
      messages: [{ summary: expect.stringMatching(/edit.*commit/) }],
      compensation: [{ summary: `Restore ${ETH0}/enabled` }],
      limitations: expect.arrayContaining([expect.stringContaining("may refuse")]),
    });
    expect(JSON.stringify(preview)).not.toMatch(/<edit-config|urn:|lab_key/);
    expect(writes()).toEqual([]);
  });

  test("neither the other two modes nor the two tools that check ever write", async () => {
    router.log.length = 0;
    const inMode = (execution_mode: string) => update({ mtu: 1400 }, { context: { execution_mode } });
    for (const mode of ["validate-only", "plan-only"])
      expect((await host.execute(inMode(mode))).status).toBe("previewed");
    expect(router.log).toEqual([]);
    await host.dryRun(inMode("apply"));
    await host.call("validate_operation_ir", { operation_ir: inMode("apply"), check_preconditions: true });
    expect(writes()).toEqual([]);
  });

  test("skeleton context is disclosed", async () => {
    const { warnings } = await host.validate(update({ mtu: 1400 }, { context: { context_completeness: "skeleton" } }));
    expect(warnings).toEqual([expect.stringContaining("skeleton context")]);
  });

  test("an MTU of 100000 is refused with its range, and 9000 is then applied", async () => {
    const setMtu = (mtu: number) =>
      update({ mtu }, { precondition_state: { [`${ETH0}/enabled`]: true }, compensation: [update({ mtu: 1500 })] });
    const errors = [
      {
        error_type: "constraint_violation",
        field_path: "/values/mtu",
        message: expect.stringContaining("100000"),
        expected: expect.stringContaining("68..65535"),
      },
    ];
    expect(await host.validate(setMtu(100_000))).toMatchObject({ valid: false, errors });
    expect(await host.execute(setMtu(100_000))).toMatchObject({ status: "rejected", errors });
    expect(writes()).toEqual([]);
    expect((await host.execute(setMtu(9000))).status).toBe("success");
    expect(router.get(`${ETH0}/mtu`)).toBe(9000);
  });

  test("when step 2 fails, step 1 is compensated", async () => {
    router.inject({ on: "edit-config", nth: 2, do: "refuse" });
    const report = await host.execute([
      update({ mtu: 1400 }, { order: 1, compensation: [update({ mtu: 9000 })] }),
      update({ description: "x" }, { order: 2 }),
    ]);
    expect(report).toMatchObject({
      status: "partial_failure",
      details: { step_1: { status: "compensated" }, step_2: { status: "failed", error: expect.any(String) } },
    });
    expect(router.get(`${ETH0}/mtu`)).toBe(9000);
  });

  test("an interface that is up is validated and disabled, and one that is down is left alone", async () => {
    const disable = (transaction_id: string) =>
      update(
        { enabled: false },
        {
          context: { datastore: "running", transaction_id },
          precondition_state: { [`${ETH0}/oper-status`]: "up" },
          compensation: [update({ enabled: true })],
        },
      );
    const operation_ir = disable("tx-2026-07-16-001");
    expect(await host.call("validate_operation_ir", { operation_ir, check_preconditions: true })).toEqual({
      valid: true,
      preconditions: "satisfied",
      errors: [],
      warnings: [],
    });
    expect(await host.execute(operation_ir)).toMatchObject({ status: "success", transaction_id: "tx-2026-07-16-001" });
    expect(router.get(`${ETH0}/enabled`)).toBe(false);
    router.log.length = 0;
    expect(await host.execute(disable("again"))).toMatchObject({
      status: "rejected",
      errors: [{ error_type: "precondition_failed" }],
    });
    expect(writes()).toEqual([]);
  });

  test.each(["running", "candidate", "intended", "system", "operational", "factory-default"])(
    "the datastore %s is read by name",
    async (datastore) => {
      const { details } = await host.execute({ operation: "get", target: "/", context: { datastore } });
      const [result] = details.step_1.results;
      expect(result).toMatchObject({ status: "read", datastore });
      expect(JSON.stringify(result.data).includes("9000")).toBe(!["system", "factory-default"].includes(datastore));
    },
  );
});

test("the manual's examples run from top to bottom", async () => {
  const [r1] = await rig.freshLab();
  const examples = Array.from(
    readFileSync("docs/operation-ir.md", "utf8").matchAll(/```json\n([^]*?)```/g),
    ([, text]) => text,
  );
  for (const example of examples)
    expect(await host.execute(example), example).toMatchObject({ status: "success", errors: [] });
  expect(r1!.get(`${iface("eth1")}/mtu`)).toBe(8996);
  expect(r1!.get("/acls/acl[name='edge']/rule")).toMatchObject([{ name: "ssh" }, { name: "rest" }]);
});
