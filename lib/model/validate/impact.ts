// Which constraints a write to one schema node can affect, and what judging them takes. Worked out once per node.
import { rivalsOf } from "../data/cases.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { casesOf, isKey, lineageOf } from "../xpath/schema-tree.js";
import { conditionsOf, mayBeImplied } from "./accessible-tree.js";
import type { Constraint } from "./constraint.js";
import { constraintsOf, isChoiceOrCase, writableChildren } from "./constraints-of.js";
import { type Dependent, dependentsOf } from "./dependents.js";
import { Reads, type Region, Regions, sharedSteps } from "./reads.js";

/** A constraint, on the instances that share their first `shared` steps with the written path. */
export interface Job {
  readonly constraint: Constraint;
  readonly shared: number;
}

export interface Impact {
  readonly jobs: readonly Job[];
  readonly reads: readonly Region[];
}

/** Of creating, changing or deleting the node with all that it holds. */
export const impactOfWrite = memo((node: SchemaNode): Impact => {
  const planner = new Planner(node);
  planner.write(node);
  return planner.finish((read) => isInside(read, node));
});

/** Of the node coming into being, or being emptied, through a write further down. */
export const impactOnAncestor = memo((node: SchemaNode): Impact => {
  const planner = new Planner(node);
  if (!mayBeImplied(node) || casesOf(node).length || conditionsOf(node).length) planner.appear(node);
  // A new list entry holds only what is written.
  return planner.finish((read) => node.kind === "list" && isInside(read, node));
});

function isInside({ node, shared }: Region, top: SchemaNode): boolean {
  const depth = lineageOf(top).length;
  return (depth === 0 || lineageOf(node)[depth - 1] === top) && shared === sharedSteps(top, depth);
}

class Planner {
  private readonly jobs = new Map<Constraint, Map<number, Reads>>();
  private readonly rivals: Reads;
  private readonly arrived = new Regions();
  private readonly altered = new Regions();
  /** Nodes that the device may drop, and whose defaults may come into use. */
  private readonly toggled = new Regions();
  private readonly shared: number;

  constructor(private readonly target: SchemaNode) {
    this.shared = sharedSteps(target, Infinity);
    this.rivals = new Reads(target);
  }

  write(top: SchemaNode): void {
    const visit = (node: SchemaNode): void => {
      for (const constraint of constraintsOf(node)) this.schedule(constraint, this.shared);
      writableChildren(node).forEach(visit);
    };
    visit(top);
    this.alter(top, this.shared);
    this.switchCase(top, this.shared);
    for (const ancestor of lineageOf(top).slice(0, -1)) this.notify(ancestor, this.shared, ({ deep }) => deep);
  }

  appear(node: SchemaNode): void {
    for (const constraint of constraintsOf(node)) {
      if (constraint.kind !== "mandatory") this.schedule(constraint, this.shared);
    }
    this.notify(node, this.shared, breaksByCreation);
    for (const child of writableChildren(node)) this.arrive(child, this.shared);
    this.switchCase(node, this.shared);
  }

  finish(isKnown: (read: Region) => boolean): Impact {
    // Each may toggle others, which join the iteration.
    for (const { node, shared } of this.toggled) {
      this.arrive(node, shared);
      this.alter(node, shared);
      for (let emptied: SchemaNode | undefined = node; emptied; emptied = parentIfImplied(emptied))
        this.switchCase(emptied, shared);
    }
    const jobs: Job[] = [];
    const reads = new Regions();
    const want = ({ regions }: Reads): void => {
      for (const read of regions) if (!isKnown(read)) reads.add(read.node, read.shared);
    };
    for (const [constraint, scopes] of this.jobs) {
      for (const [shared, needs] of scopes) {
        jobs.push({ constraint, shared });
        want(needs);
      }
    }
    want(this.rivals);
    return { jobs, reads: [...reads] };
  }

  private schedule(constraint: Constraint, depth: number): Reads {
    const shared = sharedSteps(constraint.context, depth);
    return this.jobs
      .getOrInsertComputed(constraint, () => new Map<number, Reads>())
      .getOrInsertComputed(shared, () => new Reads(this.target).forConstraint(constraint, shared));
  }

  /** The node's parent or case has come: the node may now be demanded, or exist by default. */
  private arrive(node: SchemaNode, shared: number): void {
    if (!this.arrived.add(node, shared)) return;
    const exists = mayBeImplied(node) || isKey(node);
    for (const constraint of constraintsOf(node)) {
      const { kind } = constraint;
      if (kind === "mandatory" || isKey(node) || (exists && kind === "must")) this.schedule(constraint, shared);
    }
    if (exists) this.notify(node, shared, breaksByCreation);
    if (exists || isChoiceOrCase(node)) for (const child of writableChildren(node)) this.arrive(child, shared);
  }

  /** Anything in the subtree may come, go or change. */
  private alter(node: SchemaNode, shared: number): void {
    if (!this.altered.add(node, shared)) return;
    this.notify(node, shared, () => true);
    for (const child of writableChildren(node)) this.alter(child, shared);
  }

  /** The node's case may be chosen, which deletes the others, or left (RFC 7950 section 7.9). */
  private switchCase(node: SchemaNode, depth: number): void {
    const [choice, parent] = [casesOf(node).at(-1)?.parent, node.dataParent];
    if (!choice || !parent) return;
    const shared = sharedSteps(parent, depth);
    this.arrive(choice, shared);
    const rivals = new Set(rivalsOf(node));
    for (const member of choice.dataChildren.filter((other) => other !== node && other.config)) {
      if (rivals.has(member) && lineageOf(this.target).includes(node)) this.rivals.whole(member, shared);
      if (rivals.has(member) || mayBeImplied(member)) this.alter(member, shared);
    }
  }

  private notify(node: SchemaNode, depth: number, matters: (dependent: Dependent) => boolean): void {
    for (const { constraint, anchor } of dependentsOf(node).filter(matters)) {
      const shared = sharedSteps(constraint.context, Math.min(depth, anchor));
      const reads = this.schedule(constraint, shared);
      if (constraint.kind !== "when") continue;
      reads.whole(constraint.node, shared);
      this.toggled.add(constraint.node, shared);
    }
  }
}

function parentIfImplied({ dataParent }: SchemaNode): SchemaNode | undefined {
  return dataParent && mayBeImplied(dataParent) ? dataParent : undefined;
}

function breaksByCreation({ constraint }: Dependent): boolean {
  return !constraint.survivesCreation?.();
}
