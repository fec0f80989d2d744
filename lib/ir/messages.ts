// What passes between clients, workflows and activities. Temporal's history is open to anyone who can reach its UI,
// so these hold only keys, counts and short redacted captions: requests, data and reports stay in the store.
import type { IrError } from "./errors.js";
import type { Status } from "./report/report.js";
import type { Searchable } from "./search-attributes.js";

export const WORKFLOWS = { transaction: "transaction", sync: "syncModels", check: "checkDevices" } as const;

/** Tells a waiting workflow to look in the store. It carries nothing, so a forged one does nothing. */
export const WAKE_SIGNAL = "wake";

/** Tells a workflow that its plan activity has gone on to a slow step. It changes only what the UI shows. */
export const UNDER_WAY_SIGNAL = "underWay";

export interface StageOutline {
  readonly kind: "write" | "call";
  readonly batches: number;
  /** It has `after` checks, or needs a fresh login. */
  readonly verify: boolean;
  readonly compensation: boolean;
  /** Seconds that its size and its checks add to the confirm timer. */
  readonly allowance: number;
  /** The wait before the stage. */
  readonly pause?: number | "approval";
}

export type ForwardStep = "call" | "apply" | "verify" | "confirm" | "save";

/** Each ends on all of the stage's devices before the next begins. */
export function stepsOf({ kind, verify }: StageOutline): ForwardStep[] {
  const checks = verify ? (["verify"] as const) : [];
  return kind === "write" ? ["apply", ...checks, "confirm"] : ["call", ...checks];
}

export interface Outline {
  readonly stages: readonly StageOutline[];
  /** Batches of devices whose running configuration must be saved. */
  readonly saves: number;
  /** A failed stage is undone alone, and then waits for an operator. */
  readonly hold: boolean;
}

/** Markdown for Temporal's UI. */
export interface Caption {
  readonly text: string;
  /** Those of the first batches, by "STAGE/BATCH". */
  readonly devices?: Readonly<Record<string, string>>;
}

export interface Ending {
  readonly status: Status;
  readonly summary?: string;
  readonly caption?: Caption;
  /** Absent if the cluster lacks the search attributes. */
  readonly search?: Searchable;
}

/** Where a saga stands. It is all that a workflow needs to continue as new. */
export interface Progress {
  /** When the stage began, if it has. */
  readonly since?: number;
  readonly outline: Outline;
  readonly stage: number;
  readonly undoing: boolean;
  readonly caption?: Caption;
}

export interface TransactionInput {
  readonly key: string;
  readonly progress?: Progress;
}

/** What a transaction waits for while it holds no lease. */
export interface Gate {
  readonly kind: "approval" | "window" | "pause" | "promotion" | "hold";
  /** The stage that comes next. */
  readonly stage: number;
  /** When the wait began. It also tells two waits at one stage apart. */
  readonly since: number;
  /** When it opens by itself, or when the wait for an approval expires. */
  readonly until?: number;
}

export type GateState = { readonly state: "open" | "stopped" } | { readonly state: "shut"; readonly lookAt?: number };

export type Planning =
  | { readonly next: "run"; readonly progress: Progress }
  | { readonly next: "wait"; readonly gate: Gate; readonly caption?: Caption }
  /** Another transaction has one of its devices. */
  | { readonly next: "queue" }
  /** With an ending, the report is stored already. */
  | { readonly next: "finish"; readonly ending?: Ending };

/** One batch of one stage. */
export interface Task {
  readonly key: string;
  readonly stage: number;
  readonly batch: number;
  /** When the stage began. */
  readonly since: number;
  readonly allowance: number;
}

/** "lapsed": a device rolled the change back by itself, and it can be applied again. */
export type Outcome = "done" | "lapsed" | "failed";

export interface SyncInput {
  readonly devices: readonly string[];
  /** Fetch the YANG again even if this module set is known. */
  readonly refresh: boolean;
}

/** One thing that was found out about a device. A warning or a failure says what to do. */
export interface Finding {
  readonly check: string;
  readonly status: "ok" | "warning" | "failed";
  readonly detail: string;
}

export interface DeviceCheck {
  readonly device: string;
  readonly ok: boolean;
  /** They end at the first that stops the rest from being tried. */
  readonly findings: readonly Finding[];
}

export interface SyncFailure {
  readonly device: string;
  readonly error: IrError;
}
