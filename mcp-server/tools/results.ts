// Tool results: structured content, and a text that is enough on its own, since some hosts show the model only that.
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Validation } from "../../lib/client/requests.js";
import { UserError } from "../../lib/config/user-error.js";
import type { Status } from "../../lib/ir/report/report.js";
import { clip, escapeUnseen } from "../../lib/model/view/text.js";
import { withoutInternals } from "../failures.js";
import { PAGE_CHARACTERS } from "./pages.js";
import type { Book } from "./shelf.js";

const FAILURES: readonly Status[] = ["rejected", "failed", "partial_failure", "needs_attention"];
const LONGEST_SENTENCE = 2000;

/** The members that hold naim's own sentences, and those below which there is only the device's data. */
const SENTENCES = new Set(["summary", "message", "expected", "error", "reason", "warnings", "question"]);
const DATA = new Set(["data", "output", "delta", "values", "before", "after"]);

const ASK = "Stop correcting this request. Ask the user the question above, and wait for the answer.";
const ADVICE: Partial<Record<Status, string>> = {
  running: "Call get_transaction with this transaction_id and wait_seconds. Do not send the request again.",
  awaiting_approval: "Only a person can approve. Tell the user, and check later with get_transaction.",
  needs_attention: "Tell the user what is left, and do not try to repair it.",
};

function tidy(value: unknown, name = ""): unknown {
  if (typeof value === "string") return SENTENCES.has(name) ? withoutInternals(value) : value;
  if (typeof value !== "object" || value === null || DATA.has(name)) return value;
  if (Array.isArray(value)) return value.map((item) => tidy(item, name));
  return Object.fromEntries(Object.entries(value).map(([member, inner]) => [member, tidy(inner, member)]));
}

const tidied = <T extends object>(content: T): T => tidy(content) as T;

/** A device's text can neither leave a code block nor hide in it, as long as it does not start a line. */
export function block(...lines: readonly string[]): string {
  return ["```", ...lines.filter(Boolean).map(escapeUnseen), "```"].join("\n");
}

export function result(structuredContent: Record<string, unknown>, text: string, isError = false): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent, ...(isError && { isError }) };
}

export function errorResult(message: string): CallToolResult {
  const error = clip(message, LONGEST_SENTENCE);
  return result({ error }, block(`error: ${error.replace(/\s*\n\s*/g, " ")}`), true);
}

function compact(content: object): string {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0);
  const members = Object.entries(content).filter(([, value]) => !isEmpty(value));
  return members.length > 0 ? JSON.stringify(Object.fromEntries(members)) : "";
}

const paragraphs = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join("\n");

export function pageResult({ heading, pages, edition }: Book, number: number, question?: string): CallToolResult {
  const page = pages[number - 1];
  if (!page) throw new UserError("There is no such page. Pass the next_cursor of the page before, or no cursor.");
  const { transaction_id, status } = heading;
  const isLast = number === pages.length;
  const { summary, ...body } = tidied({
    summary: clip(heading.summary, LONGEST_SENTENCE),
    details: {},
    errors: [],
    warnings: [],
    ...page.content,
    ...(question && { question }),
    ...(page.continues && { continues: page.continues }),
    ...(!isLast && { next_cursor: `${number + 1}-${edition}` }),
  });
  // The steps of a refused request only repeat its errors.
  const shown = status === "rejected" && body.errors.length > 0 ? { ...body, details: {} } : body;
  const text = paragraphs(
    block(`${status}: ${summary}`, compact({ transaction_id, ...shown })),
    pages.length > 1 && `Page ${number} of ${pages.length}.`,
    !isLast && "If you need the next, call get_transaction with this transaction_id, and next_cursor as cursor.",
    question ? ASK : ADVICE[status],
  );
  return result({ transaction_id, status, summary, ...body }, text, FAILURES.includes(status));
}

/** As many as fit in `room`, and at least one. */
function firstOf<T>(items: readonly T[], room: number): T[] {
  const end = items.findIndex((item, index) => (room -= JSON.stringify(item).length) < 0 && index > 0);
  return items.slice(0, end < 0 ? undefined : end);
}

export function validationResult(whole: Validation, question?: string): CallToolResult {
  const [errors, warnings] = [firstOf(whole.errors, PAGE_CHARACTERS), firstOf(whole.warnings, PAGE_CHARACTERS / 4)];
  const more = whole.errors.length + whole.warnings.length - errors.length - warnings.length;
  if (more > 0) warnings.push(`${more} more errors and warnings are not shown. A dry run returns them all, in pages.`);
  const { valid, ...rest } = tidied({ ...whole, errors, warnings, ...(question && { question }) });
  return result({ valid, ...rest }, paragraphs(block(valid ? "valid" : "not valid", compact(rest)), question && ASK));
}

export function listResult(recent: readonly { readonly summary: string }[]): CallToolResult {
  const transactions = tidied(recent.map((each) => ({ ...each, summary: clip(each.summary, LONGEST_SENTENCE / 4) })));
  const lines = transactions.map((each) => JSON.stringify(each));
  return result({ transactions }, lines.length > 0 ? block(...lines) : "There are no transactions yet.");
}
