// The tree that constraints are judged on (RFC 7950 section 6.4.1): the data, with the defaults in use and the
// containers that have no presence.
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { SchemaNode, When } from "../schema.js";
import { defaultsOf } from "../types/value.js";
import { DataNode } from "../xpath/data-node.js";
import { evaluateText } from "../xpath/evaluate.js";
import { type Reach, reachesOf } from "../xpath/reach.js";
import { asBoolean } from "../xpath/result.js";
import { casesOf, isKey, isState } from "../xpath/schema-tree.js";
import { XPathError } from "../xpath/syntax.js";

export interface Condition extends When {
  readonly carrier: SchemaNode;
}

/** The whens of a node and of the choices and cases around it. */
export const conditionsOf = memo((node: SchemaNode): Condition[] =>
  [node, ...casesOf(node).flatMap((own) => (own.parent ? [own, own.parent] : [own]))].flatMap((carrier) =>
    carrier.when.map((when) => ({ ...when, carrier })),
  ),
);

export const conditionReaches = memo((node: SchemaNode): Reach[] =>
  conditionsOf(node).flatMap(({ carrier, xpath, context }) =>
    reachesOf(carrier, xpath, context === "self" ? node : (node.dataParent ?? node)),
  ),
);

/** Throws an XPathError if a condition cannot be evaluated. */
export function falseCondition(instance: DataNode): Condition | undefined {
  return conditionsOf(instance.schema).find(
    (when) =>
      !asBoolean(evaluateText(when.carrier, when, when.context === "self" ? instance : (instance.parent ?? instance))),
  );
}

/** Whether the whens of an absent node hold. A stand-in is their context (RFC 7950 section 7.21.5). */
export function isAllowed(parent: DataNode, node: SchemaNode): boolean {
  return !conditionsOf(node).length || !falseCondition(new DataNode(node, node.type ? "" : {}, parent));
}

/** Whether the data holds a node of this choice or case. */
export function isChosen(parent: DataNode, choiceOrCase: SchemaNode): boolean {
  return choiceOrCase.dataChildren.some((child) => parent.holds(child));
}

export const mayBeImplied = memo((node: SchemaNode): boolean => {
  if (isState(node)) return false;
  if (node.kind === "container") return !node.presence;
  return node.type !== undefined && !isKey(node) && defaultsOf(node).length > 0;
});

/** RFC 7950 section 7.9.3. */
function isInEffect(parent: DataNode, own: SchemaNode): boolean {
  const choice = own.parent ?? own;
  return isChosen(parent, own) || (choice.defaults.includes(own.name) && !isChosen(parent, choice));
}

export function accessibleTree(
  node: SchemaNode,
  tree: Tree,
  { allows = isAllowedIfKnown, isLoose = false } = {},
): DataNode {
  function implied(parent: DataNode, child: SchemaNode): DataNode[] {
    const exists =
      mayBeImplied(child) && casesOf(child).every((own) => isInEffect(parent, own)) && allows(parent, child);
    const contents = child.type ? defaultsOf(child) : [{}];
    return exists ? contents.map((data, index) => new DataNode(child, data, parent, index)) : [];
  }
  return new DataNode(node, tree, undefined, 0, { implied, isLoose });
}

function isAllowedIfKnown(parent: DataNode, node: SchemaNode): boolean {
  try {
    return isAllowed(parent, node);
  } catch (error) {
    // The when's own constraint reports this as soon as the node holds data.
    if (error instanceof XPathError) return false;
    throw error;
  }
}
