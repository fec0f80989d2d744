// What a caller or an operator can do to a transaction after submitting it.
import { UserError } from "../config/user-error.js";
import type { Preview } from "../ir/report/preview.js";
import { isFinished } from "../ir/report/report.js";
import type { Resolution, Transaction } from "../ir/transaction.js";
import type { Backend } from "./backend.js";
import { awaitReport, findTransaction, type Wait } from "./reports.js";
import { submit } from "./submit.js";

/** The store has the news already. If the signal is lost, a worker repeats it. */
async function wake(backend: Backend, key: string): Promise<void> {
  await (await backend.workflows()).wake(key).catch(() => {});
}

async function stop(backend: Backend, { key }: Transaction, wait: Wait): Promise<Preview> {
  if (await (await backend.store()).transactions.stop(key, "cancelled")) await wake(backend, key);
  return awaitReport(backend, key, wait);
}

/** Stops a transaction and undoes what it has done. One that finishes first is reported as it finished. */
export async function cancel(backend: Backend, id: string, wait: Wait = {}): Promise<Preview> {
  const transaction = await findTransaction(backend, id);
  if (isFinished(transaction))
    throw new UserError(`${id} has finished already, as ${transaction.status}. "naim undo" takes a finished one back.`);
  return stop(backend, transaction, wait);
}

async function invert(backend: Backend, id: string, dryRun: boolean, wait: Wait): Promise<Preview> {
  const { key, status } = await findTransaction(backend, id);
  if (status !== "success") {
    const next =
      status === "needs_attention" ? `An operator should run "naim resolve ${id}".` : "There is nothing to take back.";
    throw new UserError(`The status of ${id} is ${status}. ${next}`);
  }
  return awaitReport(backend, await submit(backend, { inverseOf: key, dryRun }, { passing: dryRun }), wait);
}

/** Stops a running transaction, or starts the inverse of a finished one. */
export async function undo(backend: Backend, id: string, wait: Wait = {}): Promise<Preview> {
  const transaction = await findTransaction(backend, id);
  const stopped = isFinished(transaction) ? undefined : await stop(backend, transaction, wait);
  return stopped && stopped.status !== "success" ? stopped : invert(backend, id, false, wait);
}

export function previewUndo(backend: Backend, id: string): Promise<Preview> {
  return invert(backend, id, true, {});
}

/** Lets a transaction that waits for a person go on. */
export async function approve(backend: Backend, id: string, wait: Wait = {}): Promise<Preview> {
  const { key, state, status } = await findTransaction(backend, id);
  const { transactions } = await backend.store();
  if (!state.gate || !(await transactions.command(key, { pass: state.gate.since }, "awaiting_approval"))) {
    throw new UserError(`${id} is not waiting for approval; its status is ${status}.`);
  }
  await wake(backend, key);
  return awaitReport(backend, key, wait);
}

export async function resolve(backend: Backend, id: string, resolution: Resolution, wait: Wait = {}): Promise<Preview> {
  const { key, status } = await findTransaction(backend, id);
  const workflows = await backend.workflows();
  if (!(await (await backend.store()).transactions.command(key, { resolve: resolution }, "needs_attention"))) {
    throw new UserError(`${id} does not need attention; its status is ${status}.`);
  }
  await workflows.start(key).catch(() => {});
  return awaitReport(backend, key, wait);
}
