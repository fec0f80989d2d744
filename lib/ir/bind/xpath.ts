// An XPath filter: parsed, tied to its target, and checked for names that could never match.
import { lineage } from "../../model/data/walk.js";
import { nearest } from "../../model/nearest.js";
import { parseXPath } from "../../model/xpath/parse.js";
import { type Expr, type LocationStep, namesIn, resultType, XPathError } from "../../model/xpath/syntax.js";
import { fail } from "../errors.js";
import type { Located } from "./scope.js";

const EXPECTED = "XPath 1.0 that selects nodes, with module names as prefixes";

function parse(text: string, at: string): Expr {
  try {
    return parseXPath(text);
  } catch (error) {
    if (error instanceof XPathError)
      fail("invalid_request", at, `The filter cannot be read: ${error.message}`, EXPECTED);
    throw error;
  }
}

/** A misspelt name selects nothing, which would look like an answer. */
function requireKnownNames({ node, path }: Located, expr: Expr, at: string): void {
  const tests = namesIn(expr);
  const stranger = tests.find(({ module }) => module !== undefined && !node.model.module(module));
  if (stranger) fail("invalid_request", at, `"${stranger.module}" is not one of the device's modules`, EXPECTED);
  const unseen = new Set(tests.map(({ name }) => name).filter((name) => name !== "*"));
  const known = new Set(
    Array.from(lineage(node.model.root, path), (above) => [above.node.name, ...above.node.keys]).flat(),
  );
  for (const name of known) unseen.delete(name);
  for (const queue = [node]; unseen.size > 0 && queue.length > 0;) {
    for (const child of queue.pop()?.dataChildren ?? []) {
      unseen.delete(child.name);
      known.add(child.name);
      queue.push(child);
    }
  }
  for (const name of unseen)
    fail(
      "unknown_field",
      at,
      `There is no "${name}" at or below the target`,
      `one of: ${nearest(name, known).join(", ") || "the names in its view"}`,
    );
}

/** Only the target is read, so its steps need no predicates. */
function fromTarget(expr: Expr, steps: readonly LocationStep[]): Expr {
  if (expr.kind === "binary")
    return { ...expr, left: fromTarget(expr.left, steps), right: fromTarget(expr.right, steps) };
  if (expr.kind === "filter") return { ...expr, nodes: fromTarget(expr.nodes, steps) };
  if (expr.kind !== "path" || expr.start === "root") return expr;
  return expr.start === "context"
    ? { kind: "path", start: "root", steps: [...steps, ...expr.steps] }
    : { ...expr, start: fromTarget(expr.start, steps) };
}

export function bindXPath(target: Located, text: string, at: string): Expr {
  const expr = parse(text, at);
  if (resultType(expr) !== "nodes")
    fail("invalid_request", at, `The filter gives a ${resultType(expr)}, not nodes`, EXPECTED);
  requireKnownNames(target, expr, at);
  const steps = Array.from(lineage(target.node.model.root, target.path), ({ node: { module, name } }): LocationStep => {
    return { axis: "child", test: { kind: "name", module, name }, predicates: [] };
  });
  return fromTarget(expr, steps);
}
