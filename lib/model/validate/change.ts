// Judges a write on the configuration that would result, from just the parts that its constraints look at.
import { diff } from "../data/diff.js";
import { applyEdits } from "../data/draft.js";
import { formatPath, type InstancePath, nodeAt, uniquePaths } from "../data/path.js";
import { getAt } from "../data/select.js";
import type { Tree } from "../data/tree.js";
import { cached, memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { ownTypes } from "../types/leafref.js";
import type { DataNode } from "../xpath/data-node.js";
import { lineageOf } from "../xpath/schema-tree.js";
import { accessibleTree, conditionsOf } from "./accessible-tree.js";
import { Checker, type Constraint, type Violation } from "./constraint.js";
import { type Impact, impactOfWrite, impactOnAncestor, type Job } from "./impact.js";
import { checkSubtree } from "./whole.js";

export type { Violation };

export interface Judgement {
  readonly violations: Violation[];
  /** The constraints that could not be evaluated, in words. */
  readonly unchecked: string[];
  /** What the device deletes by itself because its when turns false (RFC 7950 section 8.2). */
  readonly removed: InstancePath[];
}

/**
 * What must be read to judge writes to `touched`, besides those subtrees and the keys of their ancestors.
 * A list step without keys stands for every entry.
 */
export function constraintReads(model: Model, touched: readonly InstancePath[]): InstancePath[] {
  const scopes = new Scopes<SchemaNode>();
  for (const path of touched) {
    const node = nodeAt(model, path);
    for (const { reads } of [impactOfWrite(node), ...lineageOf(node).slice(0, -1).map(impactOnAncestor)]) {
      scopes.add(path, readsByDepth(reads));
    }
  }
  return scopes.entries().flatMap(([scope, nodes]) => {
    const outermost = [...nodes].filter((node) => !lineageOf(node).some((above) => above !== node && nodes.has(above)));
    return outermost.map((node) => [...scope, ...stepsTo(node, scope.length)]);
  });
}

/**
 * `before` and `after` need hold only the subtrees at `changed` and what `constraintReads` names for them, so
 * `changed` must be the paths that it was given, or lie within them. A violation that was there before is reported
 * only if the change touches it.
 */
export function checkChange(model: Model, before: Tree, after: Tree, changed: readonly InstancePath[]): Judgement {
  const checker = new Checker();
  const old = accessibleTree(model.root, before);
  let result = accessibleTree(model.root, after);
  const scopes = affected(old, result, changed, checker);
  const isWritten = writtenTest(model, before, after, changed);
  const removed: InstancePath[] = [];
  const violations: Violation[] = [];

  // Each removal can turn further whens false, and all of that comes before the other constraints.
  for (;;) {
    const failures = failuresIn(result, scopes, checker, ({ kind }) => kind === "when");
    const dropped = failures.filter((failure) => !isWritten(failure.violation.path) && isNew(failure, old));
    if (dropped.length === 0) {
      for (const { violation } of failures) if (isWritten(violation.path)) violations.push(violation);
      break;
    }
    const edits = dropped.map(({ violation: { path } }) => ({ operation: "remove", path }) as const);
    for (const { path } of edits) removed.push(path);
    result = accessibleTree(model.root, applyEdits(model, result.data as Tree, edits));
  }
  for (const failure of failuresIn(result, scopes, checker, ({ kind }) => kind !== "when")) {
    if (!isNew(failure, old)) continue;
    if (mayPointAnywhere(failure.constraint)) checker.skip(failure.constraint, "its target was not read");
    else violations.push(failure.violation);
  }
  return { violations, unchecked: [...checker.unchecked], removed: outermostOf(removed) };
}

/** What can be decided without a device of a subtree that is given whole. Paths are relative to `node`. */
export function checkMandatory(node: SchemaNode, tree: Tree): Violation[] {
  const isUnconditional = (child: SchemaNode): boolean => conditionsOf(child).length === 0;
  return checkSubtree(
    accessibleTree(node, tree, (_parent, child) => isUnconditional(child)),
    new Checker(),
    ({ kind, node: carrier, context }) => carrier !== context && (kind !== "mandatory" || isUnconditional(carrier)),
  );
}

type ByDepth<Item> = ReadonlyMap<number, readonly Item[]>;

function byDepth<Source extends { shared: number }, Item>(
  itemOf: (source: Source) => Item,
): (sources: readonly Source[]) => ByDepth<Item> {
  return memo((sources) => {
    const groups = new Map<number, Item[]>();
    for (const source of sources) cached(groups, source.shared, () => []).push(itemOf(source));
    return groups;
  });
}

const readsByDepth = byDepth(({ node }: Impact["reads"][number]) => node);
const constraintsByDepth = byDepth(({ constraint }: Job) => constraint);

/** Items gathered under the leading steps of paths. What many paths share is kept once, so the work stays linear. */
class Scopes<Item> {
  private readonly scopes = new Map<string, { path: InstancePath; groups: Set<readonly Item[]> }>();

  add(path: InstancePath, items: ByDepth<Item>): void {
    for (const [depth, group] of items) {
      const scope = path.slice(0, depth);
      cached(this.scopes, formatPath(scope), () => ({ path: scope, groups: new Set<readonly Item[]>() })).groups.add(
        group,
      );
    }
  }

  entries(): [InstancePath, Set<Item>][] {
    return Array.from(this.scopes.values(), ({ path, groups }) => [path, new Set([...groups].flat() as Item[])]);
  }
}

const stepsOf = memo((node: SchemaNode): InstancePath => lineageOf(node).map(({ member }) => ({ member })));

function stepsTo(node: SchemaNode, from: number): InstancePath {
  return stepsOf(node).slice(from);
}

type Affected = readonly (readonly [scope: InstancePath, constraints: ReadonlySet<Constraint>])[];

function affected(old: DataNode, result: DataNode, changed: readonly InstancePath[], checker: Checker): Affected {
  const [scopes, unread] = [new Scopes<Constraint>(), new Scopes<Constraint>()];
  for (const path of changed) {
    const node = nodeAt(old.schema.model, path);
    scopes.add(path, constraintsByDepth(impactOfWrite(node).jobs));
    lineageOf(node)
      .slice(0, -1)
      .forEach((ancestor, at) => {
        const [was, is] = [old, result].map(({ data }) => getAt(data as Tree, path.slice(0, at + 1)) !== undefined);
        if (was === is) return;
        scopes.add(path, constraintsByDepth(impactOnAncestor(ancestor).jobs));
        unread.add(path, constraintsByDepth(impactOnAncestor(ancestor).unread));
      });
  }
  const judged = scopes.entries();
  const covered = new Map(judged.map(([scope, constraints]) => [formatPath(scope), constraints]));
  for (const [scope, constraints] of unread.entries()) {
    const others = covered.get(formatPath(scope));
    for (const constraint of constraints) {
      if (!others?.has(constraint))
        checker.skip(constraint, "the change creates a parent of what it writes, and what that needs was not read");
    }
  }
  return judged;
}

interface Failure {
  readonly constraint: Constraint;
  readonly instance: DataNode;
  readonly violation: Violation;
}

function failuresIn(
  root: DataNode,
  scopes: Affected,
  checker: Checker,
  applies: (constraint: Constraint) => boolean,
): Failure[] {
  const failures = new Map<string, Failure>();
  for (const [scope, constraints] of scopes) {
    for (const start of root.find(scope)) {
      for (const constraint of constraints) {
        for (const instance of applies(constraint) ? start.find(stepsTo(constraint.context, scope.length)) : []) {
          for (const violation of checker.check(constraint, instance)) {
            failures.set(`${constraint.statement} ${formatPath(violation.path)}`, { constraint, instance, violation });
          }
        }
      }
    }
  }
  return [...failures.values()];
}

const earlierFailures = memo((_instance: DataNode) => new Map<Constraint, Set<string>>());

function isNew({ constraint, instance, violation }: Failure, old: DataNode): boolean {
  const [earlier] = old.find(instance.path);
  if (!earlier || constraint.isTouched?.(earlier, instance)) return true;
  const paths = cached(earlierFailures(earlier), constraint, () => {
    return new Set(new Checker().check(constraint, earlier).map(({ path }) => formatPath(path)));
  });
  return !paths.has(formatPath(violation.path));
}

/** Only an instance-identifier's value says what it needs, so a partial tree cannot show that to be missing. */
function mayPointAnywhere({ kind, node }: Constraint): boolean {
  return kind === "reference" && ownTypes(node.type).some(({ base }) => base === "instance-identifier");
}

/** Tells whether the change creates the node at a path, or sets something in it. */
function writtenTest(
  model: Model,
  before: Tree,
  after: Tree,
  changed: readonly InstancePath[],
): (path: InstancePath) => boolean {
  let written: Set<string> | undefined;
  return (path) => {
    written ??= new Set(
      [...changed, ...diff(model, before, after).map((change) => change.path)]
        .filter((each) => getAt(after, each) !== undefined)
        .flatMap(prefixesOf),
    );
    return written.has(formatPath(path)) || getAt(before, path) === undefined;
  };
}

function prefixesOf(path: InstancePath): string[] {
  return path.map((_, at) => formatPath(path.slice(0, at + 1)));
}

function outermostOf(paths: readonly InstancePath[]): InstancePath[] {
  const all = new Set(paths.map(formatPath));
  return uniquePaths(paths).filter((path) => !prefixesOf(path.slice(0, -1)).some((prefix) => all.has(prefix)));
}
