// Subtree filtering (RFC 6241 section 6), as the paths that a filter selects.
import { stepTo, type InstancePath, type Step } from "../../lib/model/data/path.js";
import { entriesOf, getAt } from "../../lib/model/data/select.js";
import { isTree, memberOf, type Tree, type Value } from "../../lib/model/data/tree.js";
import type { SchemaNode } from "../../lib/model/schema.js";
import { decodeValue } from "../../lib/model/xml/decode-value.js";
import { schemaChild } from "../../lib/model/xml/decode.js";
import type { XmlElement } from "../../lib/model/xml/element.js";

/** What one set of sibling filter elements selects in `tree`, an instance of `parent` at `path`. */
export function selectSubtrees(
  parent: SchemaNode,
  tree: Tree,
  filters: readonly XmlElement[],
  path: InstancePath = [],
): InstancePath[] {
  const matches = filters.filter(isContentMatch).map((filter) => matchingLeaves(parent, tree, filter));
  if (filters.length === 0 || matches.some((steps) => steps.length === 0)) return [];
  if (matches.length === filters.length) return [path];
  const others = filters
    .filter((filter) => !isContentMatch(filter))
    .flatMap((filter) => nodesNamed(parent, tree, filter).flatMap((node) => selectBelow(node, tree, filter, path)));
  return [...matches.flat().map((step) => [...path, step]), ...others];
}

function isContentMatch({ children, text }: XmlElement): boolean {
  return children.length === 0 && text.trim() !== "";
}

/** An element with no namespace matches in every module (section 6.2.1), and our data has no attributes to match. */
function nodesNamed(parent: SchemaNode, tree: Tree, filter: XmlElement): SchemaNode[] {
  if (filter.attributes.length > 0) return [];
  const nodes = filter.namespace ? [schemaChild(parent, filter)] : Object.keys(tree).map((each) => parent.child(each));
  return nodes.flatMap((node) => (node?.name === filter.name && memberOf(tree, node.member) !== undefined ? node : []));
}

/** White space around the text is ignored (section 6.2.5). Most devices also find a value that really has it. */
function valuesOf(leaf: SchemaNode, filter: XmlElement): Value[] {
  return [...new Set([filter.text, filter.text.trim()])].map((text) => decodeValue(leaf, { ...filter, text }));
}

function matchingLeaves(parent: SchemaNode, tree: Tree, filter: XmlElement): Step[] {
  return nodesNamed(parent, tree, filter).flatMap((node): Step[] => {
    if (!node.type) return [];
    const wanted = valuesOf(node, filter);
    const data = memberOf(tree, node.member);
    if (node.kind === "leaf") return wanted.includes(data as Value) ? [{ member: node.member }] : [];
    return wanted.filter((value) => entriesOf(data).includes(value)).map((value) => stepTo(node, value));
  });
}

function selectBelow(node: SchemaNode, tree: Tree, filter: XmlElement, path: InstancePath): InstancePath[] {
  const whole = { member: node.member };
  if (filter.children.length === 0) return [[...path, whole]];
  const instances = node.kind === "list" ? entriesToTry(node, tree, filter) : [memberOf(tree, node.member)];
  return instances.filter(isTree).flatMap((instance) => {
    const step = node.kind === "list" ? stepTo(node, instance) : whole;
    return selectSubtrees(node, instance, filter.children, [...path, step]);
  });
}

/** A filter that gives every key needs no scan of the list. */
function entriesToTry(list: SchemaNode, tree: Tree, filter: XmlElement): readonly unknown[] {
  const keys = filter.children.filter(isContentMatch).flatMap((child) => {
    const leaf = schemaChild(list, child);
    const values = leaf && list.keys.includes(leaf.member) ? valuesOf(leaf, child) : [];
    return leaf && values.length === 1 ? [[leaf.member, values[0]] as [string, Value]] : [];
  });
  if (keys.length === 0 || new Map(keys).size < list.keys.length) return entriesOf(memberOf(tree, list.member));
  return [getAt(tree, [{ member: list.member, keys: Object.fromEntries(keys) }])];
}
