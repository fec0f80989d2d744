// Judges a whole configuration, or a whole subtree.
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import type { DataNode } from "../xpath/data-node.js";
import { accessibleTree, mayBeImplied } from "./accessible-tree.js";
import { Checker, type Constraint, type Violation } from "./constraint.js";
import { constraintsOf, isChoiceOrCase, writableChildren } from "./constraints-of.js";
import { decodeJson, type Problem } from "./decode.js";

export interface Verdict {
  /** Faults in names and values. While there are any, constraints are not judged. */
  readonly problems: Problem[];
  readonly violations: Violation[];
  readonly unchecked: string[];
}

/** Validates a configuration in the JSON of RFC 7951. */
export function validateConfig(model: Model, raw: unknown): Verdict {
  const { value, problems } = decodeJson(model.root, raw, { mode: "strict", content: "config" });
  const checker = new Checker();
  const violations = problems.length ? [] : checkSubtree(accessibleTree(model.root, value as Tree), checker);
  return { problems, violations, unchecked: [...checker.unchecked] };
}

export function checkSubtree(
  top: DataNode,
  checker: Checker,
  applies?: (constraint: Constraint) => boolean,
): Violation[] {
  const violations: Violation[] = [];
  function visit(instance: DataNode): void {
    const { constraints, children } = agendaOf(instance.schema);
    for (const constraint of constraints) {
      if (applies?.(constraint) === false) continue;
      for (const violation of checker.check(constraint, instance)) violations.push(violation);
    }
    for (const child of children) {
      if (instance.holds(child) || mattersIfAbsent(child)) instance.children(child).forEach(visit);
    }
  }
  visit(top);
  return violations;
}

interface Agenda {
  /** What is checked on each instance of the node. */
  readonly constraints: readonly Constraint[];
  /** Those that can have something to check. */
  readonly children: readonly SchemaNode[];
}

const agendaOf = memo((node: SchemaNode): Agenda => {
  const within = (parent: SchemaNode): SchemaNode[] =>
    writableChildren(parent).flatMap((child) => (isChoiceOrCase(child) ? [child, ...within(child)] : [child]));
  const children = within(node);
  return {
    constraints: [node, ...children].flatMap(constraintsOf).filter(({ context }) => context === node),
    children: children.filter((child) =>
      child.type ? constraintsOf(child).some(({ context }) => context === child) : !isChoiceOrCase(child),
    ),
  };
});

const mattersIfAbsent: (node: SchemaNode) => boolean = memo((node) => {
  if (!mayBeImplied(node)) return false;
  const { constraints, children } = agendaOf(node);
  return (
    constraints.some(({ kind }) => ["must", "reference", "mandatory"].includes(kind)) || children.some(mattersIfAbsent)
  );
});
