// Which data a write touches, and so which data must be read for it.
import { rivalsOf } from "../../model/data/cases.js";
import { type InstancePath, nodeAt, uniquePaths } from "../../model/data/path.js";
import { type Data, isTree } from "../../model/data/tree.js";
import { type Instance, lineage, walk } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { subjectsOf, type Write } from "../bind/write.js";

/** A leaf, or an entry or presence container that is given with nothing in it. */
function isTip({ node, data }: Instance): boolean {
  if (node.kind === "list" || node.kind === "container") {
    return (
      (node.kind === "list" || node.presence) &&
      isTree(data) &&
      Object.keys(data).every((member) => node.keys.includes(member))
    );
  }
  return !node.dataParent?.keys.includes(node.member);
}

function* withRivals(model: Model, path: InstancePath): Generator<InstancePath> {
  yield path;
  for (const { node, path: reached } of lineage(model.root, path)) {
    for (const { member } of rivalsOf(node)) yield [...reached.slice(0, -1), { member }];
  }
}

function mergedPaths({ node, path }: Write, data: Data): InstancePath[] {
  return [...walk(node, path, data)].filter(isTip).map((instance) => instance.path);
}

/** The subtrees that the write may change, those that lose their case in a choice included. */
export function writtenBy(model: Model, write: Write): InstancePath[] {
  if (write.kind === "delete") return [write.path];
  const paths = write.kind === "update" && write.values ? mergedPaths(write, write.values.data) : subjectsOf(write);
  return uniquePaths(paths.flatMap((path) => [...withRivals(model, path)]));
}

/** An update that sets nothing, or only moves an entry, still needs its entry to exist. */
export function touchedBy(model: Model, write: Write): InstancePath[] {
  const written = writtenBy(model, write);
  return written.length > 0 ? written : subjectsOf(write);
}

/** The keys of every user-ordered list in which one of `paths` is an entry, since its place matters too. */
function orderPaths(model: Model, paths: readonly InstancePath[]): InstancePath[] {
  return paths.flatMap((path) => {
    const { orderedByUser, keys, member } = nodeAt(model, path);
    if (!orderedByUser || !path.at(-1)?.keys) return [];
    return [[...path.slice(0, -1), { member }, ...keys.slice(0, 1).map((key) => ({ member: key }))]];
  });
}

/** The data that must not change between the plan and the write. */
export function guardedPaths(model: Model, written: readonly InstancePath[]): InstancePath[] {
  return uniquePaths([...written, ...orderPaths(model, written)]);
}

/** A filter tells whether a presence container exists, or picks one entry of a leaf-list, only by selecting all of it. */
function selectable(model: Model, path: InstancePath): InstancePath {
  for (const { node, path: reached } of lineage(model.root, path)) {
    if (node.presence || node.kind === "leaf-list") return [...reached.slice(0, -1), { member: node.member }];
  }
  return path;
}

/** What to ask the device for, to know all about `paths`. */
export function readPaths(model: Model, paths: readonly InstancePath[]): InstancePath[] {
  return uniquePaths(paths.map((path) => selectable(model, path)));
}

/** A default in a choice depends on which case is set. */
export function referencePaths(model: Model, path: InstancePath): InstancePath[] {
  const siblings = [...lineage(model.root, path)].flatMap(({ node, path: reached }) => {
    const isDefaulted = node.parent?.kind === "case" && nodeAt(model, path).defaults.length > 0;
    const related = isDefaulted ? [...(node.parent?.dataChildren ?? []), ...rivalsOf(node)] : [];
    return related.map(({ member }) => [...reached.slice(0, -1), { member }]);
  });
  return readPaths(model, [path, ...siblings]);
}
