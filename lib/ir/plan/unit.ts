// A plan is a list of units: what one device does in one stage. Units are stored, so they are plain JSON.
import type { Change } from "../../model/data/diff.js";
import type { InstancePath } from "../../model/data/path.js";
import type { Data, Tree } from "../../model/data/tree.js";
import type { Territory } from "../access/territory.js";
import type { Filter } from "../bind/filter.js";
import type { Position } from "../bind/write.js";
import type { IrError } from "../errors.js";
import type { Check } from "../expression.js";
import type { WriteKind } from "../schema.js";

/** A write whose expressions have their values. */
export interface PlannedWrite {
  readonly kind: WriteKind;
  readonly path: InstancePath;
  readonly value: Data | undefined;
  readonly insert: Position | undefined;
}

export interface PlannedRead {
  readonly kind: "get" | "get-config";
  readonly path: InstancePath;
  readonly datastore: string;
  readonly filter: Filter | undefined;
  /** What the caller may read, if not all. */
  readonly territory?: Territory;
}

export interface PlannedInvocation {
  readonly kind: "rpc" | "action";
  readonly path: InstancePath;
  readonly input: Tree;
}

interface Work {
  readonly device: string;
  /** The hash of the model that the plan was made with. */
  readonly model: string;
  /** The request's operations that this carries out, by index. */
  readonly operations: readonly number[];
  /** Where in the request its errors point. */
  readonly pointer: string;
  /** The checks that are left for the time when it runs. */
  readonly checks: readonly Check[];
}

/** One commit. */
export interface WriteWork extends Work {
  readonly role: "write";
  readonly moduleSetId: string;
  readonly datastore: string;
  /** All that the operations set, also where the value stays the same. */
  readonly written: readonly InstancePath[];
  /** The before-image of `written`. */
  readonly before: Tree;
  /** The before-image comes from an earlier stage's plan, and the device may have normalized it since. */
  readonly projected: boolean;
  readonly changes: readonly Change[];
  /** For each change, the operations that cause it. */
  readonly causes: readonly (readonly number[])[];
  /** What the caller may read, if not all. */
  readonly territory?: Territory;
  /** It cannot cut off management, so no fresh login is needed. */
  readonly harmless: boolean;
  /** The device keeps it over a reboot only once it is saved. */
  readonly needsSave: boolean;
}

export interface CallWork extends Work {
  readonly role: "call";
  readonly call: PlannedRead | PlannedInvocation;
  /** Why a read cannot be tried. */
  readonly unreadable?: IrError;
}

/** A declared compensation, less what the inverse takes the place of. */
export interface CompensationWork extends Work {
  readonly role: "compensation";
  /** It runs if its step took effect on one of these devices. */
  readonly triggers: readonly string[];
  readonly remedy: PlannedInvocation | PlannedRemedy;
}

export interface PlannedRemedy extends PlannedWrite {
  readonly datastore: string;
  readonly kept: readonly InstancePath[];
  /** What it may remove without naming it: other cases of a choice, and nodes whose `when` turns false. */
  readonly displaced: readonly InstancePath[];
}

export interface Place {
  readonly id: number;
  readonly stage: number;
  readonly batch: number;
}

export type AnyWork = WriteWork | CallWork | CompensationWork;
export type Unit<W extends AnyWork = AnyWork> = W & Place;

export const invokes = (call: { readonly kind: string }): call is PlannedInvocation =>
  call.kind === "rpc" || call.kind === "action";
