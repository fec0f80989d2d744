// What is known of a unit's progress. It is stored before each write to a device, so any worker can go on from it.
import type { Change } from "../model/data/diff.js";
import type { Json } from "../model/data/tree.js";
import type { IrError } from "./errors.js";
import type { AnyWork, Unit } from "./plan/unit.js";

export type UnitState =
  /** Nothing of ours is on the device. */
  | "planned"
  /** The lock may be held and the candidate may hold our edit. */
  | "editing"
  /** The commit, or the edit of running, may have been sent. */
  | "committing"
  /** The change was read back, and waits for the other devices. */
  | "pending"
  /** The confirming commit may have been sent. */
  | "confirming"
  /** An rpc or action may have been sent. */
  | "sending"
  | "done"
  | "undone";

/** Something that is not as it was, and that naim could not put back. */
export interface Leftover {
  readonly reason: string;
  /** From what the data was to what it is now, as far as is known. */
  readonly change?: Change;
}

interface SessionMark {
  readonly id: string;
  readonly username: string;
  readonly loginTime?: string;
}

/** The timer of a confirmed commit. It runs out between `earliest` and `latest`, in epoch milliseconds. */
export interface Rollback {
  readonly earliest: number;
  readonly latest: number;
  /** The last moment at which confirming is safe. */
  readonly confirmBy: number;
  readonly session: SessionMark;
}

export interface Journal {
  readonly state: UnitState;
  /** Our session that may still be alive on the device. */
  readonly session?: SessionMark;
  /** An earlier one that could not be shown to be gone. A request of its may still be on its way. */
  readonly survivor?: SessionMark;
  /** The session that saw the change confirmed. While it lives, the device has not restarted. */
  readonly witness?: SessionMark;
  readonly rollback?: Rollback;
  /** The plan's changes with the device's own values: `before` as read under the lock, `after` once read back. */
  readonly changes?: readonly Change[];
  readonly readBack?: boolean;
  readonly tookEffect?: boolean;
  /** How often the device has rolled the change back by itself. */
  readonly lapses?: number;
  /** Running may have been saved to startup with the change in it. */
  readonly saving?: boolean;
  readonly saved?: boolean;
  readonly verified?: boolean;
  /** A read's data or an rpc's output, with secrets hidden. */
  readonly result?: Json;
  readonly error?: IrError;
  readonly warnings?: readonly string[];
  readonly left?: readonly Leftover[];
  /** Nobody knows what the device has, so it takes no other writes. */
  readonly inDoubt?: boolean;
}

export const UNTOUCHED: Journal = { state: "planned" };

export interface Entry<W extends AnyWork = AnyWork> {
  readonly unit: Unit<W>;
  readonly journal: Journal;
}

/** Whether the unit changed anything, or may have. */
export function mayHaveActed({ state, tookEffect, readBack }: Journal): boolean {
  return tookEffect === true || (state === "committing" && !readBack) || state === "sending";
}
