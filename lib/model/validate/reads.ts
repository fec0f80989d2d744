// What must be known of the configuration to evaluate a constraint as the device would.
import { isSequence } from "../data/walk.js";
import type { SchemaNode } from "../schema.js";
import type { Reach } from "../xpath/reach.js";
import { casesOf, lineageOf } from "../xpath/schema-tree.js";
import { conditionReaches, mayBeImplied } from "./accessible-tree.js";
import { type Constraint, isOpaque } from "./constraint.js";

/** Every instance of `node` whose path has the same first `shared` steps as the written path. */
export interface Region {
  readonly node: SchemaNode;
  readonly shared: number;
}

/** `depth`, cut back to the last list step on the way to `node`: only those tell instances apart. */
export function sharedSteps(node: SchemaNode, depth: number): number {
  return lineageOf(node).findLastIndex((step, at) => at < depth && isSequence(step)) + 1;
}

/** A set of regions. One that is added during iteration is iterated too. */
export class Regions implements Iterable<Region> {
  private readonly depths = new Map<SchemaNode, Set<number>>();
  private readonly regions: Region[] = [];

  /** False if it was there already. */
  add(node: SchemaNode, shared: number): boolean {
    const depths = this.depths.getOrInsertComputed(node, () => new Set<number>());
    if (depths.has(shared)) return false;
    depths.add(shared);
    this.regions.push({ node, shared });
    return true;
  }

  [Symbol.iterator](): Iterator<Region> {
    return this.regions.values();
  }
}

export class Reads {
  readonly regions = new Regions();
  private readonly explained = new Regions();

  constructor(private readonly written: SchemaNode) {}

  forConstraint(constraint: Constraint, shared: number): this {
    const { kind, node, context } = constraint;
    this.existence(context, shared);
    for (const reach of isOpaque(constraint) ? [] : constraint.reaches()) this.reach(reach, shared);
    if (kind === "mandatory") this.conditions(node, shared);
    return this;
  }

  whole(node: SchemaNode, depth: number): void {
    if (node.config || node.kind === "root") this.regions.add(node, sharedSteps(node, depth));
  }

  private reach({ node, anchor }: Reach, depth: number): void {
    this.existence(node, Math.min(depth, anchor));
  }

  /** Enough to tell whether the node is in the accessible tree, and a leaf's value. */
  private existence(node: SchemaNode, depth: number): void {
    if (node.kind !== "container" || node.presence) this.content(node, depth);
    if (!mayBeImplied(node) || !node.dataParent) return;
    this.conditions(node, depth);
    this.existence(node.dataParent, depth);
  }

  /** Enough to tell whether the data holds the node. */
  private content(node: SchemaNode, depth: number): void {
    const lineage = lineageOf(node);
    const isAboveWritten =
      lineageOf(this.written)[lineage.length - 1] === node && !lineage.slice(depth).some(isSequence);
    if (node.kind === "root" || (isAboveWritten && (node.kind === "list" || node.presence))) return;
    this.whole((node.keys[0] && node.child(node.keys[0])) || node, depth);
  }

  /** What decides whether an absent node is demanded or has its default: its whens, and which case is chosen. */
  private conditions(node: SchemaNode, depth: number): void {
    if (!this.explained.add(node, sharedSteps(node, depth))) return;
    for (const reach of conditionReaches(node)) this.reach(reach, depth);
    const choice = casesOf(node).at(-1)?.parent ?? (node.kind === "choice" ? node : undefined);
    const shared = Math.min(depth, lineageOf(node).length - 1);
    for (const member of choice?.dataChildren ?? []) this.content(member, shared);
  }
}
