// `naim history`.
import type { Command } from "commander";
import type { PastChange } from "../../lib/client/history.js";
import { withClient } from "../connect.js";
import { diffLines } from "../render/diff.js";
import { statusWord } from "../render/report.js";
import { shortTime } from "../render/time.js";
import { indent, type Line, paint, printLines } from "../terminal/lines.js";

function changeLines({ transaction_id, created_at, status, undone, delta, sent }: PastChange): Line[] {
  return [
    [`${shortTime(created_at)} `, paint("bold", transaction_id), " ", statusWord(status), undone ? " (undone)" : ""],
    ...indent(sent ? [sent] : diffLines(delta)),
  ];
}

export function history(
  device: string,
  path: string | undefined,
  { limit }: { limit: number },
  command: Command,
): Promise<void> {
  return withClient(command, async (client, json) => {
    const changes = await client.history({ device, path, limit });
    printLines(json, changes, () =>
      changes.length > 0 ? changes.flatMap(changeLines) : ["naim has changed nothing there."],
    );
  });
}
