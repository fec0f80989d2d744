// Splits a location path into the pieces that can be cached or answered from an index. Without that, a constraint
// on each entry of one list that looks into another would take quadratic time.
import { memo } from "../memo.js";
import { type Expr, type LocationStep, operandsOf, type PathExpr, resultType, SIGNATURES } from "./syntax.js";

/** A predicate `key = value`, where the key depends on the candidate alone and the value does not depend on it. */
export interface Lookup {
  readonly key: Expr;
  readonly value: Expr;
}

export interface Segment {
  /** A run of child steps, or one step on another axis. */
  readonly steps: readonly LocationStep[];
  /** Those of the last step, up to the first that depends on current(). */
  readonly fixed: readonly Expr[];
  /** The rest of them. */
  readonly varying: readonly Expr[];
  readonly lookups: readonly Lookup[];
}

export const segmentsOf = memo(({ steps }: PathExpr): Segment[] => {
  const runs: LocationStep[][] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const continues = last?.axis === "child" && !last.predicates.length && step.axis === "child";
    if (run && continues && !step.predicates.some(isPositional)) run.push(step);
    else runs.push([step]);
  }
  return runs.map((run) => {
    const predicates = run.at(-1)?.predicates ?? [];
    const fixed = takeWhile(predicates, (predicate) => !usesCurrent(predicate));
    const varying = predicates.slice(fixed.length);
    const lookups = takeWhile(varying, (predicate) => !isPositional(predicate)).flatMap(lookupsIn);
    return { steps: run, fixed, varying, lookups };
  });
});

function takeWhile(predicates: readonly Expr[], test: (predicate: Expr) => boolean): readonly Expr[] {
  const end = predicates.findIndex((predicate) => !test(predicate));
  return end < 0 ? predicates : predicates.slice(0, end);
}

function lookupsIn(expr: Expr): Lookup[] {
  if (expr.kind !== "binary") return [];
  const { operator, left, right } = expr;
  if (operator === "and") return [left, right].flatMap(lookupsIn);
  if (operator !== "=") return [];
  return [
    { key: left, value: right },
    { key: right, value: left },
  ].filter(
    ({ key, value }) =>
      key.kind === "path" &&
      !usesCurrent(key) &&
      !usesContext(value) &&
      ["nodes", "string"].includes(resultType(value)),
  );
}

function isPositional(predicate: Expr): boolean {
  const usesPosition = (expr: Expr): boolean =>
    (expr.kind === "call" && (expr.name === "position" || expr.name === "last")) || operandsOf(expr).some(usesPosition);
  return resultType(predicate) === "number" || usesPosition(predicate);
}

function usesContext(expr: Expr): boolean {
  if (expr.kind === "path" && expr.start === "context") return true;
  // An optional argument that is left out stands for the context node.
  if (expr.kind === "call" && !expr.args.length && SIGNATURES[expr.name][2] > 0) return true;
  return operandsOf(expr).some(usesContext);
}

export function usesCurrent(expr: Expr): boolean {
  if (expr.kind === "call" && expr.name === "current") return true;
  if (expr.kind === "path" && expr.steps.some(({ predicates }) => predicates.some(usesCurrent))) return true;
  if (expr.kind === "filter" && expr.predicates.some(usesCurrent)) return true;
  return operandsOf(expr).some(usesCurrent);
}
