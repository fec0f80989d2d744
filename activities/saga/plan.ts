// Step 1, Plan: validate, take the leases, read the before-image, project it, and store all that before any write.
import { type IrError, isRefusal, mergeErrors } from "../../lib/ir/errors.js";
import type { Planning } from "../../lib/ir/messages.js";
import { Layout } from "../../lib/ir/plan/stages.js";
import { isComplete, unplanned } from "../../lib/ir/report/build.js";
import { type Order, type Plan, resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf } from "../device/failure.js";
import { currentFence } from "../heartbeat.js";
import { settleDoubts } from "./doubt.js";
import { type Drafter, inverseDrafter, requestDrafter } from "./drafting.js";
import { dryRun } from "./dry-run.js";
import { lease } from "./lease.js";
import { findUnfinished, stopReason, untilStopped } from "./stop.js";
import { Survey } from "./survey.js";

const FINISH: Planning = { next: "finish" };

/** A workflow that finds a plan is a retry, or takes over from one that was terminated or needs attention. */
async function resume({ store }: Dependencies, transaction: Transaction, plan: Plan): Promise<Planning> {
  const { key, state } = transaction;
  const resolution = resolutionOf(transaction);
  if (!resolution && transaction.stop !== "terminated")
    return { next: "run", progress: { outline: plan.outline, stage: 0, undoing: false } };
  const entries = await store.units.claim(key, {}, currentFence());
  if (resolution === "accept" || isComplete({ transaction, plan, entries })) return FINISH;
  const reason = resolution ? undefined : stopReason(transaction);
  if (reason) await store.transactions.setState(key, { ...state, gate: undefined, errors: [reason] });
  const stage = entries.findLast(({ journal }) => journal.state !== "planned" || journal.session)?.unit.stage ?? -1;
  return { next: "run", progress: { outline: plan.outline, stage, undoing: true } };
}

/** An id is claimed only by a valid request. One whose precondition was false was valid. */
const wasInvalid = (errors: readonly IrError[]): boolean =>
  errors.some((error) => isRefusal(error) && error.error_type !== "precondition_failed");

async function planOrder(
  dependencies: Dependencies,
  transaction: Transaction,
  order: Order,
  drafter: Drafter,
  signal: AbortSignal,
): Promise<Planning> {
  const { store, config } = dependencies;
  const { key, id, state } = transaction;
  const [survey, layout] = [new Survey(dependencies, signal), new Layout(config().saga.batch)];
  signal.throwIfAborted();
  if (order.dryRun) {
    await store.transactions.finish(key, await dryRun(id, drafter, survey, layout, order.wire ?? false));
    return FINISH;
  }
  if (Date.now() < (drafter.notBefore ?? 0))
    return { next: "wait", gate: { kind: "window", stage: 0, since: Date.now(), until: drafter.notBefore } };
  if (!(await lease(dependencies, transaction, drafter.leases, signal))) return { next: "queue" };
  const doubts = await settleDoubts(dependencies, drafter.leases);
  const { errors, warnings } =
    doubts.length > 0 ? { errors: doubts, warnings: [] } : await drafter.draft(survey, layout);
  if (errors.length > 0) {
    await store.transactions.finish(key, unplanned(id, drafter.steps, mergeErrors(errors), warnings), {
      reusable: wasInvalid(errors),
    });
    return FINISH;
  }
  const plan: Plan = { ...layout.finish(drafter.hold), steps: drafter.steps, leases: drafter.leases, warnings };
  const isOurs = await store.transactions.savePlan(key, plan, layout.units, { ...state, behind: undefined });
  return isOurs ? { next: "run", progress: { outline: plan.outline, stage: 0, undoing: false } } : { next: "queue" };
}

export async function plan(dependencies: Dependencies, key: string, since: number): Promise<Planning> {
  const { store, config } = dependencies;
  const transaction = await findUnfinished(dependencies, key);
  const [stored, order] = await Promise.all([store.transactions.plan(key), store.transactions.order(key)]);
  if (!transaction || !order) return FINISH;
  if (stored) return resume(dependencies, transaction, stored);
  const drafter =
    "inverseOf" in order
      ? await inverseDrafter(dependencies, order.inverseOf)
      : requestDrafter(dependencies, order.operationIr);
  const isFirst = transaction.state.passed === undefined;
  const defaultDeadline = (isFirst ? transaction.createdAt : since) + config().saga.timeout * 1000;
  try {
    return await untilStopped(dependencies, transaction, defaultDeadline, (signal) =>
      planOrder(dependencies, transaction, order, drafter, signal),
    );
  } catch (error) {
    await store.transactions.finish(key, unplanned(transaction.id, drafter.steps, [failureOf(error, "")], []));
    return FINISH;
  }
}
