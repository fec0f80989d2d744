// Facts about a whole model. They are stored beside its Documents, so that no process needs to open them all.
import type { NodeKind } from "../schema.js";
import { ownTypes } from "../types/yang-type.js";
import { type DocumentItem, groupingOf, moduleOf, type NaimDocument, type NodeFacts } from "./document.js";
import type { LinkedModel } from "./linked-model.js";
import { flatten, type LinkedNode } from "./linked-node.js";
import { formatStep } from "./schema-path.js";

export interface TopLevelEntry {
  readonly member: string;
  readonly kind: NodeKind;
  readonly config: boolean;
  readonly document: string;
}

export interface IdentityIndex {
  /** Each base with the identities derived directly from it. */
  readonly derived: readonly (readonly [string, readonly string[]])[];
  readonly disabled: readonly string[];
}

export interface ConstraintIndex {
  /** The nodes that have a must, a when or a leafref, and their ancestors, each as a step of a schema path. */
  readonly steps: readonly string[];
  /** For each step, the position of the one before it; -1 at the top level. */
  readonly parents: readonly number[];
  /** Each name that is tested for, with the positions of the nodes that do so. */
  readonly names: readonly (readonly [string, readonly number[]])[];
}

/** What an instance-identifier is indexed under, since it may name any node. No YANG name is like it. */
export const ANY_NODE = "(any node)";

export function indexTopLevel(model: LinkedModel): TopLevelEntry[] {
  return model.root.children.flatMap((top) =>
    flatten([top], undefined).map(({ member, kind, config }) => ({
      member,
      kind,
      config,
      document: top.document!.name,
    })),
  );
}

export function indexIdentities(model: LinkedModel): IdentityIndex {
  const derived = new Map<string, string[]>();
  const disabled: string[] = [];
  for (const entry of model.source.catalog) {
    for (const identity of model.document(entry.name).identities ?? []) {
      const name = `${moduleOf(entry)}:${identity.name}`;
      for (const base of identity.bases ?? []) append(derived, base, name);
      if (identity.disabled) disabled.push(name);
    }
  }
  return { derived: [...derived], disabled };
}

/** Links no subtree that has no constraint. */
export function indexConstraints(model: LinkedModel): ConstraintIndex {
  const [steps, parents]: [string[], number[]] = [[], []];
  const names = new Map<string, number[]>();
  const tested = new Map<string, string[]>();
  const constrainedBelow = subtreeSum((node) => expressionsOf(model, node).length);
  const walk = (parent: LinkedNode, parentPosition: number): void => {
    for (const node of parent.children) {
      const expressions = expressionsOf(model, node.source);
      const descend = node.overlay !== undefined || constrainedBelow(node.document!, node.source.children) > 0;
      if (expressions.length === 0 && !descend) continue;
      const position = steps.push(formatStep(node, parent.module)) - 1;
      parents.push(parentPosition);
      for (const xpath of expressions) {
        for (const name of xpath === ANY_NODE ? [ANY_NODE] : tested.getOrInsertComputed(xpath, namesTested)) {
          if (names.get(name)?.at(-1) !== position) append(names, name, position);
        }
      }
      if (descend) walk(node, position);
    }
  };
  walk(model.root, -1);
  return { steps, parents, names: [...names] };
}

/** Every schema node but the root, inputs and outputs. */
export function countNodes(model: LinkedModel): number {
  const weight = ({ kind }: { kind: NodeKind }): number => (kind === "input" || kind === "output" ? 0 : 1);
  const plainCount = subtreeSum(weight);
  const below = (node: LinkedNode): number =>
    node.overlay
      ? node.children.reduce((sum, child) => sum + weight(child) + below(child), 0)
      : plainCount(node.document!, node.source.children);
  return below(model.root);
}

/** Adds up a weight over subtrees, without expanding a grouping more than once. */
function subtreeSum(
  weight: (node: NodeFacts) => number,
): (document: NaimDocument, items: readonly DocumentItem[] | undefined) => number {
  const sums = new Map<readonly DocumentItem[], number>();
  return function sum(document, items): number {
    if (!items) return 0;
    let total = sums.get(items);
    if (total !== undefined) return total;
    total = 0;
    for (const item of items) {
      if (item.kind === "uses") total += sum(document, groupingOf(document, item.name).children);
      else total += weight(item) + sum(document, item.children);
    }
    sums.set(items, total);
    return total;
  };
}

function expressionsOf(model: LinkedModel, { must, when, type }: Pick<NodeFacts, "must" | "when" | "type">): string[] {
  const expressions: string[] = [];
  if (must) for (const { xpath } of must) expressions.push(xpath);
  if (when) for (const { xpath } of when) expressions.push(xpath);
  if (
    type &&
    (type.path !== undefined || type.types || type.name === "instance-identifier" || type.name.includes(":"))
  ) {
    for (const member of ownTypes(model.types.resolve(type).type)) {
      if (member.base === "leafref") expressions.push(member.path);
      if (member.base === "instance-identifier" && member.requireInstance) expressions.push(ANY_NODE);
    }
  }
  return expressions;
}

const XPATH_TOKEN = /"[^"]*"|'[^']*'|[\d.]+|(?:[A-Za-z_][\w.-]*:)?([A-Za-z_][\w.-]*|\*)(\s*(?:\(|::))?|::|\S/g;

/** A name after an operand is an operator, and one before "(" or "::" a function or axis (XPath 1.0 section 3.7). */
function namesTested(xpath: string): string[] {
  const names: string[] = [];
  let afterOperand = false;
  for (const [token, name, opening] of xpath.matchAll(XPATH_TOKEN)) {
    if (name === undefined) afterOperand = /^["'\d.)\]]/.test(token);
    else if (afterOperand || opening) afterOperand = false;
    else {
      names.push(name);
      afterOperand = true;
    }
  }
  return names;
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  lists.getOrInsert(key, []).push(value);
}
