// The schema as XPath sees it: no choices or cases, and an operation's parameters directly under the operation.
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { parseXPath } from "./parse.js";
import { type Expr, XPathError } from "./syntax.js";

const parsedIn = memo((_model: Model) => new Map<string, Expr | XPathError>());

/** A must, when or path of `carrier`, parsed once however many nodes share it. */
export function expressionOf(carrier: SchemaNode, text: string, writtenIn = carrier.module): Expr | XPathError {
  return parsedIn(carrier.model).getOrInsertComputed(`${carrier.module} ${writtenIn} ${text}`, () => {
    try {
      return parseXPath(text, (prefix) => prefix || carrier.module, writtenIn);
    } catch (error) {
      if (error instanceof XPathError) return error;
      throw error;
    }
  });
}

export function parentOf(node: SchemaNode): SchemaNode | undefined {
  return node.kind === "input" || node.kind === "output" ? node.dataParent?.dataParent : node.dataParent;
}

export function childNamed(parent: SchemaNode, module: string, name: string): SchemaNode | undefined {
  return parent.child(module === parent.module ? name : `${module}:${name}`);
}

export function isData({ kind }: SchemaNode): boolean {
  return kind !== "rpc" && kind !== "action" && kind !== "notification";
}

export function isKey(node: SchemaNode): boolean {
  return node.dataParent?.keys.includes(node.member) ?? false;
}

/** What only the device sets. An operation's parameters are neither configuration nor state. */
export function isState(node: SchemaNode): boolean {
  return !node.config && node.kind !== "root" && lineageOf(node).every(isData);
}

/** The node's data ancestors from the top down, then the node; empty for the root. */
export const lineageOf: (node: SchemaNode) => readonly SchemaNode[] = memo((node) =>
  node.dataParent ? [...lineageOf(node.dataParent), node] : [],
);

/** The cases between a node and its data parent, innermost first. */
export const casesOf: (node: SchemaNode) => readonly SchemaNode[] = memo(({ parent }) => {
  if (parent?.kind === "case") return [parent, ...casesOf(parent)];
  return parent?.kind === "choice" ? casesOf(parent) : [];
});
