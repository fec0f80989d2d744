import type { InstancePath } from "../data/path.js";
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import type { DataNode } from "../xpath/data-node.js";
import type { Reach } from "../xpath/reach.js";
import { XPathError } from "../xpath/syntax.js";

export interface Violation {
  /** An error-tag or error-app-tag of RFC 7950 sections 8.3 and 15. */
  readonly tag: string;
  readonly path: InstancePath;
  readonly message: string;
  readonly expected: string;
}

/** One of the constraints of RFC 7950 section 8.1. */
export interface Constraint {
  /** "mandatory" includes min-elements, and "reference" is a leafref or an instance-identifier. */
  readonly kind: "when" | "must" | "reference" | "mandatory" | "max-elements" | "unique";
  /** The node that carries it. */
  readonly node: SchemaNode;
  /** It is checked on each instance of this: the node itself, or its parent for what concerns absence and counts. */
  readonly context: SchemaNode;
  /** Names it to a person. */
  readonly statement: string;
  /** True if adding nodes elsewhere cannot break it. */
  survivesCreation?(): boolean;
  reaches(): readonly Reach[];
  /** A quick test on the JSON of an instance of `context`. False decides nothing. */
  isPlainlyMet?(tree: Tree): boolean;
  /** Throws an XPathError if it cannot be evaluated. */
  check(instance: DataNode): readonly Violation[];
  /** Whether a change had a hand in a violation that was there before it too. */
  isTouched?(before: DataNode, after: DataNode): boolean;
}

/** Whether it takes a whole subtree as one string. YANG leaves the order of siblings open, so only the device can tell. */
export const isOpaque = memo((constraint: Constraint): boolean => constraint.reaches().some(({ deep }) => deep));

export const SATISFIED: readonly Violation[] = [];

/** Checks constraints, and keeps note of those that could not be evaluated. */
export class Checker {
  readonly unchecked = new Set<string>();

  check(constraint: Constraint, instance: DataNode): readonly Violation[] {
    try {
      return constraint.check(instance);
    } catch (error) {
      if (!(error instanceof XPathError)) throw error;
      this.skip(constraint, error.message);
      return SATISFIED;
    }
  }

  skip({ statement, node }: Constraint, reason: string): void {
    this.unchecked.add(`${statement} of ${node.path}, because ${reason}`);
  }
}

/** An expression or a module's own message on one line. */
export function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}
