// A transaction as the store holds it, apart from its units.
import type { Caller } from "./access/caller.js";
import type { IrError } from "./errors.js";
import type { Gate, Outline } from "./messages.js";
import type { Status } from "./report/report.js";

/** What was asked. */
export type Order =
  | { readonly operationIr: unknown; readonly dryRun: boolean; readonly wire?: boolean }
  /** The key of the finished transaction to take back. */
  | { readonly inverseOf: string; readonly dryRun: boolean; readonly wire?: boolean };

export interface StepHeading {
  readonly operation: string;
  readonly target: string;
  /** Where the step stands in the request. */
  readonly pointer: string;
}

export interface Plan {
  readonly outline: Outline;
  readonly steps: readonly StepHeading[];
  /** The devices that it needs to itself. */
  readonly leases: readonly string[];
  /** Batches of the devices to save. */
  readonly saves: readonly (readonly string[])[];
  readonly warnings: readonly string[];
}

/** What is noted of a transaction as a whole. */
export interface SagaState {
  readonly caller: Caller;
  /** It would write, or send an rpc or action. */
  readonly writes: boolean;
  /** An operator's undo, which neither a freeze nor a rate limit may stand in the way of. */
  readonly remedial?: boolean;
  /** It is in the audit trail, and has been counted. */
  readonly admitted?: boolean;
  /** Why it needs approval, and a keyed hash of the plan that was shown for that. */
  readonly reasons?: readonly string[];
  readonly digest?: string;
  /** The digest that was approved. */
  readonly approved?: string;
  /** Who has agreed so far to what it waits for. */
  readonly approvers?: readonly string[];
  /** The first stage that no person has let it go on to yet. */
  readonly promotion?: number;
  /** Errors that belong to no unit. */
  readonly errors?: readonly IrError[];
  /** When `context.timeout` runs out, in epoch milliseconds. */
  readonly timeoutAt?: number;
  readonly notAfter?: number;
  readonly gate?: Gate;
  /** `since` of the last gate that it went through. */
  readonly passed?: number;
  /** The transactions ahead of it in the queue for its devices. */
  readonly behind?: readonly Rival[];
}

export interface Rival {
  readonly id: string;
  readonly device: string;
}

export type Resolution = "recheck" | "retry" | "accept";

/** A person's word to a transaction: to go through the gate with this `since`, or how to resolve it. */
export type Command =
  { readonly pass: number; readonly signatures: readonly string[] } | { readonly resolve: Resolution };

export interface Transaction {
  /** Unique for ever, and the id of its workflow. */
  readonly key: string;
  readonly id: string;
  readonly status: Status;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** Set from outside, to have it undone. */
  readonly stop?: "cancelled" | "rejected" | "terminated";
  /** A freeze is in force, and applies to it. */
  readonly frozen?: boolean;
  readonly command?: Command;
  readonly state: SagaState;
}

export function resolutionOf({ command }: Pick<Transaction, "command">): Resolution | undefined {
  return command && "resolve" in command ? command.resolve : undefined;
}
