import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { isData, isState } from "../xpath/schema-tree.js";
import type { Constraint } from "./constraint.js";
import { expressionConstraints } from "./expressions.js";
import { structuralConstraints } from "./structure.js";

/** The constraints that a node carries. The whens of a choice or case count as those of its data nodes. */
export const constraintsOf = memo((node: SchemaNode): readonly Constraint[] => {
  if (!node.dataParent || node.kind === "case" || isState(node)) return [];
  return [
    ...(node.kind === "choice" ? [] : expressionConstraints(node)),
    ...structuralConstraints(node, node.dataParent),
  ];
});

/** The children, choices and cases among them, that configuration or an operation's parameters can have. */
export function writableChildren(node: SchemaNode): SchemaNode[] {
  return node.children.filter((child) => isData(child) && !isState(child));
}

export function isChoiceOrCase({ kind }: SchemaNode): boolean {
  return kind === "choice" || kind === "case";
}
