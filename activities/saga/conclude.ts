// Storing a final report, together with its audit entry and any notice.
import { ownerOf } from "../../lib/ir/access/rights.js";
import type { AuditKind } from "../../lib/ir/audit-event.js";
import type { Report, Status } from "../../lib/ir/report/report.js";
import { resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import { log } from "../../lib/telemetry/log.js";
import { metrics } from "../../lib/telemetry/metrics.js";
import type { Dependencies } from "../dependencies.js";

/** A read's data stays in the trail for good, so only up to this size. */
const MOST_READ_CHARACTERS = 100_000;

export function audit(
  { store }: Dependencies,
  { id, state }: Transaction,
  kind: AuditKind,
  details: unknown,
): Promise<void> {
  return store.audit.append({ kind, transaction_id: id, principal: ownerOf(state.caller), details });
}

/** Leaves a notice for the webhook, which a worker sends until it arrives. */
export async function announce(
  { store, config }: Dependencies,
  { key, id }: Transaction,
  status: Status,
  summary: string,
): Promise<void> {
  const { webhook_url, webhook_url_env } = config().approval;
  if (webhook_url ?? webhook_url_env)
    await store.notices.set(`${Date.now()}-${key}`, { transaction_id: id, status, summary, at: Date.now() });
}

export async function conclude(
  dependencies: Dependencies,
  transaction: Transaction,
  report: Report,
  options: { reusable?: boolean; from?: readonly Status[] } = {},
): Promise<void> {
  const { status, summary, errors } = report;
  const isBulky = !transaction.state.writes && JSON.stringify(report).length > MOST_READ_CHARACTERS;
  await Promise.all([
    audit(dependencies, transaction, "report", isBulky ? { status, summary, errors } : report),
    status === "needs_attention" && transaction.status === "running" && !resolutionOf(transaction)
      ? announce(dependencies, transaction, status, summary)
      : undefined,
    dependencies.store.transactions.finish(transaction.key, report, options),
  ]);
  const seconds = (Date.now() - transaction.createdAt) / 1000;
  metrics.transactions.inc({ outcome: status });
  metrics.transactionTime.observe({ outcome: status }, seconds);
  log.info({ workflow: transaction.key, outcome: status, seconds }, "Transaction finished");
}
