// Why a transaction must go no further.
import { setMaxListeners } from "node:events";
import { Context } from "@temporalio/activity";
import { type IrError, irError, IrFault } from "../../lib/ir/errors.js";
import { isFinished } from "../../lib/ir/report/report.js";
import type { Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { Superseded } from "../device/failure.js";

const WATCH_MS = 250;

const STOPS = {
  cancelled: "The transaction was cancelled",
  rejected: "An operator rejected the change",
  terminated: "The transaction's workflow was terminated or lost",
} as const;

/** `defaultDeadline` applies if the request has no timeout of its own. */
export function stopReason(transaction: Transaction, defaultDeadline = Infinity): IrError | undefined {
  const { stop, state } = transaction;
  if (stop)
    return irError(
      stop === "rejected" ? "not_approved" : "cancelled",
      "",
      STOPS[stop],
      "a new request, if the change is still wanted",
    );
  if (transaction.frozen)
    return irError("frozen", "", "An operator has frozen all writes", 'the same request after "naim unfreeze"');
  if (Date.now() > (state.notAfter ?? Infinity))
    return irError("timeout", "", "The maintenance window has closed", "a later not_after");
  if (Date.now() > (state.timeoutAt ?? defaultDeadline))
    return irError("timeout", "", "The transaction ran out of time", "a longer context.timeout");
  return undefined;
}

/** Undefined once it has finished, and for any workflow but its own: a late or forged activity has nothing to work on. */
export async function findUnfinished({ store }: Dependencies, key: string): Promise<Transaction | undefined> {
  const isOwn = Context.current().info.workflowExecution?.workflowId === key;
  const transaction = isOwn ? await store.transactions.find("key", key) : undefined;
  return transaction && !isFinished(transaction) ? transaction : undefined;
}

/** Runs `work` with a signal that aborts, with the reason as an IrFault, when the transaction must stop. */
export async function untilStopped<T>(
  dependencies: Dependencies,
  transaction: Transaction,
  defaultDeadline: number,
  work: (signal: AbortSignal, abort: (reason: IrFault) => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const look = (current: Transaction | undefined): void => {
    const reason = current && stopReason(current, defaultDeadline);
    if (!current || reason) controller.abort(reason ? new IrFault(reason) : new Superseded());
  };
  look(transaction);
  // Temporal has given this attempt up, or the worker is leaving.
  const { cancellationSignal } = Context.current();
  const giveUp = (): void => controller.abort(new Superseded());
  if (cancellationSignal.aborted) giveUp();
  cancellationSignal.addEventListener("abort", giveUp);
  // If the store fails, the next journal entry ends the activity.
  const timer = setInterval(() => void findUnfinished(dependencies, transaction.key).then(look, () => {}), WATCH_MS);
  try {
    return await work(controller.signal, (reason) => controller.abort(reason));
  } finally {
    clearInterval(timer);
  }
}
