// RFC 7951 trees to XML elements (RFC 7950 sections 7.5.7 to 7.11.2). Every function may throw XmlError.
import type { Data, Tree, Value } from "../data/tree.js";
import type { Model, SchemaNode } from "../schema.js";
import { formatText } from "../types/value.js";
import { encodeLoose, whole } from "./anydata.js";
import { declare, element, type Prefixes, type XmlElement } from "./element.js";

export function namespaceOf(node: SchemaNode): string {
  return node.model.module(node.module)?.namespace ?? "";
}

/** The elements for a tree's members: keys first in key order, then schema order, then those with no schema. */
export function encodeTree(parent: SchemaNode, tree: Tree): XmlElement[] {
  const members = Object.keys(tree).map((member) => ({ member, node: parent.child(member) }));
  if (members.length > 1) members.sort((a, b) => rank(a.node) - rank(b.node));
  return members.flatMap(({ member, node }) =>
    node ? encodeNode(node, tree[member]!) : encodeLoose(parent.model, namespaceOf(parent), member, tree[member]!),
  );
}

/** One element, or one for each entry of a list or leaf-list. */
export function encodeNode(node: SchemaNode, data: Data): XmlElement[] {
  const repeats = node.kind === "list" || node.kind === "leaf-list";
  return (repeats ? (data as readonly Data[]) : [data]).map((instance) => encodeInstance(node, instance));
}

/** A leaf, a container, anydata, or one entry of a list or leaf-list. */
export function encodeInstance(node: SchemaNode, data: Data): XmlElement {
  if (node.kind === "leaf" || node.kind === "leaf-list") {
    const { text, modules } = formatText(node, data as Value);
    return element(namespaceOf(node), node.name, whole(text, node.path), {
      prefixes: modulePrefixes(node.model, modules),
    });
  }
  if (node.kind === "anydata" || node.kind === "anyxml")
    return encodeLoose(node.model, namespaceOf(node), node.name, data)[0] ?? element(namespaceOf(node), node.name);
  return element(namespaceOf(node), node.name, encodeTree(node, data as Tree));
}

/** Declares each module's name as a prefix. */
export function modulePrefixes(model: Model, modules: Iterable<string>, outer?: Prefixes): Prefixes | undefined {
  const known = [...modules].flatMap((name) => model.module(name) ?? []);
  return declare(
    known.map(({ name, namespace }) => [name, namespace]),
    outer,
  );
}

const ranks = new WeakMap<SchemaNode, number>();

/** Where a node's elements go among their siblings. */
export function rank(node: SchemaNode | undefined): number {
  const parent = node?.dataParent;
  if (!node || !parent) return Number.MAX_SAFE_INTEGER;
  // Top-level nodes have no order, and listing them would open every Document.
  if (parent.kind === "root") return 0;
  if (!ranks.has(node)) {
    parent.dataChildren.forEach((child, index) => {
      const key = parent.keys.indexOf(child.member);
      ranks.set(child, key < 0 ? index : key - parent.keys.length);
    });
  }
  return ranks.get(node)!;
}
