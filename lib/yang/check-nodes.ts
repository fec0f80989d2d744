// Rules that a node must meet with its children.
import { type DraftItem, type DraftNode, nodesOf } from "./draft.js";
import { RULES } from "./grammar.js";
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

/** A refine or deviate statement without the substatements that its target cannot have. */
export function applicableTo(target: DraftNode, statement: Statement, warn: Warn): Statement {
  const { substatements } = RULES.get(target.kind)!;
  const children = statement.children.filter((child) => {
    const applies = substatements.has(child.keyword) || child.keyword.includes(":");
    if (!applies)
      warn(child, `"${child.keyword}" does not apply to the ${target.kind} "${target.name}" and is ignored`);
    return applies;
  });
  return { ...statement, children };
}

/** A list can have no entries if a feature takes away one of its keys, which YANG 1.0 allows. */
export function lacksKey(list: DraftNode): boolean {
  return list.keys?.some((key) => childOf(list, key)!.disabled) ?? false;
}
