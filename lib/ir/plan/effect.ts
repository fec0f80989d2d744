// Judges from a read whether a change is on the device, and works out what takes it back.
import { isDeepStrictEqual } from "node:util";
import { isSecret } from "../../model/annotations/secret.js";
import { valueAt } from "../../model/data/defaults.js";
import { type Change, diff, idOf, orderOf, sameData } from "../../model/data/diff.js";
import { Draft } from "../../model/data/draft.js";
import { type InstancePath, nodeAt, stepTo } from "../../model/data/path.js";
import { entriesOf, getAt } from "../../model/data/select.js";
import { type Data, isTree, memberOf, type Tree } from "../../model/data/tree.js";
import { type Instance, walk } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { defaultsOf } from "../../model/types/value.js";
import type { Leftover } from "../journal.js";
import { readPaths } from "./footprint.js";
import { missingEntry } from "./project.js";

/** "either": the read fits the data both before and after the change. */
export type Standing = "before" | "after" | "either" | "other";

/** What must be read to judge `changes`. Of a list's order, the keys are enough. */
export function evidencePaths(model: Model, changes: readonly Change[]): InstancePath[] {
  const keysOnly = (path: InstancePath): InstancePath => [
    ...path,
    ...nodeAt(model, path)
      .keys.slice(0, 1)
      .map((member) => ({ member })),
  ];
  return readPaths(
    model,
    changes.map(({ path, order }) => (order ? keysOnly(path) : path)),
  );
}

export function valueIn(model: Model, tree: Tree, { path, order }: Change): Data | undefined {
  return order ? orderOf(nodeAt(model, path), getAt(tree, path)) : getAt(tree, path);
}

/** Entries that only one side has are other changes' concern. */
function sameOrder(list: SchemaNode, a: Data | undefined, b: Data | undefined): boolean {
  const [left, right] = [a, b].map((data) => new Set(entriesOf(data).map((entry) => idOf(list, entry)))) as [
    Set<string>,
    Set<string>,
  ];
  return isDeepStrictEqual(
    [...left].filter((id) => right.has(id)),
    [...right].filter((id) => left.has(id)),
  );
}

function hasInstance(model: Model, tree: Tree, { node, path, data }: Instance, rewritten: boolean): boolean {
  if (rewritten && isSecret(node)) return true;
  const actual = node.kind === "leaf" ? valueAt(model, tree, path) : getAt(tree, path);
  if (node.kind !== "container" && node.kind !== "list") {
    const trimmed = rewritten && typeof data === "string" && actual === data.trim();
    return trimmed || isDeepStrictEqual(actual, data);
  }
  if (!isTree(actual)) return node.kind === "container" && !node.presence;
  const ordered = node.dataChildren.filter(({ orderedByUser }) => orderedByUser);
  return ordered.every((list) => sameOrder(list, memberOf(data as Tree, list.member), memberOf(actual, list.member)));
}

/**
 * Whether the device has what the change wrote. Devices add leaves of their own and leave defaults out;
 * with `rewritten`, they may also have hashed a secret or trimmed a string.
 */
export function hasWritten(model: Model, tree: Tree, { path, after, order }: Change, rewritten: boolean): boolean {
  const node = nodeAt(model, path);
  const actual = getAt(tree, path);
  if (order) return sameOrder(node, after, actual);
  if (after === undefined)
    return actual === undefined || (node.kind === "leaf" && isDeepStrictEqual(actual, defaultsOf(node)[0]));
  return [...walk(node, path, after)].every((instance) => hasInstance(model, tree, instance, rewritten));
}

/** Once a change has been read back, its values are the device's own and must match exactly. */
export function standingOf(model: Model, tree: Tree, change: Change, readBack: boolean): Standing {
  const node = nodeAt(model, change.path);
  const same = change.order ? sameOrder : sameData;
  const now = getAt(tree, change.path);
  const isBefore = same(node, now, change.before);
  if (same(node, now, change.after) || (!readBack && hasWritten(model, tree, change, true)))
    return isBefore ? "either" : "after";
  return isBefore ? "before" : "other";
}

function obstacle(model: Model, tree: Tree, change: Change, standing: Standing): string | undefined {
  const isHidden = isSecret(nodeAt(model, change.path)) && change.before === undefined && standing === "either";
  if (isHidden) return "The device does not show this secret, so its earlier value is unknown";
  const orphaned =
    standing === "after" && missingEntry((path) => getAt(tree, path) !== undefined, change.path.slice(0, -1));
  return standing === "other" || orphaned
    ? "Someone else has changed this since, and their change was kept"
    : undefined;
}

/** The configuration with `changes` taken back, but only where it still has our values. */
export function revert(
  model: Model,
  tree: Tree,
  changes: readonly Change[],
  readBack: boolean,
): { tree: Tree; left: Leftover[] } {
  const draft = new Draft(model, tree);
  const left: Leftover[] = [];
  for (const change of [...changes.filter(({ order }) => !order), ...changes.filter(({ order }) => order)]) {
    const { path, before, order } = change;
    const standing = standingOf(model, tree, change, readBack);
    const reason = obstacle(model, tree, change, standing);
    if (reason) left.push({ reason, change: { ...change, after: valueIn(model, tree, change) } });
    // Also when the order of the remaining entries is as before: a deleted entry must return to its place.
    else if (order)
      draft.reorder(
        path,
        entriesOf(before).map((entry) => stepTo(nodeAt(model, path), entry)),
      );
    else if (standing === "after")
      draft.apply({ operation: before === undefined ? "remove" : "replace", path, value: before });
  }
  return { tree: draft.tree(), left };
}

export const inverseOf = (change: Change): Change => ({ ...change, before: change.after, after: change.before });

/** Whether a read shows that all of a commit is there. */
export const isThere = (standings: readonly Standing[]): boolean =>
  standings.includes("after") && standings.every((standing) => standing === "after" || standing === "either");

/** Whether a read shows that none of a commit is there. */
export const isGone = (standings: readonly Standing[]): boolean =>
  standings.includes("before") && standings.every((standing) => standing === "before" || standing === "either");

/**
 * `tree` with the commits made again, from the first of which nothing is there. Those after it may look half there,
 * but one of them may have taken that first one back.
 */
export function replay(model: Model, tree: Tree, commits: readonly (readonly Change[])[]): Tree {
  const first = commits.findIndex((changes) => isGone(changes.map((change) => standingOf(model, tree, change, true))));
  const lost = first < 0 ? [] : commits.slice(first);
  return lost.reduce((now, changes) => revert(model, now, changes.map(inverseOf), true).tree, tree);
}

/** How `now` departs from the before-image. A projected image is only what we expected the device to store. */
export function driftOf(model: Model, before: Tree, now: Tree, projected: boolean): Change[] {
  const asPlanned = ({ path, order, before: planned }: Change): boolean =>
    hasWritten(model, now, { path, order, after: planned }, true);
  return diff(model, before, now).filter((change) => !projected || !asPlanned(change));
}
