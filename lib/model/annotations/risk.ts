import type { Annotation } from "../annotation.js";
import type { SchemaNode } from "../schema.js";

export type Risk = NonNullable<Annotation["risk"]>;

/** The node's own risk, else that of its nearest ancestor that has one. */
export function riskOf(node: SchemaNode): Risk {
  return node.annotation?.risk ?? (node.dataParent ? riskOf(node.dataParent) : "normal");
}

/** Whether no write to this node, or to anything below it, can affect forwarding or management. */
export function isHarmless(node: SchemaNode): boolean {
  return riskOf(node) === "harmless" && node.dataChildren.every((child) => !child.config || isHarmless(child));
}
