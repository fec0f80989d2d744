// The operations that a node takes, and what an agent should know before each.
import type { WriteOperation } from "../annotation.js";
import { isProtocolOperation } from "../annotations/protocol.js";
import { riskOf } from "../annotations/risk.js";
import type { Model, SchemaNode } from "../schema.js";
import { isKey, lineageOf } from "../xpath/schema-tree.js";
import { holdsFields, isOperation, notesOf } from "./field.js";

const REVERSES: Readonly<Record<WriteOperation, WriteOperation>> = {
  create: "delete",
  update: "update",
  replace: "replace",
  delete: "create",
};

/** The rpc, action or notification that the node is, or is part of. */
export function messageOf(node: SchemaNode): SchemaNode | undefined {
  return lineageOf(node).find((above) => isOperation(above) || above.kind === "notification");
}

/** Whether a request can name this top-level node. */
export function isTarget(model: Model, node: Pick<SchemaNode, "kind" | "member">): boolean {
  return node.kind !== "notification" && !isProtocolOperation(model, node);
}

export function operationLines(node: SchemaNode): string[] {
  const message = messageOf(node);
  if (message?.kind === "notification") return ["- None: the device sends this notification by itself."];
  if (message && !isTarget(node.model, message)) return ["- None: naim itself manages the session and its datastores."];
  if (message) return [`- ${message.kind}: \`values\` holds the input of ${message.name}. It cannot be undone.`];
  if (!node.config) return ["- get. Read-only."];
  if (isKey(node)) return ["- get, get-config. A key is set by creating its entry, and cannot be changed."];
  const reverses = Object.entries({ ...REVERSES, ...node.annotation?.reversedBy }).filter(([a, b]) => a !== b);
  const risk = riskOf(node);
  return [
    "- get, get-config",
    `- create (must not exist), update (merges), replace, delete (must exist). \`values\` is ${valuesText(node)}.`,
    `- To compensate: ${reverses.map(([done, undo]) => `${undo} for ${done}`).join(", ")}, else write the old values.`,
    ...(risk === "normal" ? [] : [`- Risk: ${risk}.`]),
  ];
}

function valuesText(node: SchemaNode): string {
  if (holdsFields(node)) return "an object of the fields";
  return node.kind === "leaf-list" ? "an array of values" : "the value";
}

/** The node's preconditions and side effects, then those of its ancestors, which a write to it updates. */
export function guidanceLines(node: SchemaNode): string[] {
  const above = node.config ? lineageOf(node).slice(0, -1).reverse() : [];
  return [
    ...notesOf(node),
    ...above.flatMap((ancestor) => notesOf(ancestor, "update").map((note) => `${ancestor.name}: ${note}`)),
  ].map((note) => `- ${note}`);
}

/** Whether someone has said what writing this node does, here or higher up. */
export function isExplained(node: SchemaNode): boolean {
  return lineageOf(node).some(
    ({ annotation }) => annotation?.sideEffects || annotation?.preconditions || annotation?.risk === "harmless",
  );
}
