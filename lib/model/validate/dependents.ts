// From a node to the constraints that look at it.
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import type { Reach } from "../xpath/reach.js";
import { isData, lineageOf } from "../xpath/schema-tree.js";
import type { Constraint } from "./constraint.js";
import { constraintsOf, isChoiceOrCase } from "./constraints-of.js";

export interface Dependent extends Reach {
  readonly constraint: Constraint;
}

type Index = Map<SchemaNode, Dependent[]>;

export const dependentsOf = memo((node: SchemaNode): Dependent[] => {
  if (isChoiceOrCase(node)) return [];
  // Unique, `.` and `..` reach a node without a name test for it, and so does a wildcard.
  const near = [...lineageOf(node), ...node.dataChildren].map(ownIndex);
  const indexes = [indexNaming(node.model, node.name), indexNaming(node.model, "*"), ...near];
  return indexes.flatMap((index) => index.get(node) ?? []);
});

const ownIndex = memo((carrier: SchemaNode) => indexOf([carrier]));
const indexesByName = memo((_model: Model) => new Map<string, Index>());

function indexNaming(model: Model, name: string): Index {
  return indexesByName(model).getOrInsertComputed(name, () =>
    indexOf(model.constraintsNaming(name).flatMap((node) => (isChoiceOrCase(node) ? node.dataChildren : [node]))),
  );
}

function indexOf(carriers: readonly SchemaNode[]): Index {
  const index: Index = new Map();
  for (const constraint of carriers.filter((node) => node.config && isData(node)).flatMap(constraintsOf)) {
    for (const reach of constraint.reaches()) index.getOrInsert(reach.node, []).push({ ...reach, constraint });
  }
  return index;
}
