// A transaction's report, now or once it has finished.
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../config/user-error.js";
import { ownerOf } from "../ir/access/rights.js";
import { buildReport } from "../ir/report/build.js";
import type { Preview } from "../ir/report/preview.js";
import { isFinished } from "../ir/report/report.js";
import { describeWait } from "../ir/report/summary.js";
import type { Transaction } from "../ir/transaction.js";
import type { Backend } from "./backend.js";

/** The store is polled, so that the wait outlives Temporal. Each look comes after a share of the time waited so far. */
const POLL = { shortestMs: 2, share: 1 / 30, longestMs: 200 };
const TEND_MS = 1000;

export interface Wait {
  /** Until the transaction has finished or needs a person, if absent. */
  readonly seconds?: number;
  /** Ends the wait, not the transaction. */
  readonly signal?: AbortSignal;
  /** Called about once a second. */
  readonly onReport?: (report: Preview) => void;
}

export interface Awaitable {
  readonly key: string;
  /** Until this aborts, the store is unlikely to have news. */
  readonly news?: AbortSignal;
}

export async function findTransaction(backend: Backend, id: string): Promise<Transaction> {
  const transaction = await (await backend.store()).transactions.find("id", id);
  if (transaction && backend.rights().maySee(ownerOf(transaction.state.caller))) return transaction;
  throw new UserError(`There is no transaction ${JSON.stringify(id)}. Check the id against the list of recent ones.`);
}

async function reportOf(backend: Backend, transaction: Transaction): Promise<Preview> {
  const { transactions, units, models } = await backend.store();
  const { key } = transaction;
  const stored = isFinished(transaction) ? await transactions.report(key) : undefined;
  if (stored) return stored;
  const proposal =
    transaction.state.gate && transaction.state.digest && !(await transactions.plan(key))
      ? await transactions.report(key)
      : undefined;
  if (proposal) return { ...proposal, status: transaction.status, summary: describeWait(transaction) };
  const [plan, entries] = await Promise.all([transactions.plan(key), units.entries(key)]);
  return buildReport({ transaction, plan, entries, open: models.opener(backend.config()) }, false);
}

/** Temporal's UI shows everyone's transactions, so only those who may see them all are told where it is. */
async function linkTo(backend: Backend, key: string): Promise<Pick<Preview, "workflow_url">> {
  const page = backend.rights().has("all_transactions") ? await backend.workflowsPage() : undefined;
  return page ? { workflow_url: `${page}/${encodeURIComponent(key)}` } : {};
}

export async function awaitReport(
  backend: Backend,
  { key, news }: Awaitable,
  { seconds = Infinity, signal, onReport }: Wait = {},
): Promise<Preview> {
  const { transactions } = await backend.store();
  const started = Date.now();
  const current = async (): Promise<Preview> => {
    const transaction = await transactions.find("key", key);
    if (!transaction) throw new UserError("The transaction is no longer in the store.");
    return reportOf(backend, transaction);
  };
  const isOver = (): boolean => Date.now() - started >= seconds * 1000 || signal?.aborted === true;
  for (let tendAt = started + TEND_MS; !isOver() && (await transactions.isRunning(key));) {
    if (Date.now() >= tendAt) {
      // Brings the engine back if it has died.
      await backend.engine();
      onReport?.(await current());
      tendAt = Date.now() + TEND_MS;
    }
    const waited = Date.now() - started;
    const early = news?.aborted === false ? news : undefined;
    const ms = early ? seconds * 1000 - waited : waited * POLL.share;
    await sleep(Math.min(Math.max(POLL.shortestMs, ms), POLL.longestMs), undefined, { signal: early }).catch(() => {});
  }
  return { ...(await current()), ...(await linkTo(backend, key)) };
}

export async function getReport(backend: Backend, id: string, wait: Wait): Promise<Preview> {
  const transaction = await findTransaction(backend, id);
  if (!isFinished(transaction)) await backend.engine();
  return awaitReport(backend, transaction, wait);
}
