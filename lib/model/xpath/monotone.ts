import { type Expr, resultType } from "./syntax.js";

/** Whether an expression that is true stays true when nodes are added. False where that is not plain to see. */
export function isMonotone(expr: Expr): boolean {
  if (expr.kind === "call" && /^(derived-from|boolean)/.test(expr.name)) return expr.args.every(onlyGrows);
  if (expr.kind !== "binary" || expr.operator === "|") return expr.kind !== "number" && onlyGrows(expr);
  const sides = [expr.left, expr.right];
  if (expr.operator === "and" || expr.operator === "or") return sides.every(isMonotone);
  // A comparison of node-sets asks whether there is any pair that passes.
  return resultType(expr) === "boolean" && sides.every(onlyGrows);
}

/** A constant, or a node-set that loses no node. */
function onlyGrows(expr: Expr): boolean {
  if (expr.kind !== "path")
    return expr.kind === "literal" || expr.kind === "number" || (expr.kind === "call" && expr.name === "current");
  const { start, steps } = expr;
  return (
    (typeof start === "string" || onlyGrows(start)) && steps.every(({ predicates }) => predicates.every(isMonotone))
  );
}
