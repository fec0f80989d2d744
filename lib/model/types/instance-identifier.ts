// RFC 7950 section 9.13, and its JSON form in RFC 7951 section 6.11.
import type { Value } from "../data/tree.js";
import { isSequence } from "../data/walk.js";
import type { Model, SchemaNode } from "../schema.js";
import { parseXPath } from "../xpath/parse.js";
import { childNamed } from "../xpath/schema-tree.js";
import { type Expr, type LocationStep, XPathError } from "../xpath/syntax.js";
import { isText, lexical, type Reading, Refusal } from "./codec.js";
import { codecOf } from "./codec-of.js";

export interface InstanceStep {
  readonly node: SchemaNode;
  /** A list's key leaves, or the leaf-list itself, with their values. */
  readonly keys: readonly (readonly [leaf: SchemaNode, value: Value])[];
  readonly position?: number;
}

export function parseInstanceIdentifier(model: Model, raw: unknown, reading: Reading): InstanceStep[] | Refusal {
  if (typeof raw !== "string") return new Refusal("is not a path");
  try {
    const expr = parseXPath(raw, (prefix) => (prefix ? (reading.moduleOfPrefix?.(prefix) ?? prefix) : undefined));
    if (expr.kind !== "path" || expr.start !== "root" || !expr.steps.length)
      return new Refusal("is not an absolute path");
    let node = model.root;
    return expr.steps.map((step) => {
      node = childFor(node, step);
      return select(node, step.predicates, isText(reading) ? reading : { form: "text" });
    });
  } catch (error) {
    if (error instanceof XPathError) return new Refusal(`is not the path of one node: ${error.message}`);
    throw error;
  }
}

/** With RFC 7951 member names and canonical values, unless `name` and `text` give others. */
export function formatInstanceIdentifier(
  steps: readonly InstanceStep[],
  name = (node: SchemaNode): string => node.member,
  text = (_leaf: SchemaNode, value: Value): string => lexical(value),
): string {
  const parts = steps.map(({ node, keys, position }) => {
    const predicates = keys.map(
      ([leaf, value]) => `[${leaf === node ? "." : name(leaf)}=${quoted(text(leaf, value))}]`,
    );
    return `/${name(node)}${predicates.join("")}${position ? `[${position}]` : ""}`;
  });
  return parts.join("");
}

function quoted(text: string): string {
  return text.includes("'") ? `"${text}"` : `'${text}'`;
}

function childFor(parent: SchemaNode, { axis, test }: LocationStep): SchemaNode {
  if (axis !== "child" || test.kind !== "name") throw new XPathError("each step must be a name");
  const child = childNamed(parent, test.module ?? parent.module, test.name);
  if (!child) throw new XPathError(`${parent.path || "/"} has no ${test.name}`);
  return child;
}

function select(node: SchemaNode, predicates: readonly Expr[], reading: Reading): InstanceStep {
  const [first] = predicates;
  if (first?.kind === "number" && predicates.length === 1 && isSequence(node) && !node.config) {
    if (Number.isInteger(first.value) && first.value > 0) return { node, keys: [], position: first.value };
  }
  const leaves = node.kind === "leaf-list" ? [node] : node.keys.flatMap((key) => node.child(key) ?? []);
  const given = new Map(predicates.map((predicate) => equality(node, predicate)));
  if (predicates.length !== leaves.length || leaves.some((leaf) => !given.has(leaf)) || (isSequence(node) && !first)) {
    throw new XPathError(`${node.name} needs ${leaves.map(({ name }) => name).join(" and ") || "no key"}`);
  }
  const keys = leaves.map((leaf) => {
    const value = codecOf(leaf)(given.get(leaf), reading);
    if (value instanceof Refusal) throw new XPathError(`its ${leaf.name} ${value.reason}`);
    return [leaf, value] as const;
  });
  return { node, keys };
}

function equality(node: SchemaNode, predicate: Expr): [SchemaNode, string] {
  if (predicate.kind === "binary" && predicate.operator === "=") {
    const { left, right } = predicate;
    const [step, ...more] = left.kind === "path" && left.start === "context" ? left.steps : [];
    if (step && !more.length && (right.kind === "literal" || right.kind === "number")) {
      return [step.axis === "self" ? node : childFor(node, step), String(right.value)];
    }
  }
  throw new XPathError("each predicate must be [key='value']");
}
