import type { Value } from "./tree.js";

export interface Step {
  /** The node's RFC 7951 member name. */
  readonly member: string;
  /**
   * Picks one entry: all of a list's keys, or "." for a leaf-list's value. Values are canonical.
   * A list step without keys stands for every entry.
   */
  readonly keys?: Readonly<Record<string, Value>>;
}

/** From the root down; the empty path is the whole datastore. */
export type InstancePath = readonly Step[];
