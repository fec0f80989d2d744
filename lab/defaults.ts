// Trees with and without their default values (RFC 6243 section 3). Results are kept, for large devices.
import { isDeepStrictEqual } from "node:util";
import { type Data, type Tree } from "../lib/model/data/tree.js";
import { isSequence } from "../lib/model/data/walk.js";
import { memo } from "../lib/model/memo.js";
import type { Model } from "../lib/model/schema.js";
import { defaultsOf } from "../lib/model/types/value.js";
import { accessibleTree } from "../lib/model/validate/accessible-tree.js";
import type { DataNode } from "../lib/model/xpath/data-node.js";
import { without } from "./map-tree.js";

type Transform = (model: Model, tree: Tree) => Tree;

function kept(transform: Transform): Transform {
  const forModel = memo((model: Model) => memo((tree: Tree) => transform(model, tree)));
  return (model, tree) => forModel(model)(tree);
}

export const trimDefaults = kept((model, tree) =>
  without(model.root, tree, (node, data) => {
    return node.type !== undefined && isDeepStrictEqual(node.kind === "leaf" ? [data] : data, defaultsOf(node));
  }),
);

export const fillDefaults = kept((model, tree) => contentOf(accessibleTree(model.root, tree)) as Tree);

function contentOf(instance: DataNode): Data {
  const { schema, data } = instance;
  if (schema.kind !== "root" && schema.kind !== "container" && schema.kind !== "list") return data;
  const members = schema.dataChildren.flatMap((child): [string, Data][] => {
    const contents = instance.children(child).map(contentOf);
    const [first] = contents;
    const isEmpty = child.kind === "container" && !child.presence && Object.keys(first ?? {}).length === 0;
    if (first === undefined || isEmpty) return [];
    return [[child.member, isSequence(child) ? (contents as Data) : first]];
  });
  return Object.fromEntries(members);
}
