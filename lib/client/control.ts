// What a caller or an operator can do to a transaction after submitting it.
import { UserError } from "../config/user-error.js";
import { signApproval } from "../ir/approval/signature.js";
import type { Preview } from "../ir/report/preview.js";
import { isFinished } from "../ir/report/report.js";
import type { Resolution, Transaction } from "../ir/transaction.js";
import { approverKey } from "./approver.js";
import type { Backend } from "./backend.js";
import { awaitReport, findTransaction, type Wait } from "./reports.js";
import { submit } from "./submit.js";

async function stop(
  backend: Backend,
  { key, id }: Transaction,
  wait: Wait,
  reason: "cancelled" | "rejected" = "cancelled",
): Promise<Preview> {
  const isStopping = await (await backend.store()).transactions.stop(key, reason);
  if (isStopping)
    await Promise.all([
      backend.wake(key),
      backend.audit("command", { command: reason === "rejected" ? "reject" : "cancel" }, id),
    ]);
  return awaitReport(backend, { key }, wait);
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
  return awaitReport(backend, await submit(backend, { inverseOf: key, dryRun }, { writes: !dryRun }), wait);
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

async function findWaiting(backend: Backend, id: string): Promise<Transaction> {
  backend.requireOperator();
  const transaction = await findTransaction(backend, id);
  if (transaction.status === "awaiting_approval") return transaction;
  throw new UserError(`${id} is not waiting for approval; its status is ${transaction.status}.`);
}

/** Signs for a transaction that waits for a person. It goes on once enough approvers have. */
export async function approve(backend: Backend, id: string, wait: Wait = {}): Promise<Preview> {
  const transaction = await findWaiting(backend, id);
  const { key, command, state } = transaction;
  const { name, privateKey } = approverKey(backend.config());
  if (state.approvers?.includes(name) && backend.config().approval.two_person)
    throw new UserError(`${name} has approved ${id} already. Another approver must too.`);
  const pass = state.gate?.since ?? 0;
  const earlier = command && "pass" in command && command.pass === pass ? command.signatures : [];
  const signatures = [...earlier, signApproval(transaction, privateKey)];
  await backend.audit("command", { command: "approve", approver: name, signature: signatures.at(-1) }, id);
  if (!(await (await backend.store()).transactions.command(key, { pass, signatures }, "awaiting_approval"))) {
    throw new UserError(`Someone else has just answered for ${id}. Look at it again with "naim show".`);
  }
  await backend.wake(key);
  return awaitReport(backend, { key }, wait);
}

/** For a rollout that has begun, this is a cancel. */
export async function reject(backend: Backend, id: string, wait: Wait = {}): Promise<Preview> {
  const transaction = await findWaiting(backend, id);
  return stop(backend, transaction, wait, transaction.state.gate?.kind === "approval" ? "rejected" : "cancelled");
}

export async function resolve(backend: Backend, id: string, resolution: Resolution, wait: Wait = {}): Promise<Preview> {
  const { key, status } = await findTransaction(backend, id);
  backend.requireOperator();
  const workflows = await backend.workflows();
  if (!(await (await backend.store()).transactions.command(key, { resolve: resolution }, "needs_attention"))) {
    throw new UserError(`${id} does not need attention; its status is ${status}.`);
  }
  await backend.audit("command", { command: "resolve", resolution }, id);
  await workflows.start(key).catch(() => {});
  return awaitReport(backend, { key }, wait);
}
