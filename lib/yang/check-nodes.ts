// Rules that a node must meet with its children.
import { MAX_DEPTH, MAX_NODES } from "../model/document/limits.js";
import { type DraftItem, type DraftNode, nodesOf } from "./draft.js";
import { describe, type Statement, type Warn, YangError } from "./statement.js";

export function checkNode(node: DraftNode, warn: Warn): void {
  if (node.defaults && (node.mandatory || node.minElements)) {
    warn(node.at, `${describe(node.at)} is mandatory, so its default is ignored`);
  }
  if (!node.children) return;
  if (node.kind !== "case") checkNames(node.children);
  if (node.keys) checkKeys(node);
  for (const path of node.unique?.flat() ?? []) {
    const leaf = path.split("/").reduce<DraftNode | undefined>((parent, name) => childOf(parent, name), node);
    if (leaf?.kind !== "leaf")
      warn(node.at, `"${path}" is no leaf of ${describe(node.at)}, so its unique is not checked`);
  }
  if (node.kind === "choice" && node.defaults && !childOf(node, node.defaults[0]!)) {
    warn(node.at, `${describe(node.at)} has no case "${node.defaults[0]}" to be its default`);
  }
}

function checkKeys(list: DraftNode): void {
  for (const key of list.keys!) {
    if (childOf(list, key)?.kind !== "leaf")
      throw new YangError(list.at, `${describe(list.at)} has no key leaf "${key}"`);
  }
}

function childOf(parent: DraftNode | undefined, name: string): DraftNode | undefined {
  return nodesOf(parent?.children).find((node) => node.name === name);
}

/** Siblings share one namespace with the nodes in their choices; cases have their own (RFC 7950 section 6.2.1). */
export function checkNames(items: readonly DraftItem[], seen = new Map<string, DraftNode>()): void {
  let cases: Map<string, DraftNode> | undefined;
  for (const node of nodesOf(items)) {
    const names = node.kind === "case" ? (cases ??= new Map<string, DraftNode>()) : seen;
    const earlier = names.get(node.name);
    // Vendors name a choice like a node in or beside it, which is harmless since a choice is not in the data.
    if (earlier && (earlier.kind === "choice") === (node.kind === "choice")) {
      throw new YangError(node.at, `"${node.name}" is already defined here, at ${earlier.at.file}:${earlier.at.line}`);
    }
    if (!earlier || node.kind !== "choice") names.set(node.name, node);
    if (node.kind === "choice" || node.kind === "case") checkNames(node.children!, seen);
  }
}

interface Size {
  nodes: number;
  depth: number;
}

const sizes = new WeakMap<readonly DraftItem[], Size>();

/** Refuses groupings that multiply past the limits, without expanding them. */
export function checkSize(items: readonly DraftItem[], at: Statement): void {
  const tooDeep = (): YangError => new YangError(at, `nodes and groupings are nested more than ${MAX_DEPTH} deep`);
  const measure = (children: readonly DraftItem[], level: number): Size => {
    let size = sizes.get(children);
    if (level + (size?.depth ?? 0) > MAX_DEPTH) throw tooDeep();
    if (size) return size;
    size = { nodes: 0, depth: 0 };
    for (const item of children) {
      if (item.kind !== "uses") size.nodes++;
      if (!item.children) continue;
      const below = measure(item.children, level + 1);
      size.nodes += below.nodes;
      size.depth = Math.max(size.depth, below.depth + 1);
    }
    sizes.set(children, size);
    return size;
  };
  if (measure(items, 0).nodes > MAX_NODES) {
    throw new YangError(at, `${describe(at)} has more than ${MAX_NODES} nodes once its groupings are expanded`);
  }
}
