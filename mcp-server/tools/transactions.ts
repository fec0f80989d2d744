// The five tools that take a request or a transaction.
import type { CallToolResult } from "@modelcontextprotocol/server";
import { UserError } from "../../lib/config/user-error.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import type { Arguments } from "./arguments.js";
import { listResult, pageResult, validationResult } from "./results.js";
import type { Call } from "./tools.js";

/** Below the 60 s after which many hosts give up on a call. */
const DEFAULT_WAIT_SECONDS = 30;
const RECENT = 20;

function firstPage({ service, client }: Call, report: Preview, question?: string): CallToolResult {
  return pageResult(service.shelf.put(client.caller, report), 1, question);
}

function outcome(call: Call, operationIr: unknown, report: Preview): CallToolResult {
  const refusals = report.status === "rejected" ? report.errors : [];
  return firstPage(call, report, call.service.corrections.note(call.client.caller, operationIr, refusals));
}

export async function execute(call: Call, args: Arguments): Promise<CallToolResult> {
  const { operation_ir, wait_seconds: seconds = DEFAULT_WAIT_SECONDS } = args;
  return outcome(call, operation_ir, await call.client.execute(operation_ir, { ...call.wait, seconds }));
}

export async function dryRun(call: Call, { operation_ir }: Arguments): Promise<CallToolResult> {
  const report = await call.client.dryRun(operation_ir, { ...call.wait, seconds: DEFAULT_WAIT_SECONDS });
  return outcome(call, operation_ir, report);
}

export async function validate({ service, client }: Call, args: Arguments): Promise<CallToolResult> {
  const validation = await client.validate(args.operation_ir, args.check_preconditions);
  return validationResult(validation, service.corrections.note(client.caller, args.operation_ir, validation.errors));
}

export async function undo(call: Call, { transaction_id = "" }: Arguments): Promise<CallToolResult> {
  return firstPage(call, await call.client.undo(transaction_id, { ...call.wait, seconds: DEFAULT_WAIT_SECONDS }));
}

async function furtherPage({ service: { shelf }, client }: Call, id: string, cursor: string): Promise<CallToolResult> {
  const [, page, edition = ""] = /^(\d+)-(\w+)$/.exec(cursor) ?? [];
  if (!page) throw new UserError("That is not a cursor. Pass the next_cursor of the page before, or no cursor.");
  const book = shelf.get(client.caller, id, edition) ?? shelf.put(client.caller, await client.report(id));
  if (book.edition !== edition)
    throw new UserError("The report has changed since that page. Call get_transaction again with no cursor.");
  return pageResult(book, Number(page));
}

export async function getTransaction(call: Call, args: Arguments): Promise<CallToolResult> {
  const { transaction_id: id, wait_seconds: seconds = 0, cursor } = args;
  if (id === undefined) {
    if (cursor) throw new UserError("A cursor needs the transaction_id of its report.");
    return listResult(await call.client.recent(RECENT));
  }
  if (cursor) return furtherPage(call, id, cursor);
  return firstPage(call, await call.client.report(id, { ...call.wait, seconds }));
}
