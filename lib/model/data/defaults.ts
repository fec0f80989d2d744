// The value in effect for a leaf that is not set (RFC 7950 section 7.6.1).
import type { Model, SchemaNode } from "../schema.js";
import { defaultsOf } from "../types/value.js";
import type { InstancePath } from "./path.js";
import { getAt } from "./select.js";
import { type Data, isTree, memberOf, type Tree } from "./tree.js";
import { lineage } from "./walk.js";

function inChosenCase(node: SchemaNode, siblings: Data | undefined): boolean {
  const isSet = ({ dataChildren }: SchemaNode): boolean =>
    isTree(siblings) && dataChildren.some(({ member }) => memberOf(siblings, member) !== undefined);
  for (let own = node.parent; own?.kind === "case" && own.parent; own = own.parent.parent) {
    if (isSet(own)) return true;
    if (isSet(own.parent) || !own.parent.defaults.includes(own.name)) return false;
  }
  return true;
}

/** As `getAt`, but a leaf or leaf-list that is not set gives its default, if its parent is there. */
export function valueAt(model: Model, tree: Tree, path: InstancePath): Data | undefined {
  const data = getAt(tree, path);
  if (data !== undefined) return data;
  for (const { node, path: reached } of lineage(model.root, path)) {
    if (getAt(tree, reached) !== undefined) continue;
    if (reached.at(-1)?.keys || node.presence || !inChosenCase(node, getAt(tree, reached.slice(0, -1)))) break;
    const defaults = node.type ? defaultsOf(node) : [];
    if (defaults.length > 0) return node.kind === "leaf" ? defaults[0] : defaults;
  }
  return undefined;
}
