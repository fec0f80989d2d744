// XPath 1.0 sections 2.2 and 2.3. YANG data has no attributes, namespace nodes, comments or instructions.
import type { SchemaNode } from "../schema.js";
import type { DataNode } from "./data-node.js";
import { childNamed } from "./schema-tree.js";
import type { Axis, LocationStep } from "./syntax.js";

/** What the step's axis and node test select, nearest first. */
export function along(node: DataNode, { axis, test }: LocationStep): readonly DataNode[] {
  if (axis === "child" && test.kind === "name" && test.module && test.name !== "*") {
    const child = childNamed(node.schema, test.module, test.name);
    return child ? node.children(child) : [];
  }
  const nodes = onAxis(node, axis);
  // A sibling axis goes through all siblings, however few it gives.
  node.view.spend?.(axis.endsWith("sibling") ? (node.parent?.allChildren().length ?? 0) : nodes.length);
  if (test.kind === "node") return nodes;
  return nodes.filter(({ schema, isText }) => (isText ? test.kind === "text" : passes(schema, test)));
}

export function passes(node: SchemaNode, test: LocationStep["test"]): boolean {
  if (test.kind !== "name") return test.kind === "node";
  return (
    node.kind !== "root" &&
    (test.name === "*" || test.name === node.name) &&
    (test.module ?? node.module) === node.module
  );
}

function onAxis(node: DataNode, axis: Axis): readonly DataNode[] {
  switch (axis) {
    case "self":
      return [node];
    case "child":
      return node.allChildren();
    case "parent":
      return node.parent ? [node.parent] : [];
    case "ancestor":
      return upFrom(node.parent);
    case "ancestor-or-self":
      return upFrom(node);
    case "descendant":
      return node.allChildren().flatMap(downFrom);
    case "descendant-or-self":
      return downFrom(node);
    case "following-sibling":
      return siblingsAfter(node);
    case "preceding-sibling":
      return siblingsBefore(node);
    case "following":
      return upFrom(node).flatMap(siblingsAfter).flatMap(downFrom);
    case "preceding":
      return upFrom(node)
        .flatMap(siblingsBefore)
        .flatMap((sibling) => downFrom(sibling).reverse());
    case "attribute":
    case "namespace":
      return [];
  }
}

function upFrom(node: DataNode | undefined): DataNode[] {
  return node ? [node, ...upFrom(node.parent)] : [];
}

function downFrom(node: DataNode): DataNode[] {
  return [node, ...node.allChildren().flatMap(downFrom)];
}

function siblingsAfter(node: DataNode): DataNode[] {
  const siblings = node.parent?.allChildren() ?? [];
  return siblings.slice(siblings.indexOf(node) + 1);
}

function siblingsBefore(node: DataNode): DataNode[] {
  const siblings = node.parent?.allChildren() ?? [];
  return siblings.slice(0, Math.max(0, siblings.indexOf(node))).reverse();
}
