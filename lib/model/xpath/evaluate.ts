// Evaluates XPath 1.0 on a data tree.
import type { InstancePath } from "../data/path.js";
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Expression, Model, SchemaNode } from "../schema.js";
import { along } from "./axes.js";
import { DataNode, inDocumentOrder } from "./data-node.js";
import { callFunction, type Context } from "./functions.js";
import { asBoolean, asNumber, compare, FEW, type NodeSet, type Result, spellingsOf } from "./result.js";
import { expressionOf } from "./schema-tree.js";
import { type Lookup, type Segment, segmentsOf, usesCurrent } from "./segments.js";
import { type Binary, type Expr, type PathExpr, requireNodes, XPathError } from "./syntax.js";

// A filter comes from outside, and nested searches multiply. This is enough to search a million leaves.
const MOST_FILTER_WORK = 20_000_000;

/** The paths of the nodes that a filter selects from the root. Defaults are not filled in. */
export function selectPaths(model: Model, tree: Tree, filter: Expr): InstancePath[] {
  requireNodes(filter, "a filter");
  let work = 0;
  const spend = (nodes: number): void => {
    if ((work += nodes) > MOST_FILTER_WORK)
      throw new XPathError("the XPath filter is too costly; name its steps instead of searching");
  };
  const selected = evaluate(filter, new DataNode(model.root, tree, undefined, 0, { spend })) as NodeSet;
  return selected.map(({ path }) => path);
}

export function evaluate(expr: Expr, node: DataNode): Result {
  return valueOf(expr, { node, position: 1, size: 1, current: node });
}

/** Evaluates a must, when or path of `carrier`. Throws an XPathError if that cannot be done. */
export function evaluateText(carrier: SchemaNode, { xpath, writtenIn }: Expression, node: DataNode): Result {
  const expr = expressionOf(carrier, xpath, writtenIn);
  if (expr instanceof XPathError) throw expr;
  return evaluate(expr, node);
}

function valueOf(expr: Expr, context: Context): Result {
  switch (expr.kind) {
    case "number":
    case "literal":
      return expr.value;
    case "negate":
      return -asNumber(valueOf(expr.operand, context));
    case "call":
      return callFunction(
        expr.name,
        expr.args.map((arg) => valueOf(arg, context)),
        context,
      );
    case "filter":
      return keep(nodesOf(expr.nodes, context), expr.predicates, context.current);
    case "path":
      return expr.start === "root" && isConstant(expr) ? followOnce(expr, context) : follow(expr, context);
    case "binary":
      return operate(expr, context);
  }
}

function nodesOf(expr: Expr, context: Context): NodeSet {
  return valueOf(expr, context) as NodeSet;
}

const sizeOf = (result: Result): number => (Array.isArray(result) ? result.length : 0);

function operate({ operator, left, right, module }: Binary, context: Context): Result {
  const a = valueOf(left, context);
  if (operator === "or") return asBoolean(a) || asBoolean(valueOf(right, context));
  if (operator === "and") return asBoolean(a) && asBoolean(valueOf(right, context));
  const b = valueOf(right, context);
  context.node.view.spend?.(sizeOf(a) + sizeOf(b));
  switch (operator) {
    case "|":
      return inDocumentOrder((a as NodeSet).concat(b as NodeSet));
    case "+":
      return asNumber(a) + asNumber(b);
    case "-":
      return asNumber(a) - asNumber(b);
    case "*":
      return asNumber(a) * asNumber(b);
    case "div":
      return asNumber(a) / asNumber(b);
    case "mod":
      return asNumber(a) % asNumber(b);
    default:
      return compare(operator, a, b, module);
  }
}

function keep(candidates: NodeSet, predicates: readonly Expr[], current: DataNode): NodeSet {
  let nodes = candidates;
  for (const predicate of predicates) {
    const size = nodes.length;
    current.view.spend?.(size);
    nodes = nodes.filter((node, at) => {
      const result = valueOf(predicate, { node, position: at + 1, size, current });
      return typeof result === "number" ? result === at + 1 : asBoolean(result);
    });
  }
  return nodes;
}

const isConstant = memo((path: PathExpr) => !usesCurrent(path));

function followOnce(path: PathExpr, context: Context): NodeSet {
  const { root } = context.node;
  const nodes = root.selections?.get(path) ?? follow(path, context);
  // A small result may rest on a default whose when is still being evaluated.
  if (nodes.length > FEW) (root.selections ??= new Map()).set(path, nodes);
  return nodes;
}

function follow(path: PathExpr, context: Context): NodeSet {
  const { start } = path;
  let nodes = start === "root" ? [context.node.root] : start === "context" ? [context.node] : nodesOf(start, context);
  for (const segment of segmentsOf(path)) {
    const [only] = nodes;
    if (only && nodes.length === 1) {
      nodes = select(only, segment, context.current);
      if (/^(ancestor|preceding)/.test(segment.steps[0]?.axis ?? "")) nodes = nodes.toReversed();
    } else {
      // The children of nodes with one schema node cannot interleave or repeat.
      const isOrdered = segment.steps[0]?.axis === "child" && nodes.every(({ schema }) => schema === only?.schema);
      nodes = nodes.flatMap((node) => select(node, segment, context.current));
      if (!isOrdered) nodes = inDocumentOrder(nodes);
    }
  }
  return nodes;
}

function select(node: DataNode, segment: Segment, current: DataNode): NodeSet {
  const candidates = node.selections?.get(segment) ?? selectFixed(node, segment);
  let fewest = candidates;
  for (const lookup of segment.lookups) {
    const found = fewest.length > FEW ? lookUp(candidates, lookup, current) : fewest;
    if (found.length < fewest.length) fewest = found;
  }
  node.view.spend?.(fewest.length);
  return keep(fewest, segment.varying, current);
}

/** The part of a segment that is the same whatever current() is. */
function selectFixed(node: DataNode, segment: Segment): NodeSet {
  let nodes: NodeSet = [node];
  let isCostly = false;
  for (const step of segment.steps) {
    nodes = nodes.length === 1 ? along(nodes[0] as DataNode, step) : nodes.flatMap((parent) => along(parent, step));
    node.view.spend?.(nodes.length + 1);
    isCostly ||= nodes.length > FEW;
  }
  nodes = keep(nodes, segment.fixed, node);
  // Siblings differ for each entry, so keeping them would take quadratic memory.
  if (isCostly && /^(child|descendant)/.test(segment.steps[0]?.axis ?? ""))
    (node.selections ??= new Map()).set(segment, nodes);
  return nodes;
}

const indexesOf = memo((_candidates: NodeSet) => new Map<Expr, Map<string, number[]>>());

/** The candidates that may pass the lookup's predicate, in their order. */
function lookUp(candidates: NodeSet, { key, value }: Lookup, current: DataNode): NodeSet {
  const index = indexesOf(candidates).getOrInsertComputed(key, () => {
    const places = new Map<string, number[]>();
    candidates.forEach((candidate, place) => {
      for (const text of (evaluate(key, candidate) as NodeSet).flatMap(spellingsOf))
        places.getOrInsert(text, []).push(place);
    });
    return places;
  });
  const wanted = evaluate(value, current) as NodeSet | string;
  const texts = typeof wanted === "string" ? [wanted] : wanted.map(({ text }) => text);
  const places = [...new Set(texts.flatMap((text) => index.get(text) ?? []))];
  return places.sort((a, b) => a - b).map((place) => candidates[place] as DataNode);
}
