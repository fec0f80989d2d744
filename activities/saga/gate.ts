// Waiting for a window, a pause or a person. No lease is held meanwhile.
import { UNTOUCHED } from "../../lib/ir/journal.js";
import type { Gate, GateState } from "../../lib/ir/messages.js";
import { invokes } from "../../lib/ir/plan/unit.js";
import type { SagaState, Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { claimRuns } from "./batch.js";
import { findUnfinished, stopReason } from "./stop.js";

const needsPerson = ({ kind }: Gate): boolean => kind === "promotion" || kind === "hold";

/** Only a timed pause counts against the timeout. */
function stateAfter({ state }: Transaction, gate: Gate): SagaState {
  const isCounted = gate.kind === "pause" || state.timeoutAt === undefined;
  return {
    ...state,
    gate: undefined,
    timeoutAt: isCounted ? state.timeoutAt : (state.timeoutAt ?? 0) + Date.now() - gate.since,
  };
}

/** A held stage starts again from its plan. A compensating rpc that has been sent is not sent again. */
async function resetStage(dependencies: Dependencies, key: string, stage: number): Promise<void> {
  const runs = await claimRuns(dependencies, key, { stage });
  const again = runs.filter(({ unit }) => unit.role !== "compensation" || !invokes(unit.remedy));
  await Promise.all(
    again.map((run) => dependencies.store.units.record(key, run.unit.id, run.attempt.fence, UNTOUCHED)),
  );
}

export async function lookAtGate(dependencies: Dependencies, key: string, gate: Gate): Promise<GateState> {
  const { transactions, leases } = dependencies.store;
  const transaction = await findUnfinished(dependencies, key);
  if (!transaction) return { state: "stopped" };
  if (transaction.state.passed === gate.since) return { state: "open" };
  const state = stateAfter(transaction, gate);
  const reason = stopReason({ ...transaction, state });
  if (reason) {
    await transactions.setState(key, { ...state, errors: [reason] });
    return { state: "stopped" };
  }
  const { command } = transaction;
  if (
    needsPerson(gate) ? command && "pass" in command && command.pass === gate.since : Date.now() >= (gate.until ?? 0)
  ) {
    if (gate.kind === "hold") await resetStage(dependencies, key, gate.stage);
    await transactions.setState(key, { ...state, passed: gate.since });
    return { state: "open" };
  }
  if (transaction.state.gate?.since !== gate.since) {
    await leases.release(key);
    await transactions.setState(
      key,
      { ...transaction.state, gate },
      needsPerson(gate) ? "awaiting_approval" : "running",
    );
  }
  const lookAt = Math.min(
    gate.until ?? Infinity,
    state.notAfter ?? Infinity,
    (gate.kind === "pause" && state.timeoutAt) || Infinity,
  );
  return { state: "shut", ...(lookAt < Infinity && { lookAt }) };
}
