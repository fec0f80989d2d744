// From written paths to the parts of the data that must be read and judged.
import { formatPath, type InstancePath, nodeAt } from "../data/path.js";
import { getAt } from "../data/select.js";
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { lineageOf } from "../xpath/schema-tree.js";
import type { Constraint } from "./constraint.js";
import { impactOfWrite, impactOnAncestor, type Job } from "./impact.js";
import type { Region } from "./reads.js";

/** Each scope is the leading steps of a written path; its items apply to everything below it. */
export type Scoped<Item> = readonly (readonly [scope: InstancePath, items: ReadonlySet<Item>])[];

export function nodesToRead(
  model: Model,
  touched: readonly InstancePath[],
  existing: number | undefined,
): Scoped<SchemaNode> {
  const scopes = new Scopes<SchemaNode>();
  for (const path of touched) {
    const node = nodeAt(model, path);
    const known = existing ?? path.findIndex(({ keys }) => keys) + 1;
    // Containers can be created on the way to an entry, but not above one that exists.
    const entry = path.slice(0, -1).findLastIndex(({ keys }, at) => keys && at < known);
    scopes.add(path, readsByDepth(impactOfWrite(node).reads));
    for (const ancestor of lineageOf(node).slice(entry + 1, -1))
      scopes.add(path, readsByDepth(impactOnAncestor(ancestor).reads));
  }
  return scopes.entries();
}

export function constraintsToJudge(
  model: Model,
  before: Tree,
  after: Tree,
  changed: readonly InstancePath[],
): Scoped<Constraint> {
  const scopes = new Scopes<Constraint>();
  for (const path of changed) {
    const node = nodeAt(model, path);
    scopes.add(path, constraintsByDepth(impactOfWrite(node).jobs));
    for (const [at, ancestor] of lineageOf(node).slice(0, -1).entries()) {
      const [was, is] = [before, after].map((tree) => getAt(tree, path.slice(0, at + 1)) !== undefined);
      if (was !== is) scopes.add(path, constraintsByDepth(impactOnAncestor(ancestor).jobs));
    }
  }
  return scopes.entries();
}

type ByDepth<Item> = ReadonlyMap<number, readonly Item[]>;

function byDepth<Source extends { shared: number }, Item>(
  itemOf: (source: Source) => Item,
): (sources: readonly Source[]) => ByDepth<Item> {
  return memo((sources) => {
    const groups = new Map<number, Item[]>();
    for (const source of sources) groups.getOrInsert(source.shared, []).push(itemOf(source));
    return groups;
  });
}

const readsByDepth = byDepth(({ node }: Region) => node);
const constraintsByDepth = byDepth(({ constraint }: Job) => constraint);

/** Items gathered under the leading steps of paths. What many paths share is kept once, so the work stays linear. */
class Scopes<Item> {
  private readonly scopes = new Map<string, { path: InstancePath; groups: Set<readonly Item[]> }>();

  add(path: InstancePath, items: ByDepth<Item>): void {
    for (const [depth, group] of items) {
      const scope = path.slice(0, depth);
      this.scopes
        .getOrInsertComputed(formatPath(scope), () => ({ path: scope, groups: new Set<readonly Item[]>() }))
        .groups.add(group);
    }
  }

  entries(): Scoped<Item> {
    return Array.from(this.scopes.values(), ({ path, groups }) => [path, new Set([...groups].flat() as Item[])]);
  }
}

const stepsOf = memo((node: SchemaNode): InstancePath => lineageOf(node).map(({ member }) => ({ member })));

/** The steps from depth `from` down to every instance of `node`. */
export function stepsTo(node: SchemaNode, from: number): InstancePath {
  return stepsOf(node).slice(from);
}
