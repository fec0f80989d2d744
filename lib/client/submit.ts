// Stores a request and starts its workflow.
import { randomBytes } from "node:crypto";
import { listNames } from "../ir/errors.js";
import { code } from "../ir/report/caption.js";
import { devicesOf, intentsOf, type Request } from "../ir/request/request.js";
import { searchable } from "../ir/search-attributes.js";
import type { Order } from "../ir/transaction.js";
import type { Backend } from "./backend.js";
import type { Awaitable } from "./reports.js";
import type { Label } from "./workflows.js";

/** How long the result of a read or a preview is kept, unless the caller gave it an id. */
const PASSING_RESULT_MS = 24 * 3600 * 1000;

const suffix = (): string => randomBytes(5).toString("hex");

export const newId = (): string => `tx-${new Date().toISOString().slice(0, 10).replaceAll("-", "")}-${suffix()}`;

export interface Terms extends Partial<Pick<Request, "id" | "timeout" | "notAfter" | "operations">> {
  /** If it does not, its record need not last. */
  readonly writes: boolean;
}

/** Temporal refuses a summary above 400 bytes. */
const short = (text: string, most: number): string => code(text.length > most ? `${text.slice(0, most)}…` : text);

/** It names no target, since a key in one can be a secret. */
function labelOf(backend: Backend, order: Order, operations: Request["operations"]): Label {
  const { name } = backend.caller;
  const devices = devicesOf(intentsOf(operations), backend.config());
  const verbs = [...new Set(operations.map(({ ir }) => ir.operation))].join(", ");
  const what =
    "inverseOf" in order ? `undo of ${short(order.inverseOf, 40)}` : `${verbs} on ${short(listNames(devices, 3), 80)}`;
  return { summary: `${order.dryRun ? "dry run: " : ""}${what}, for ${short(name, 24)}`, ...searchable(name, devices) };
}

/** Returns the transaction that has the id, which is an earlier one if that has claimed it. */
export async function submit(
  backend: Backend,
  order: Order,
  { id, timeout, notAfter, writes, operations = [] }: Terms,
): Promise<Awaitable> {
  // First, so that nothing is left to run later if there is no engine now.
  const start = await backend.starter();
  const { transactions } = await backend.store();
  const ownKey = id === undefined ? newId() : `${id}~${suffix()}`;
  const { caller } = backend;
  const remedial = caller.kind === "operator" && "inverseOf" in order;
  const state = {
    caller,
    writes,
    remedial,
    timeoutAt: timeout === undefined ? undefined : Date.now() + timeout * 1000,
    notAfter,
  };
  const expiresAt = !writes && id === undefined ? Date.now() + PASSING_RESULT_MS : undefined;
  const key = await transactions.submit({ key: ownKey, id: id ?? ownKey, order, state, expiresAt });
  return { key, news: key === ownKey ? await start({ key, label: labelOf(backend, order, operations) }) : undefined };
}
