// The last step: the report is made from the journal and stored, and the leases go.
import { buildReport } from "../../lib/ir/report/build.js";
import { isFinished, type Status } from "../../lib/ir/report/report.js";
import { resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { conclude } from "./conclude.js";
import { findUnfinished } from "./stop.js";

export async function storeReport(
  dependencies: Dependencies,
  transaction: Transaction,
  from?: readonly Status[],
): Promise<Status> {
  const { store, config } = dependencies;
  const { key } = transaction;
  const [plan, entries] = await Promise.all([store.transactions.plan(key), store.units.entries(key)]);
  const report = buildReport({ transaction, plan, entries, open: store.models.opener(config()) }, true);
  await conclude(dependencies, transaction, report, { from });
  return report.status;
}

export async function finish(dependencies: Dependencies, key: string): Promise<Status> {
  const { store } = dependencies;
  const transaction = await findUnfinished(dependencies, key);
  const earlier = transaction ? undefined : await store.transactions.find("key", key);
  if (!transaction) return earlier && isFinished(earlier) ? earlier.status : "rejected";
  if (resolutionOf(transaction) === "accept") await store.units.acceptDoubt(key);
  return storeReport(dependencies, transaction);
}
