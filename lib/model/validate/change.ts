// Judges a write on the configuration that would result, from just the parts that its constraints look at.
import { diff } from "../data/diff.js";
import { applyEdits } from "../data/draft.js";
import { formatPath, type InstancePath, uniquePaths } from "../data/path.js";
import { getAt } from "../data/select.js";
import type { Tree } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { ownTypes } from "../types/yang-type.js";
import type { DataNode } from "../xpath/data-node.js";
import { lineageOf } from "../xpath/schema-tree.js";
import { accessibleTree, conditionsOf } from "./accessible-tree.js";
import { Checker, type Constraint, isOpaque, type Violation } from "./constraint.js";
import { constraintsOf } from "./constraints-of.js";
import { constraintsToJudge, nodesToRead, type Scoped, stepsTo } from "./scopes.js";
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
 *
 * The list entries above a path, within its first `existing` steps, must exist, or the caller must refuse the write.
 * Those further down may be created on the way. By default only the outermost one is taken to exist.
 */
export function constraintReads(model: Model, touched: readonly InstancePath[], existing?: number): InstancePath[] {
  const reads = nodesToRead(model, touched, existing).flatMap(([scope, nodes]) => {
    const outermost = [...nodes].filter((node) => !lineageOf(node).some((above) => above !== node && nodes.has(above)));
    return outermost.map((node) => [...scope, ...stepsTo(node, scope.length)]);
  });
  return touched.length > 0 ? [...reads, ...pointersOf(model).map(({ node }) => stepsTo(node, 0))] : reads;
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
  const scopes = constraintsToJudge(model, before, after, changed);
  const isWritten = writtenTest(model, before, after, changed);
  const removed: InstancePath[] = [];
  const violations: Violation[] = [];

  // Each removal can turn further whens false, and all of that comes before the other constraints.
  for (;;) {
    const failures = failuresIn(result, scopes, checker, ({ kind }) => kind === "when").filter(
      (failure) => (isWritten(failure.violation.path) || isNew(failure, old)) && isCertain(failure, checker),
    );
    const dropped = failures.filter(({ violation }) => !isWritten(violation.path));
    if (dropped.length === 0) {
      for (const { violation } of failures) violations.push(violation);
      break;
    }
    const edits = dropped.map(({ violation: { path } }) => ({ operation: "remove", path }) as const);
    for (const { path } of edits) removed.push(path);
    result = accessibleTree(model.root, applyEdits(model, result.data as Tree, edits));
  }
  for (const failure of failuresIn(result, scopes, checker, ({ kind }) => kind !== "when")) {
    if (isNew(failure, old) && isCertain(failure, checker)) violations.push(failure.violation);
  }
  for (const violation of brokenPointers(old, result, checker)) violations.push(violation);
  return { violations, unchecked: [...checker.unchecked], removed: outermostOf(removed) };
}

/** What can be decided without a device of a subtree that is given whole. Paths are relative to `node`. */
export function checkMandatory(node: SchemaNode, tree: Tree): Violation[] {
  const isUnconditional = (child: SchemaNode): boolean => conditionsOf(child).length === 0;
  return checkSubtree(
    accessibleTree(node, tree, { allows: (_parent, child) => isUnconditional(child) }),
    new Checker(),
    ({ kind, node: carrier, context }) => carrier !== context && (kind !== "mandatory" || isUnconditional(carrier)),
  );
}

interface Failure {
  readonly constraint: Constraint;
  readonly instance: DataNode;
  readonly violation: Violation;
}

function failuresIn(
  root: DataNode,
  scopes: Scoped<Constraint>,
  checker: Checker,
  applies: (constraint: Constraint) => boolean,
): Failure[] {
  const failures = new Map<string, Failure>();
  for (const [scope, constraints] of scopes) {
    for (const start of root.find(scope)) {
      for (const constraint of constraints) {
        for (const instance of applies(constraint) ? start.find(stepsTo(constraint.context, scope.length)) : []) {
          for (const violation of checkInPart(constraint, instance, checker)) {
            failures.set(`${constraint.statement} ${formatPath(violation.path)}`, { constraint, instance, violation });
          }
        }
      }
    }
  }
  return [...failures.values()];
}

function checkInPart(constraint: Constraint, instance: DataNode, checker: Checker): readonly Violation[] {
  if (!isOpaque(constraint)) return checker.check(constraint, instance);
  checker.skip(constraint, "it depends on the text of a whole subtree");
  return [];
}

const knownFailures = memo((_instance: DataNode) => new Map<Constraint, Set<string>>());

/** The paths at which the constraint fails. */
function failuresAt(instance: DataNode, constraint: Constraint): Set<string> {
  return knownFailures(instance).getOrInsertComputed(
    constraint,
    () => new Set(new Checker().check(constraint, instance).map(({ path }) => formatPath(path))),
  );
}

function isNew({ constraint, instance, violation }: Failure, old: DataNode): boolean {
  const [earlier] = old.find(instance.path);
  if (!earlier || constraint.isTouched?.(earlier, instance)) return true;
  return !failuresAt(earlier, constraint).has(formatPath(violation.path));
}

/** The instance-identifiers of the configuration. Any write may take a target away, so all are read for each. */
const pointersOf = memo((model: Model): Constraint[] =>
  model.pointers
    .filter(({ config }) => config)
    .flatMap(constraintsOf)
    .filter(({ kind }) => kind === "reference"),
);

/** Those that stay as they were while their target goes. */
function brokenPointers(old: DataNode, result: DataNode, checker: Checker): Violation[] {
  return pointersOf(old.schema.model).flatMap((constraint) =>
    result.find(stepsTo(constraint.node, 0)).flatMap((instance) => {
      const [earlier] = old.find(instance.path);
      const wasMet = earlier?.text === instance.text && failuresAt(earlier, constraint).size === 0;
      return wasMet ? checker.check(constraint, instance) : [];
    }),
  );
}

const looseView = memo(({ schema, data }: DataNode) => accessibleTree(schema, data as Tree, { isLoose: true }));

/** A change is refused only for what every device would refuse. The rest is noted as unchecked. */
function isCertain({ constraint, instance }: Failure, checker: Checker): boolean {
  if (
    constraint.kind === "reference" &&
    ownTypes(constraint.node.type).some(({ base }) => base === "instance-identifier")
  ) {
    checker.skip(constraint, "an instance-identifier can point anywhere, and its target was not read");
    return false;
  }
  const [loose] = looseView(instance.root).find(instance.path);
  if (loose && failuresAt(loose, constraint).size > 0) return true;
  checker.skip(constraint, "it fails by the letter of XPath but holds as some vendors' devices read it");
  return false;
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
