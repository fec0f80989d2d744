// Tool results: structured content, and a text that is enough on its own, since some hosts show the model only that.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Validation } from "../lib/client/requests.js";
import { UserError } from "../lib/config/user-error.js";
import type { Preview } from "../lib/ir/report/preview.js";
import type { Status } from "../lib/ir/report/report.js";
import { split } from "./pages.js";

const FAILURES: readonly Status[] = ["rejected", "failed", "partial_failure", "needs_attention"];
const MOST_ERRORS = 50;

const isEmpty = (value: unknown): boolean =>
  typeof value === "object" && value !== null && Object.keys(value).length === 0;

export function result(structuredContent: Record<string, unknown>, text: string, isError = false): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent, ...(isError && { isError }) };
}

function compact(content: object): string {
  const members = Object.entries(content).filter(([, value]) => !isEmpty(value));
  return members.length > 0 ? `\n${JSON.stringify(Object.fromEntries(members))}` : "";
}

/** An agent fixes a kind of mistake from its first instances. */
function firstErrors<T extends Pick<Validation, "errors" | "warnings">>(outcome: T): T {
  const { errors, warnings } = outcome;
  if (errors.length <= MOST_ERRORS) return outcome;
  return {
    ...outcome,
    errors: errors.slice(0, MOST_ERRORS),
    warnings: [...warnings, `${errors.length - MOST_ERRORS} more errors are not shown.`],
  };
}

/** `cursor` is a page's number. */
export function reportResult(whole: Preview, cursor = "1"): CallToolResult {
  const { transaction_id, status, summary, errors, warnings, ...body } = firstErrors(whole);
  const pages = split({ errors, warnings, ...body }) as object[];
  const page = pages[Number(cursor) - 1];
  if (!page)
    throw new UserError(
      `There is no page ${JSON.stringify(cursor)}. Pass the next_cursor of the page before, or no cursor.`,
    );
  // The errors of a refused request come first, and the rest of it is of no use.
  const isLast = Number(cursor) === pages.length || status === "rejected";
  const content = {
    details: {},
    errors: [],
    warnings: [],
    ...page,
    ...(!isLast && { next_cursor: String(Number(cursor) + 1) }),
  };
  const next = !isLast
    ? `\nPage ${cursor} of ${pages.length}. For the next, call get_transaction with this transaction_id and next_cursor as cursor.`
    : status === "running"
      ? "\nCall get_transaction with this transaction_id to wait for the result. Do not send the request again."
      : "";
  return result(
    { transaction_id, status, summary, ...content },
    `${status} (${transaction_id}): ${summary}${compact(content)}${next}`,
    FAILURES.includes(status),
  );
}

export function validationResult(whole: Validation): CallToolResult {
  const { valid, ...rest } = firstErrors(whole);
  return result({ valid, ...rest }, `${valid ? "Valid." : "Not valid."}${compact(rest)}`);
}
