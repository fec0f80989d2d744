// Waits for a transaction with live progress, and prints how it ended.
import type { Wait } from "../../lib/client/reports.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import type { Status } from "../../lib/ir/report/report.js";
import { markFailed, progress } from "../output.js";
import { reportLines } from "../render/report.js";
import { printLines } from "../terminal/lines.js";
import { live } from "../terminal/live.js";

/** Ctrl-C ends the wait and not the transaction. */
export async function follow(start: (wait: Wait) => Promise<Preview>): Promise<Preview> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  process.once("SIGINT", interrupt);
  const report = await live("Running", (update) =>
    start({ signal: interrupted.signal, onReport: (now) => update(`${now.transaction_id}: ${now.summary}`) }),
  ).finally(() => process.off("SIGINT", interrupt));
  const id = report.transaction_id;
  if (report.status === "running")
    progress(
      `Stopped waiting, but the change goes on. "naim show --wait ${id}" follows it; "naim cancel ${id}" undoes it.`,
    );
  return report;
}

/** The exit status is 0 only for the statuses in `done`. */
export function conclude(json: boolean, report: Preview, done: readonly Status[] = ["success", "previewed"]): void {
  printLines(json, report, reportLines);
  if (!done.includes(report.status)) markFailed();
}
