// Expressions once their paths are resolved. They are plain JSON, since a plan stores them.
import type { InstancePath } from "../model/data/path.js";
import type { Json } from "../model/data/tree.js";

/** For each operator, the fewest and the most arguments. */
export const OPERATORS = {
  "==": [2, 2],
  "!=": [2, 2],
  "<": [2, 2],
  "<=": [2, 2],
  ">": [2, 2],
  ">=": [2, 2],
  and: [1, Infinity],
  or: [1, Infinity],
  not: [1, 1],
  "+": [2, Infinity],
  "-": [2, Infinity],
  "*": [2, Infinity],
  "/": [2, 2],
  "%": [2, 2],
  exists: [1, 1],
  count: [1, 1],
} as const;

export type Operator = keyof typeof OPERATORS;

export interface Reference {
  /** The device that the operation runs on, if absent. */
  readonly device?: string;
  readonly path: InstancePath;
  /** Read from operational state rather than from configuration. */
  readonly state: boolean;
}

export type Expression =
  | { readonly literal: Json }
  | { readonly ref: Reference }
  | { readonly op: Operator; readonly args: readonly Expression[] }
  /** True if the data is there and has this value, where `==` would fail on absent data. */
  | { readonly subject: Reference; readonly expected: Json };

/** A precondition or a constraint. */
export interface Check {
  readonly pointer: string;
  readonly description: string;
  readonly expression: Expression;
  readonly at: "before" | "after";
  readonly soft: boolean;
  /** Seconds for which an `after` check may stay false. */
  readonly within: number;
  /** It may refer to data that the caller cannot read, so its failure shows no values. */
  readonly discreet?: boolean;
}

export function referencesOf(expression: Expression): Reference[] {
  if ("ref" in expression) return [expression.ref];
  if ("subject" in expression) return [expression.subject];
  return "op" in expression ? expression.args.flatMap(referencesOf) : [];
}
