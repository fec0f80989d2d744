// What a caller learns of a transaction.
import type { Json } from "../../model/data/tree.js";
import type { IrError } from "../errors.js";

export const STATUSES = [
  "running",
  "awaiting_approval",
  "success",
  "previewed",
  "rejected",
  "failed",
  "partial_failure",
  "cancelled",
  "needs_attention",
] as const;

export type Status = (typeof STATUSES)[number];

export const UNFINISHED: readonly Status[] = ["running", "awaiting_approval"];

/** The worst first. "pending" occurs only while the transaction is not finished. */
export const STEP_STATUSES = [
  "unknown",
  "failed",
  "pending",
  "applied",
  "compensated",
  "read",
  "unchanged",
  "skipped",
] as const;

export type StepStatus = (typeof STEP_STATUSES)[number];

/** One changed node. A side on which it does not exist is null. */
export interface Delta {
  readonly path: string;
  readonly before: Json;
  readonly after: Json;
  /** The sides are the order of a list's entries. */
  readonly order?: true;
}

/** The devices that fared alike in a step. */
export interface Result {
  readonly devices: readonly string[];
  readonly status: StepStatus;
  readonly datastore?: string;
  readonly delta?: readonly Delta[];
  /** What a read found, or null. */
  readonly data?: Json;
  readonly output?: Json;
  readonly error?: string;
}

export interface StepReport {
  readonly status: StepStatus;
  readonly operation: string;
  readonly target: string;
  readonly error?: string;
  readonly results: readonly Result[];
}

/** What is not as it was: from `before` to what it is now. */
export interface Left extends Partial<Delta> {
  readonly devices: readonly string[];
  readonly reason: string;
}

export interface Report {
  readonly transaction_id: string;
  readonly status: Status;
  readonly summary: string;
  readonly details: Readonly<Record<string, StepReport>>;
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
  readonly left?: readonly Left[];
  /** Its page in Temporal's UI. */
  readonly workflow_url?: string;
}

export const stepName = (index: number): string => `step_${index + 1}`;

export const isFinished = ({ status }: { readonly status: Status }): boolean => !UNFINISHED.includes(status);

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Lists each distinct item once, with the devices that have it. */
export function alike<T extends object>(
  items: Iterable<readonly [device: string, item: T]>,
): ({ devices: string[] } & T)[] {
  const groups = new Map<string, { devices: Set<string>; item: T }>();
  for (const [device, item] of items) {
    const key = JSON.stringify(item);
    if (!groups.get(key)?.devices.add(device)) groups.set(key, { devices: new Set([device]), item });
  }
  return Array.from(groups.values(), ({ devices, item }) => ({ devices: [...devices], ...item }));
}
