// Which parts of the data an expression can look at, worked out from the schema alone.
import type { SchemaNode } from "../schema.js";
import { ownTypes } from "../types/yang-type.js";
import { passes } from "./axes.js";
import { childNamed, expressionOf, isData, lineageOf } from "./schema-tree.js";
import { type Axis, type Call, type Expr, type LocationStep, resultType, XPathError } from "./syntax.js";

/** Every instance of `node` that shares the first `anchor` steps of its path with the context node. */
export interface Reach {
  readonly node: SchemaNode;
  readonly anchor: number;
  /** True if all that the node holds matters, false if only its existence or a leaf's value does. */
  readonly deep: boolean;
}

type Place = Omit<Reach, "deep">;

const EXISTENCE_ONLY = new Set(["count", "not", "boolean", "local-name", "name", "namespace-uri"]);

/** An expression that does not parse reaches nothing. */
export function reachesOf(carrier: SchemaNode, xpath: string, context: SchemaNode): Reach[] {
  const expr = expressionOf(carrier, xpath);
  const start = [{ node: context, anchor: lineageOf(context).length }];
  const tracer = new Tracer();
  if (!(expr instanceof XPathError)) tracer.use(expr, start, start, false);
  return tracer.reaches;
}

class Tracer {
  readonly reaches: Reach[] = [];
  /** The leafrefs that deref() is inside of, since paths may form a cycle. */
  private readonly following = new Set<SchemaNode>();

  use(expr: Expr, context: Place[], current: Place[], deep: boolean): Place[] {
    return this.record(this.trace(expr, context, current), deep);
  }

  private record(places: Place[], deep: boolean): Place[] {
    for (const place of places) this.reaches.push({ ...place, deep: deep && !place.node.type });
    return places;
  }

  /** Where the nodes that `expr` gives can be. */
  private trace(expr: Expr, context: Place[], current: Place[]): Place[] {
    switch (expr.kind) {
      case "number":
      case "literal":
        return [];
      case "negate":
        this.use(expr.operand, context, current, true);
        return [];
      case "binary": {
        const sides = [expr.left, expr.right];
        if (expr.operator === "|") return sides.flatMap((side) => this.trace(side, context, current));
        const isLogic =
          ["and", "or"].includes(expr.operator) ||
          (resultType(expr) === "boolean" && sides.some((side) => resultType(side) === "boolean"));
        for (const side of sides) this.use(side, context, current, !isLogic);
        return [];
      }
      case "call":
        return this.call(expr, context, current);
      case "filter":
        return this.filter(this.trace(expr.nodes, context, current), expr.predicates, current);
      case "path": {
        const { start } = expr;
        let places = typeof start === "string" ? context : this.trace(start, context, current);
        if (start === "root") places = places.slice(0, 1).map(({ node }) => ({ node: node.model.root, anchor: 0 }));
        for (const [at, step] of expr.steps.entries()) {
          // Going back up depends on the existence of what was gone down to.
          if (step.axis !== "child" && at > 0 && expr.steps[at - 1]?.axis !== "parent") this.record(places, false);
          places = this.filter(distinct(places.flatMap((place) => take(place, step))), step.predicates, current);
        }
        return places;
      }
    }
  }

  private filter(places: Place[], predicates: readonly Expr[], current: Place[]): Place[] {
    for (const predicate of predicates) this.use(predicate, this.record(places, false), current, false);
    return places;
  }

  private call({ name, args }: Call, context: Place[], current: Place[]): Place[] {
    if (name === "current") return current;
    const deep = !EXISTENCE_ONLY.has(name);
    if (!args.length && /^(string|normalize|number)/.test(name)) this.record(context, deep);
    const places = args.flatMap((arg) => this.use(arg, context, current, deep));
    return name === "deref" ? places.flatMap((place) => this.record(this.deref(place), false)) : [];
  }

  private deref(place: Place): Place[] {
    const { node } = place;
    if (this.following.has(node)) return [];
    this.following.add(node);
    const targets = ownTypes(node.type).flatMap((type) => {
      // An instance-identifier can point anywhere.
      if (type.base === "instance-identifier") this.record([{ node: node.model.root, anchor: 0 }], true);
      const path = type.base === "leafref" && expressionOf(node, type.path);
      return !path || path instanceof XPathError ? [] : this.trace(path, [place], [place]);
    });
    this.following.delete(node);
    return targets;
  }
}

function distinct(places: readonly Place[]): Place[] {
  const anchors = new Map<SchemaNode, number>();
  for (const { node, anchor } of places) anchors.set(node, Math.min(anchor, anchors.get(node) ?? anchor));
  return Array.from(anchors, ([node, anchor]) => ({ node, anchor }));
}

function take(place: Place, { axis, test }: LocationStep): Place[] {
  if (axis === "child" && test.kind === "name" && test.module && test.name !== "*") {
    const node = childNamed(place.node, test.module, test.name);
    return node?.config ? [{ node, anchor: place.anchor }] : [];
  }
  // A leaf stands for its own text node.
  const text = test.kind !== "name" && axis === "child" && place.node.type ? [place] : [];
  return [
    ...text,
    ...onAxis(place, axis).filter(({ node }) => (test.kind === "text" ? node.type : passes(node, test))),
  ];
}

function onAxis(place: Place, axis: Axis): Place[] {
  switch (axis) {
    case "self":
      return [place];
    case "child":
      return below(place);
    case "parent":
      return upFrom(place).slice(1, 2);
    case "ancestor":
      return upFrom(place).slice(1);
    case "ancestor-or-self":
      return upFrom(place);
    case "descendant":
      return downFrom(place).slice(1);
    case "descendant-or-self":
      return downFrom(place);
    case "following-sibling":
    case "preceding-sibling":
      return onAxis(place, "parent").flatMap(below);
    case "following":
    case "preceding":
      return downFrom({ node: place.node.model.root, anchor: 0 });
    case "attribute":
    case "namespace":
      return [];
  }
}

function below({ node, anchor }: Place): Place[] {
  return node.dataChildren.filter((child) => child.config && isData(child)).map((child) => ({ node: child, anchor }));
}

function downFrom(place: Place): Place[] {
  return [place, ...below(place).flatMap(downFrom)];
}

function upFrom(place: Place): Place[] {
  const node = place.node.dataParent;
  return [place, ...(node ? upFrom({ node, anchor: Math.min(place.anchor, lineageOf(node).length) }) : [])];
}
