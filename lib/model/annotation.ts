// What YANG cannot say about a node.
import type { Json } from "./data/tree.js";

export type WriteOperation = "create" | "update" | "replace" | "delete";

export interface Precondition {
  readonly description: string;
  /** All writes if absent. */
  readonly operations?: readonly WriteOperation[];
  /** Makes it machine-checked: a path relative to the node (`../enabled`), and its value or null for absent. */
  readonly state?: Readonly<Record<string, Json>>;
}

export interface SideEffect {
  readonly description: string;
  /** All writes if absent. */
  readonly operations?: readonly WriteOperation[];
}

export interface Annotation {
  readonly description?: string;
  readonly preconditions?: readonly Precondition[];
  readonly sideEffects?: readonly SideEffect[];
  /** For each operation, the one that reverses it. */
  readonly reversedBy?: Readonly<Partial<Record<WriteOperation, WriteOperation>>>;
  readonly examples?: readonly Json[];
  /** Words on when the node is available, beyond its when and if-feature. */
  readonly visibility?: string;
  /** Inherited by descendants. A harmless node cannot affect forwarding or management. */
  readonly risk?: "harmless" | "normal" | "high";
  readonly secret?: boolean;
}
