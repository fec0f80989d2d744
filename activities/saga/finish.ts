// The last step: the report is made from the journal and stored, and the leases go.
import { buildReport } from "../../lib/ir/report/build.js";
import type { Status } from "../../lib/ir/report/report.js";
import { resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { findUnfinished } from "./stop.js";

export async function storeReport(
  { store, config }: Dependencies,
  transaction: Transaction,
  from?: readonly Status[],
): Promise<Status> {
  const { key } = transaction;
  const [plan, entries] = await Promise.all([store.transactions.plan(key), store.units.entries(key)]);
  const report = buildReport({ transaction, plan, entries, open: store.models.opener(config()) }, true);
  await store.transactions.finish(key, report, { from });
  return report.status;
}

export async function finish(dependencies: Dependencies, key: string): Promise<Status> {
  const { store } = dependencies;
  const transaction = await findUnfinished(dependencies, key);
  if (!transaction) return (await store.transactions.find("key", key))?.status ?? "rejected";
  if (resolutionOf(transaction) === "accept") await store.units.acceptDoubt(key);
  return storeReport(dependencies, transaction);
}
