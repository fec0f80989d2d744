// `naim run`.
import type { Command } from "commander";
import type { Client } from "../../lib/client/client.js";
import { readDataFile } from "../../lib/config/read-file.js";
import { isExposed } from "../../lib/config/user-error.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import { onlyReads, readRequest } from "../../lib/ir/request/request.js";
import { withClient } from "../connect.js";
import { reportLines } from "../render/report.js";
import { canAsk } from "../terminal/ask.js";
import { write } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import { agree, withDeviations } from "./agree.js";
import { conclude, follow } from "./follow.js";

export interface RunOptions {
  readonly dryRun?: boolean;
  readonly wire?: boolean;
  readonly yes?: boolean;
}

/** A request whose id is taken writes nothing: it gets the first result, or a refusal. */
async function isTaken(client: Client, id: string | undefined): Promise<boolean> {
  if (id === undefined) return false;
  try {
    return (await client.report(id)).status !== "rejected";
  } catch (error) {
    if (isExposed(error)) return false;
    throw error;
  }
}

async function showFirst(look: () => Promise<Preview>, { wire, yes }: RunOptions): Promise<Preview | undefined> {
  if (!yes && canAsk()) return agree("Apply this?", "previewed", look, !wire);
  if (!wire) return undefined;
  const preview = await live("Looking", look);
  if (preview.status === "previewed") write(process.stderr, reportLines(preview));
  return preview;
}

export function run(file: string, options: RunOptions, command: Command): Promise<void> {
  return withClient(command, async (client, json, config) => {
    const operationIr = readDataFile(file);
    const request = readRequest(operationIr, config());
    const look = (): Promise<Preview> => client.dryRun(operationIr, { wire: options.wire });
    if (options.dryRun || request.mode === "dry-run") return conclude(json, await live("Looking", look));
    if (request.mode !== "apply" || request.errors.length > 0) return conclude(json, await client.execute(operationIr));

    const writes = !onlyReads(request) && !(await isTaken(client, request.id));
    const shown = writes ? await showFirst(look, options) : undefined;
    if (shown && shown.status !== "previewed") return conclude(json, shown);
    // Until the engine is up, Ctrl-C must still mean that nothing is submitted.
    await client.warmUp();
    conclude(json, withDeviations(await follow((wait) => client.execute(operationIr, wait)), shown));
  });
}
