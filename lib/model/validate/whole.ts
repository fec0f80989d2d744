// Judges a whole configuration, or a whole subtree.
import { entriesOf } from "../data/select.js";
import { isTree, memberOf, type Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { DataNode } from "../xpath/data-node.js";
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
  function check(constraint: Constraint, instance: DataNode): void {
    if (applies?.(constraint) === false) return;
    for (const violation of checker.check(constraint, instance)) violations.push(violation);
  }
  function visit(instance: DataNode, agenda: Agenda): void {
    for (const constraint of agenda.constraints) check(constraint, instance);
    for (const child of agenda.children) {
      if (child.isPlainlyValidIn(instance.data as Tree)) continue;
      const instances = instance.children(child.node);
      for (const each of instances) visit(each, child);
      // An empty container chooses no case, but may still not be given against its when (RFC 7950 section 8.3.1).
      const when = child.constraints.find(({ kind }) => kind === "when");
      if (when && instances.length === 0 && isTree(memberOf(instance.data as Tree, child.node.member))) {
        check(when, new DataNode(child.node, {}, instance));
      }
    }
  }
  visit(top, agendaOf(top.schema));
  return violations;
}

const agendaOf = memo((node: SchemaNode) => new Agenda(node));

/** What a walk does at each instance of a node. The schema below is opened only as far as the data leads. */
class Agenda {
  readonly constraints: readonly Constraint[];
  private below: readonly Agenda[] | undefined;
  private matters: boolean | undefined;

  constructor(readonly node: SchemaNode) {
    this.constraints = [node, ...within(node)].flatMap(constraintsOf).filter(({ context }) => context === node);
  }

  /** Those that can have something to check. */
  get children(): readonly Agenda[] {
    return (this.below ??= within(this.node)
      .filter((child) => !isChoiceOrCase(child))
      .map(agendaOf)
      .filter(({ node, constraints }) => constraints.length > 0 || node.kind === "container" || node.kind === "list"));
  }

  private get mattersIfAbsent(): boolean {
    return (this.matters ??=
      mayBeImplied(this.node) &&
      (this.constraints.some(({ kind }) => kind === "must" || kind === "mandatory") ||
        this.children.some((child) => child.mattersIfAbsent)));
  }

  /** Most of a large configuration can be passed from its JSON alone, with no accessible tree built for it. */
  isPlainlyValidIn(parent: Tree): boolean {
    const data = memberOf(parent, this.node.member);
    const entries = entriesOf(data);
    if (data === undefined || (entries.length === 0 && Array.isArray(data))) return !this.mattersIfAbsent;
    if (this.node.kind !== "list") return this.isPlainlyValid(data as Tree);
    for (const entry of entries) if (!this.isPlainlyValid(entry as Tree)) return false;
    return true;
  }

  private isPlainlyValid(tree: Tree): boolean {
    for (const constraint of this.constraints) if (!constraint.isPlainlyMet?.(tree)) return false;
    for (const child of this.children) if (!child.isPlainlyValidIn(tree)) return false;
    return true;
  }
}

/** The children, with choices and cases and what is in them. */
function within(parent: SchemaNode): SchemaNode[] {
  return writableChildren(parent).flatMap((child) => (isChoiceOrCase(child) ? [child, ...within(child)] : [child]));
}
