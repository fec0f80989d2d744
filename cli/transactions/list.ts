// `naim list` and `naim show`.
import type { Command } from "commander";
import { UsageError } from "../../lib/config/user-error.js";
import { STATUSES, type Status } from "../../lib/ir/report/report.js";
import { withClient } from "../connect.js";
import { statusWord } from "../render/report.js";
import { shortTime } from "../render/time.js";
import { printLines, table } from "../terminal/lines.js";
import { conclude, follow } from "./follow.js";

export function list({ limit, status }: { limit: number; status?: Status }, command: Command): Promise<void> {
  if (status && !STATUSES.includes(status)) throw new UsageError(`--status must be one of ${STATUSES.join(", ")}.`);
  return withClient(command, async (client, json) => {
    const listings = await client.recent(limit, status);
    const rows = listings.map((each) => [
      each.transaction_id,
      shortTime(each.created_at),
      statusWord(each.status),
      each.summary,
    ]);
    printLines(json, listings, () =>
      rows.length > 0 ? table(["ID", "STARTED", "STATUS", "SUMMARY"], rows) : ["No transactions."],
    );
  });
}

export function show(id: string, options: { wait?: boolean }, command: Command): Promise<void> {
  return withClient(command, async (client, json) => {
    if (options.wait) conclude(json, await follow((wait) => client.report(id, wait)));
    else conclude(json, await client.report(id), STATUSES);
  });
}
