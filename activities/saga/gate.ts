// Waiting for a window, a pause or a person. No lease is held meanwhile.
import { approvalsOf } from "../../lib/ir/approval/signature.js";
import { type IrError, irError } from "../../lib/ir/errors.js";
import { UNTOUCHED } from "../../lib/ir/journal.js";
import type { Gate, GateState } from "../../lib/ir/messages.js";
import { nextPromotion } from "../../lib/ir/plan/stages.js";
import { invokes } from "../../lib/ir/plan/unit.js";
import { describeWait } from "../../lib/ir/report/summary.js";
import type { SagaState, Transaction } from "../../lib/ir/transaction.js";
import { approversOf } from "../../lib/store/approvers.js";
import type { Dependencies } from "../dependencies.js";
import { claimRuns } from "./batch.js";
import { announce, audit } from "./conclude.js";
import { findUnfinished, stopReason } from "./stop.js";

/** In case the signal that ends a freeze is lost. */
const FROZEN_LOOK_MS = 15 * 60_000;

const needsPerson = ({ kind }: Gate): boolean => kind !== "window" && kind !== "pause";

/** Only a timed pause counts against the timeout. */
function stateAfter({ state }: Transaction, gate: Gate): SagaState {
  const waited = gate.kind === "pause" ? 0 : Date.now() - gate.since;
  return { ...state, gate: undefined, approvers: undefined, timeoutAt: state.timeoutAt && state.timeoutAt + waited };
}

function expiry({ kind, until = Infinity }: Gate): IrError | undefined {
  if (kind !== "approval" || Date.now() <= until) return undefined;
  return irError(
    "not_approved",
    "",
    "Nobody approved the change in time",
    "the same request again, when an approver is there",
  );
}

/** A held stage starts again from its plan. A compensating rpc that has been sent is not sent again. */
async function resetStage(dependencies: Dependencies, key: string, stage: number): Promise<void> {
  const runs = await claimRuns(dependencies, key, { stage });
  const again = runs.filter(({ unit }) => unit.role !== "compensation" || !invokes(unit.remedy));
  await Promise.all(
    again.map((run) => dependencies.store.units.record(key, run.unit.id, run.attempt.fence, UNTOUCHED)),
  );
}

async function open(
  dependencies: Dependencies,
  transaction: Transaction,
  gate: Gate,
  approvers: readonly string[],
): Promise<void> {
  const { transactions } = dependencies.store;
  const { key } = transaction;
  const state = { ...stateAfter(transaction, gate), passed: gate.since };
  if (gate.kind === "hold") await resetStage(dependencies, key, gate.stage);
  const plan = gate.kind === "promotion" && gate.stage === state.promotion ? await transactions.plan(key) : undefined;
  const granted =
    gate.kind === "approval"
      ? { approved: state.digest }
      : plan && { promotion: nextPromotion(plan.outline, gate.stage + 1) };
  await Promise.all([
    needsPerson(gate) &&
      audit(dependencies, transaction, "approval", {
        for: gate.kind,
        stage: gate.stage + 1,
        approvers,
        digest: state.digest,
      }),
    transactions.setState(key, { ...state, ...granted }),
  ]);
}

async function wait(
  dependencies: Dependencies,
  transaction: Transaction,
  gate: Gate,
  approvers: readonly string[],
): Promise<void> {
  const { transactions } = dependencies.store;
  const waiting = { ...transaction, state: { ...transaction.state, gate, approvers } };
  const isNew = transaction.state.gate?.since !== gate.since;
  const summary = describeWait(waiting);
  await Promise.all([
    transactions.setState(transaction.key, waiting.state, needsPerson(gate) ? "awaiting_approval" : "running"),
    isNew && audit(dependencies, transaction, "waiting", { summary }),
    isNew && needsPerson(gate) && announce(dependencies, transaction, "awaiting_approval", summary),
  ]);
}

export async function lookAtGate(dependencies: Dependencies, key: string, gate: Gate): Promise<GateState> {
  const config = dependencies.config();
  const transaction = await findUnfinished(dependencies, key);
  if (!transaction) return { state: "stopped" };
  if (transaction.state.passed === gate.since) return { state: "open" };
  const state = stateAfter(transaction, gate);
  // A freeze keeps a waiting transaction waiting: undoing its earlier stages would be a write too.
  const reason = stopReason({ ...transaction, state, frozen: false }) ?? expiry(gate);
  if (reason) {
    await dependencies.store.transactions.setState(key, { ...state, errors: [reason] });
    return { state: "stopped" };
  }
  const approvers = needsPerson(gate)
    ? approvalsOf({ ...transaction, state: { ...state, gate } }, approversOf(config))
    : [];
  const isDue = needsPerson(gate)
    ? approvers.length >= (config.approval.two_person ? 2 : 1)
    : Date.now() >= (gate.until ?? 0);
  if (isDue && !transaction.frozen) {
    await open(dependencies, transaction, gate, approvers);
    return { state: "open" };
  }
  await wait(dependencies, transaction, gate, approvers);
  const ends = isDue ? Date.now() + FROZEN_LOOK_MS : gate.until;
  const lookAt = Math.min(
    ends ?? Infinity,
    state.notAfter ?? Infinity,
    (gate.kind === "pause" && state.timeoutAt) || Infinity,
  );
  return { state: "shut", ...(lookAt < Infinity && { lookAt }) };
}
