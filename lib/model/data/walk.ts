import type { SchemaNode } from "../schema.js";
import { type InstancePath, stepTo } from "./path.js";
import { entriesOf } from "./select.js";
import { type Data, isTree } from "./tree.js";

export interface Instance {
  readonly node: SchemaNode;
  readonly path: InstancePath;
  readonly data: Data;
}

export const isSequence = ({ kind }: SchemaNode): boolean => kind === "list" || kind === "leaf-list";

/** Every node in `data`, parents first. A list gives its entries; members outside the schema are passed over. */
export function* walk(node: SchemaNode, path: InstancePath, data: Data): Generator<Instance> {
  if (isSequence(node) && !path.at(-1)?.keys) {
    for (const entry of entriesOf(data)) yield* walk(node, [...path.slice(0, -1), stepTo(node, entry)], entry);
    return;
  }
  yield { node, path, data };
  if (node.dataChildren.length === 0 || !isTree(data)) return;
  for (const [member, value] of Object.entries(data)) {
    const child = node.child(member);
    if (child) yield* walk(child, [...path, { member }], value);
  }
}

/** The nodes on the way to `path`, itself included. */
export function* lineage(root: SchemaNode, path: InstancePath): Generator<Omit<Instance, "data">> {
  let node: SchemaNode | undefined = root;
  for (const [depth, { member }] of path.entries()) {
    node = node?.child(member);
    if (node) yield { node, path: path.slice(0, depth + 1) };
  }
}
