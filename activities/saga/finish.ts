// The last step: the report is made from the journal and stored, and the leases go.
import type { Ending } from "../../lib/ir/messages.js";
import { buildReport, type Records } from "../../lib/ir/report/build.js";
import { plain, reportCaption } from "../../lib/ir/report/caption.js";
import { isFinished, type Report, type Status } from "../../lib/ir/report/report.js";
import { searchable } from "../../lib/ir/search-attributes.js";
import { resolutionOf, type Transaction } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import { conclude } from "./conclude.js";
import { findUnfinished } from "./stop.js";

/** The plan and the journal, for a caller that has just stored them. */
type Known = Pick<Records, "plan" | "entries">;

export async function storeReport(
  dependencies: Dependencies,
  transaction: Transaction,
  { from, known }: { from?: readonly Status[]; known?: Known } = {},
): Promise<Report> {
  const { store, config } = dependencies;
  const { key } = transaction;
  const { plan, entries } = known ?? {
    plan: await store.transactions.plan(key),
    entries: await store.units.entries(key),
  };
  const report = buildReport({ transaction, plan, entries, open: store.models.opener(config()) }, true);
  await conclude(dependencies, transaction, report, { from });
  return report;
}

function endingOf({ isSearchable }: Dependencies, { state }: Transaction, report: Report): Ending {
  const results = Object.values(report.details).flatMap((step) => step.results);
  const devices = new Set([...report.errors, ...results].flatMap((each) => each.devices ?? []));
  return {
    status: report.status,
    summary: plain(report.summary),
    caption: reportCaption(report),
    search: isSearchable() ? searchable(state.caller.name, [...devices]) : undefined,
  };
}

export async function finish(dependencies: Dependencies, key: string, known?: Known): Promise<Ending> {
  const { store } = dependencies;
  const transaction = await findUnfinished(dependencies, key);
  if (transaction) {
    if (resolutionOf(transaction) === "accept") await store.units.acceptDoubt(key);
    return endingOf(dependencies, transaction, await storeReport(dependencies, transaction, { known }));
  }
  const [earlier, report] = await Promise.all([store.transactions.find("key", key), store.transactions.report(key)]);
  return earlier && report && isFinished(earlier) ? endingOf(dependencies, earlier, report) : { status: "rejected" };
}
