import { entriesOf } from "../lib/model/data/select.js";
import { isTree, type Data, type Tree } from "../lib/model/data/tree.js";
import type { SchemaNode } from "../lib/model/schema.js";

/** Rebuilds a tree from the leaves up, passing the root and each container and list entry through `change`. */
export function mapTree(node: SchemaNode, tree: Tree, change: (node: SchemaNode, tree: Tree) => Tree): Tree {
  const members = Object.entries(tree).flatMap(([member, data]): [string, Data][] => {
    const child = node.child(member);
    if (child?.kind === "list")
      return [[member, entriesOf(data).map((entry) => mapTree(child, entry as Tree, change))]];
    if (child?.kind !== "container" || !isTree(data)) return [[member, data]];
    const inner = mapTree(child, data, change);
    return child.presence || Object.keys(inner).length > 0 ? [[member, inner]] : [];
  });
  return change(node, Object.fromEntries(members));
}

/** The tree less the members that `unwanted` picks out. List keys always stay. */
export function without(root: SchemaNode, tree: Tree, unwanted: (node: SchemaNode, data: Data) => boolean): Tree {
  return mapTree(root, tree, (parent, inner) => {
    const kept = Object.entries(inner).filter(([member, data]) => {
      const node = parent.child(member);
      return !node || parent.keys.includes(member) || !unwanted(node, data);
    });
    return Object.fromEntries(kept);
  });
}
