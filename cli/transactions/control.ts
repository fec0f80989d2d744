// `naim approve`, `reject`, `cancel`, `undo` and `resolve`. Each shows the transaction and asks first.
import type { Command } from "commander";
import type { Client } from "../../lib/client/client.js";
import type { Wait } from "../../lib/client/reports.js";
import { UserError } from "../../lib/config/user-error.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import { isFinished, STATUSES, type Status, UNFINISHED } from "../../lib/ir/report/report.js";
import type { Resolution } from "../../lib/ir/transaction.js";
import { withClient } from "../connect.js";
import { reportLines } from "../render/report.js";
import { write } from "../terminal/lines.js";
import { agree, requireSomeoneToAsk, requireYes, withDeviations } from "./agree.js";
import { conclude, follow } from "./follow.js";

type Options = { readonly yes?: boolean } & Partial<Record<Resolution, boolean>>;

interface Control {
  /** The statuses in which it can be done. */
  readonly from: readonly Status[];
  readonly question: string;
  readonly act: (client: Client, wait: Wait) => Promise<Preview>;
  readonly done: readonly Status[];
}

const RESOLUTIONS: Record<Resolution, string> = {
  recheck: "Read the devices again, and write nothing?",
  retry: "Try the undo again?",
  accept: "Accept what is left, and open the devices to other changes?",
};

async function askAbout(report: Preview, question: string): Promise<void> {
  write(process.stderr, reportLines(report));
  await requireYes(question);
}

function wrongStatus({ transaction_id: id, status }: Preview, command: Command): UserError {
  return new UserError(`The status of ${id} is ${status}, so there is nothing to ${command.name()}.`);
}

function control(
  id: string,
  { yes }: Options,
  command: Command,
  { from, question, act, done }: Control,
): Promise<void> {
  if (!yes) requireSomeoneToAsk(command.name());
  return withClient(command, async (client, json) => {
    const report = await client.report(id);
    if (!from.includes(report.status)) throw wrongStatus(report, command);
    if (!yes) await askAbout(report, question);
    conclude(json, await follow((wait) => act(client, wait)), done);
  });
}

export function approve(id: string, { yes }: Options, command: Command): Promise<void> {
  if (!yes) requireSomeoneToAsk("approve");
  return withClient(command, async (client, json) => {
    const shown = yes ? undefined : await agree("Approve this?", "awaiting_approval", () => client.report(id), false);
    if (shown && shown.status !== "awaiting_approval") throw wrongStatus(shown, command);
    conclude(json, withDeviations(await follow((wait) => client.approve(id, wait)), shown));
  });
}

export function reject(id: string, options: Options, command: Command): Promise<void> {
  return control(id, options, command, {
    from: ["awaiting_approval"],
    question: "Reject this?",
    act: (client, wait) => client.reject(id, wait),
    done: ["rejected", "cancelled", "partial_failure"],
  });
}

export function cancel(id: string, options: Options, command: Command): Promise<void> {
  return control(id, options, command, {
    from: UNFINISHED,
    question: "Stop this, and undo what it has done?",
    act: (client, wait) => client.cancel(id, wait),
    done: ["cancelled"],
  });
}

export function undo(id: string, { yes }: Options, command: Command): Promise<void> {
  if (!yes) requireSomeoneToAsk("undo");
  return withClient(command, async (client, json) => {
    const report = await client.report(id);
    let shown: Preview | undefined;
    if (!yes && isFinished(report)) shown = await agree("Apply this undo?", "previewed", () => client.previewUndo(id));
    else if (!yes) await askAbout(report, "Stop this, and undo what it has done?");
    if (shown && shown.status !== "previewed") return conclude(json, shown);
    if (report.status === "success") await client.warmUp();
    const result = withDeviations(await follow((wait) => client.undo(id, wait)), shown);
    // An inverse that was itself cancelled has taken nothing back.
    conclude(json, result, result.transaction_id === id ? ["cancelled"] : ["success"]);
  });
}

export function resolve(id: string, options: Options, command: Command): Promise<void> {
  const resolution = options.accept ? "accept" : options.retry ? "retry" : "recheck";
  const settled = STATUSES.filter((status) => isFinished({ status }));
  return control(id, options, command, {
    from: ["needs_attention"],
    question: RESOLUTIONS[resolution],
    act: (client, wait) => client.resolve(id, resolution, wait),
    done: settled.filter((status) => status !== "needs_attention" || resolution === "accept"),
  });
}
