import type { InstancePath, Step } from "./path.js";
import type { Data } from "./tree.js";

/** One protocol-neutral write, in the terms of RFC 6241 section 7.2. Missing ancestors are merged in. */
export interface Edit {
  readonly operation: "create" | "merge" | "replace" | "delete" | "remove";
  /** A leaf, a container, anydata, or one entry of a list or leaf-list. */
  readonly path: InstancePath;
  /** What the node holds. Absent when deleting, and when an entry is only moved. */
  readonly value?: Data;
  /** Where an entry of a user-ordered list goes: first, or after this entry (RFC 7950 section 7.8.6). */
  readonly insert?: "first" | Step;
}
