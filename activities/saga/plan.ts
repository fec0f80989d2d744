// Step 1, Plan: validate, take the leases, read the before-image, project it, and store all that before any write.
import { type IrError, isRefusal, mergeErrors } from "../../lib/ir/errors.js";
import type { Caption, Planning, Progress } from "../../lib/ir/messages.js";
import { Layout, nextPromotion } from "../../lib/ir/plan/stages.js";
import type { Unit } from "../../lib/ir/plan/unit.js";
import { isComplete, unplanned } from "../../lib/ir/report/build.js";
import { planCaption, reportCaption } from "../../lib/ir/report/caption.js";
import { planParts } from "../../lib/ir/report/preview.js";
import { type Order, type Plan, resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf } from "../device/failure.js";
import { currentFence } from "../heartbeat.js";
import { admit } from "./admit.js";
import { seekApproval } from "./approval.js";
import { audit, conclude } from "./conclude.js";
import { settleDoubts } from "./doubt.js";
import { type Draft, type Drafter, drafterFor } from "./drafting.js";
import { dryRun } from "./dry-run.js";
import { lease } from "./lease.js";
import { findUnfinished, stopReason, untilStopped } from "./stop.js";
import { Survey } from "./survey.js";

const FINISH: Planning = { next: "finish" };

/** A plan that this attempt has just stored. */
export interface Planned {
  readonly progress: Progress;
  readonly plan: Plan;
  readonly units: readonly Unit[];
}

const fromTheStart = ({ outline }: Plan, caption?: Caption): Progress => ({
  outline,
  stage: 0,
  undoing: false,
  caption,
});

/** A workflow that finds a plan is a retry, or takes over from one that was terminated or needs attention. */
async function resume({ store }: Dependencies, transaction: Transaction, plan: Plan): Promise<Planning> {
  const { key, state } = transaction;
  const resolution = resolutionOf(transaction);
  if (!resolution && transaction.stop !== "terminated") return { next: "run", progress: fromTheStart(plan) };
  const entries = await store.units.claim(key, {}, currentFence());
  if (resolution === "accept" || isComplete({ transaction, plan, entries })) return FINISH;
  const reason = resolution ? undefined : stopReason(transaction);
  if (reason) await store.transactions.setState(key, { ...state, gate: undefined, errors: [reason] });
  const stage = entries.findLast(({ journal }) => journal.state !== "planned" || journal.session)?.unit.stage ?? -1;
  return { next: "run", progress: { outline: plan.outline, stage, undoing: true } };
}

/** An id is claimed only by a valid request. One whose precondition was false, or that was not approved, was valid. */
const wasInvalid = (error: IrError): boolean =>
  isRefusal(error) && !["precondition_failed", "not_approved"].includes(error.error_type);

async function refuse(
  dependencies: Dependencies,
  transaction: Transaction,
  steps: Plan["steps"],
  { errors, warnings }: Draft,
): Promise<Planning> {
  // The refusal is void if another attempt has stored a plan, and may have begun on it. The next round finds that.
  const isVoid = async (): Promise<boolean> => Boolean(await dependencies.store.transactions.plan(transaction.key));
  const report = unplanned(transaction.id, steps, mergeErrors(errors), warnings);
  if (!(await isVoid())) await conclude(dependencies, transaction, report, { reusable: errors.some(wasInvalid) });
  return (await isVoid()) ? { next: "queue" } : FINISH;
}

async function keep(
  dependencies: Dependencies,
  transaction: Transaction,
  plan: Plan,
  { units }: Layout,
  { fleet, preview }: Draft,
): Promise<Planning | Planned> {
  const { key, state } = transaction;
  const { delta, compensation } = fleet && state.writes ? planParts(units, fleet) : {};
  const [isOurs] = await Promise.all([
    dependencies.store.transactions.savePlan(
      key,
      plan,
      units,
      { ...state, behind: undefined, promotion: nextPromotion(plan.outline, 0) },
      currentFence(),
    ),
    delta &&
      audit(dependencies, transaction, "plan", { delta, preconditions: preview?.().preconditions, compensation }),
  ]);
  // Otherwise an earlier attempt's plan stands, and the next round finds it.
  return isOurs ? { progress: fromTheStart(plan, planCaption(units, delta)), plan, units } : { next: "queue" };
}

async function planToApply(
  dependencies: Dependencies,
  transaction: Transaction,
  drafter: Drafter,
  signal: AbortSignal,
): Promise<Planning | Planned> {
  const layout = new Layout(dependencies.config().saga.batch);
  // Before its window a request is planned only so that any approval can be asked for in good time.
  const isEarly = Date.now() < (drafter.notBefore ?? 0);
  const toWindow = (): Planning => ({
    next: "wait",
    gate: { kind: "window", stage: 0, since: Date.now(), until: drafter.notBefore },
  });
  if (isEarly && transaction.state.approved) return toWindow();
  if (!isEarly && !(await lease(dependencies, transaction, drafter.leases, signal))) return { next: "queue" };
  const doubts = isEarly ? [] : await settleDoubts(dependencies, drafter.leases);
  const draft =
    doubts.length > 0
      ? { errors: doubts, warnings: [] }
      : await drafter.draft(new Survey(dependencies, signal), layout);
  if (draft.errors.length > 0) return isEarly ? toWindow() : refuse(dependencies, transaction, drafter.steps, draft);
  const plan: Plan = {
    ...layout.finish(drafter.hold),
    steps: drafter.steps,
    leases: drafter.leases,
    warnings: draft.warnings,
  };
  const gate = await seekApproval(dependencies, transaction, plan, layout.units, draft);
  if (gate) {
    const proposal = await dependencies.store.transactions.report(transaction.key);
    return { next: "wait", gate, caption: proposal && reportCaption(proposal) };
  }
  return isEarly ? toWindow() : keep(dependencies, transaction, plan, layout, draft);
}

async function planOrder(
  dependencies: Dependencies,
  submitted: Transaction,
  order: Order,
  drafter: Drafter,
  signal: AbortSignal,
): Promise<Planning | Planned> {
  const transaction = await admit(dependencies, submitted, drafter);
  signal.throwIfAborted();
  if (drafter.errors.length > 0)
    return refuse(dependencies, transaction, drafter.steps, { errors: drafter.errors, warnings: [] });
  if (!order.dryRun) return planToApply(dependencies, transaction, drafter, signal);
  const layout = new Layout(dependencies.config().saga.batch);
  await conclude(
    dependencies,
    transaction,
    await dryRun(transaction.id, drafter, new Survey(dependencies, signal), layout),
  );
  return FINISH;
}

export async function plan(dependencies: Dependencies, key: string, since: number): Promise<Planning | Planned> {
  const { store, config } = dependencies;
  const transaction = await findUnfinished(dependencies, key);
  const [stored, order] = await Promise.all([store.transactions.plan(key), store.transactions.order(key)]);
  if (!transaction || !order) return FINISH;
  if (stored) return resume(dependencies, transaction, stored);
  const defaultDeadline =
    (transaction.state.passed === undefined ? transaction.createdAt : since) + config().saga.timeout * 1000;
  let steps: Plan["steps"] = [];
  try {
    const drafter = await drafterFor(dependencies, order, transaction.state.caller);
    steps = drafter.steps;
    return await untilStopped(dependencies, transaction, defaultDeadline, (signal) =>
      planOrder(dependencies, transaction, order, drafter, signal),
    );
  } catch (error) {
    return refuse(dependencies, transaction, steps, { errors: [failureOf(error, "")], warnings: [] });
  }
}
