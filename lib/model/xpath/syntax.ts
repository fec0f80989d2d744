// The syntax tree of XPath 1.0, with the functions of RFC 7950 section 10.

export const AXES = [
  "ancestor",
  "ancestor-or-self",
  "attribute",
  "child",
  "descendant",
  "descendant-or-self",
  "following",
  "following-sibling",
  "namespace",
  "parent",
  "preceding",
  "preceding-sibling",
  "self",
] as const;
export type Axis = (typeof AXES)[number];

export type Comparison = "=" | "!=" | "<" | "<=" | ">" | ">=";
export type Operator = Comparison | "or" | "and" | "+" | "-" | "*" | "div" | "mod" | "|";

export interface NameTest {
  readonly kind: "name";
  /** Any module if absent. */
  readonly module: string | undefined;
  /** A local name, or `*`. */
  readonly name: string;
}

export interface LocationStep {
  readonly axis: Axis;
  readonly test: NameTest | { readonly kind: "node" | "text" | "comment" | "processing-instruction" };
  readonly predicates: readonly Expr[];
}

export interface PathExpr {
  readonly kind: "path";
  readonly start: "root" | "context" | Expr;
  readonly steps: readonly LocationStep[];
}

export interface Call {
  readonly kind: "call";
  readonly name: FunctionName;
  readonly args: readonly Expr[];
}

export interface Binary {
  readonly kind: "binary";
  readonly operator: Operator;
  readonly left: Expr;
  readonly right: Expr;
  /** The module of an identity that is compared by its bare name; any if absent. */
  readonly module?: string | undefined;
}

export type Expr =
  | PathExpr
  | Call
  | { readonly kind: "number"; readonly value: number }
  | { readonly kind: "literal"; readonly value: string }
  | { readonly kind: "negate"; readonly operand: Expr }
  | Binary
  | { readonly kind: "filter"; readonly nodes: Expr; readonly predicates: readonly Expr[] };

/** The module that a prefix stands for; the empty prefix is that of a bare name. */
export type ModuleOfPrefix = (prefix: string) => string | undefined;

export class XPathError extends Error {
  override readonly name = "XPathError";
  readonly expose = true;
}

type ResultType = "nodes" | "string" | "number" | "boolean";
type Signature = readonly [result: ResultType, fewest: number, most: number, first?: "nodes"];

export const SIGNATURES = {
  last: ["number", 0, 0],
  position: ["number", 0, 0],
  count: ["number", 1, 1, "nodes"],
  id: ["nodes", 1, 1],
  "local-name": ["string", 0, 1, "nodes"],
  "namespace-uri": ["string", 0, 1, "nodes"],
  name: ["string", 0, 1, "nodes"],
  string: ["string", 0, 1],
  concat: ["string", 2, Infinity],
  "starts-with": ["boolean", 2, 2],
  contains: ["boolean", 2, 2],
  "substring-before": ["string", 2, 2],
  "substring-after": ["string", 2, 2],
  substring: ["string", 2, 3],
  "string-length": ["number", 0, 1],
  "normalize-space": ["string", 0, 1],
  translate: ["string", 3, 3],
  boolean: ["boolean", 1, 1],
  not: ["boolean", 1, 1],
  true: ["boolean", 0, 0],
  false: ["boolean", 0, 0],
  lang: ["boolean", 1, 1],
  number: ["number", 0, 1],
  sum: ["number", 1, 1, "nodes"],
  floor: ["number", 1, 1],
  ceiling: ["number", 1, 1],
  round: ["number", 1, 1],
  current: ["nodes", 0, 0],
  "re-match": ["boolean", 2, 2],
  deref: ["nodes", 1, 1, "nodes"],
  "derived-from": ["boolean", 2, 2, "nodes"],
  "derived-from-or-self": ["boolean", 2, 2, "nodes"],
  "enum-value": ["number", 1, 1, "nodes"],
  "bit-is-set": ["boolean", 2, 2, "nodes"],
} as const satisfies Record<string, Signature>;
export type FunctionName = keyof typeof SIGNATURES;

/** With no variables, every expression's type is known before it runs. */
export function resultType(expr: Expr): ResultType {
  switch (expr.kind) {
    case "path":
    case "filter":
      return "nodes";
    case "literal":
      return "string";
    case "number":
    case "negate":
      return "number";
    case "call":
      return SIGNATURES[expr.name][0];
    case "binary":
      if (expr.operator === "|") return "nodes";
      return ["+", "-", "*", "div", "mod"].includes(expr.operator) ? "number" : "boolean";
  }
}

export function requireNodes(expr: Expr, user: string): Expr {
  if (resultType(expr) !== "nodes") throw new XPathError(`in XPath, ${user} needs nodes, not a ${resultType(expr)}`);
  return expr;
}

/** The parts that are evaluated in the same context as `expr`; predicates have their own. */
export function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "path":
      return typeof expr.start === "string" ? [] : [expr.start];
    case "filter":
      return [expr.nodes];
    case "negate":
      return [expr.operand];
    case "call":
      return expr.args;
    case "binary":
      return [expr.left, expr.right];
    default:
      return [];
  }
}

/** Every name test in the expression, wildcards included. */
export function namesIn(expr: Expr): NameTest[] {
  const names = operandsOf(expr).flatMap(namesIn);
  if (expr.kind === "filter") return [...names, ...expr.predicates.flatMap(namesIn)];
  if (expr.kind !== "path") return names;
  return names.concat(
    expr.steps.flatMap(({ test, predicates }) => [
      ...(test.kind === "name" ? [test] : []),
      ...predicates.flatMap(namesIn),
    ]),
  );
}
