import { defineQuery } from "@temporalio/workflow";
import { expect, test } from "vitest";
import { planCaption } from "../../lib/ir/report/caption.js";
import { searchable } from "../../lib/ir/search-attributes.js";
import { describeEth0, eventually, iface, useRig } from "../support/rig.js";
import { historiesOf, withTemporal } from "../support/temporal.js";

const rig = useRig();

const detailsOf = (id: string) =>
  withTemporal(rig, async ({ workflow }) => {
    const metadata = await workflow.getHandle(id).query(defineQuery<any>("__temporal_workflow_metadata"));
    return metadata.currentDetails as string;
  });

const listed = (query: string) =>
  withTemporal(rig, async ({ workflow }) => {
    const ids = [];
    for await (const { workflowId } of workflow.list({ query })) ids.push(workflowId);
    return ids;
  });

test("a rollout shows its summary, progress and delta, and can be found by device, principal and outcome", async () => {
  await rig.freshLab();
  const rollout = { canary: 1, batch: 2, pause: "approval" };
  const report = await rig.client.execute(describeEth0("group:all", "```\n# <b>up</b>", { context: { rollout } }));
  const id = report.transaction_id;
  expect(report.workflow_url).toBe(`${(await rig.engine()).temporal.ui}/namespaces/default/workflows/${id}`);
  const details = await detailsOf(id);
  expect(details).toContain("### Waiting for an operator to promote the rollout");
  expect(details).toContain("- Stage 1, `r1`: **confirmed**");
  expect(details).toContain(`- \`${iface("eth0")}/description\`: `);
  expect(details).toContain("→ `\"'''\\n# <b>up</b>\"` on `r1, r2, r3`");
  await eventually(async () => expect(await listed('NaimDevice = "r3"')).toEqual([id]));

  await rig.client.approve(id);
  const query = `NaimOutcome = "success" AND NaimPrincipal = "${rig.client.caller.name}"`;
  await eventually(async () => expect(await listed(query)).toEqual([id]));
  expect(await detailsOf(id)).toContain("**applied** on `r1, r2, r3`");
  const [history] = await historiesOf(rig, id);
  const summaries = history!.events!.map((event) => Buffer.from(event.userMetadata?.summary?.data ?? []).toString());
  expect(summaries).toContain(JSON.stringify(`update on \`r1, r2, r3\`, for \`${rig.client.caller.name}\``));
  expect(summaries).toContain('"Stage 2: r2, r3"');
});

test("a transaction that was undone ends as failed, with its status as the type", async () => {
  const rollout = { canary: 1, pause: "approval" };
  const { transaction_id } = await rig.client.execute(describeEth0("group:all", "gone", { context: { rollout } }));
  await rig.client.cancel(transaction_id);
  const ending = withTemporal(rig, ({ workflow }) => workflow.getHandle(transaction_id).result());
  await expect(ending).rejects.toMatchObject({ cause: { type: "cancelled" } });
});

test("a caller who sees only its own transactions is not told where the UI is", async () => {
  rig.configure(rig.lab!.inventory, { access: { principals: { bot: { roles: ["writer"] } } } });
  const report = await rig.client.as({ kind: "principal", name: "bot" }).execute(describeEth0("r1", "mine"));
  expect(report.status).toBe("success");
  expect(report).not.toHaveProperty("workflow_url");
});

test("captions and attributes stay small for 5,000 devices", () => {
  const devices = Array.from({ length: 5000 }, (_, index) => `router-${index}.example.net`);
  const units = devices.map((device, index) => ({ device, role: "write", stage: index, batch: 0 }));
  const changes = [{ path: "/a", before: null, after: "x".repeat(10_000) }];
  const delta = devices.map((device) => ({ devices: [device], changes }));
  expect(JSON.stringify(planCaption(units as never, delta)).length).toBeLessThan(8000);
  const { length } = JSON.stringify(searchable("bot", devices).devices);
  expect(length).toBeGreaterThan(1800);
  expect(length).toBeLessThan(2000);
});
