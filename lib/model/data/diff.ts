// The difference between two configurations, and the edits that make it.
import { isDeepStrictEqual } from "node:util";
import type { Model, SchemaNode } from "../schema.js";
import type { Edit } from "./edit.js";
import { type Entry, entryId, formatPath, type InstancePath, keysOf, nodeAt, type Step, stepTo } from "./path.js";
import { entriesOf } from "./select.js";
import { type Data, isTree, memberOf, type Tree } from "./tree.js";

/** A leaf that changes, or a list entry or presence container that comes or goes whole. */
export interface Change {
  readonly path: InstancePath;
  readonly before?: Data;
  readonly after?: Data;
  /** The path is a user-ordered list, and `before` and `after` are its entries in order, keys only. */
  readonly order?: true;
}

export const idOf = (list: SchemaNode, entry: Entry): string => entryId(keysOf(entry, list.keys));

/** The entries of a list, reduced to what identifies them. */
export function orderOf(list: SchemaNode, data: Data | undefined): Data {
  return entriesOf(data).map((entry) => (isTree(entry) ? keysOf(entry, list.keys) : entry)) as Data;
}

function* diffList(list: SchemaNode, parent: InstancePath, before?: Data, after?: Data): Generator<Change> {
  const index = (data?: Data): Map<string, Entry> =>
    new Map(entriesOf(data).map((entry) => [idOf(list, entry), entry]));
  const [old, now] = [index(before), index(after)];
  for (const [id, entry] of old) if (!now.has(id)) yield { path: [...parent, stepTo(list, entry)], before: entry };
  for (const [id, entry] of now) {
    const path = [...parent, stepTo(list, entry)];
    const earlier = old.get(id);
    if (earlier === undefined) yield { path, after: entry };
    else if (isTree(earlier) && isTree(entry)) yield* diffTree(list, path, earlier, entry);
  }
  if (list.orderedByUser && !isDeepStrictEqual([...old.keys()], [...now.keys()])) {
    const path = [...parent, { member: list.member }];
    yield { path, order: true, before: orderOf(list, before), after: orderOf(list, after) };
  }
}

function* diffTree(node: SchemaNode, parent: InstancePath, before?: Tree, after?: Tree): Generator<Change> {
  if (before === after) return;
  for (const member of new Set([...Object.keys(before ?? {}), ...Object.keys(after ?? {})])) {
    const child = node.child(member);
    // Nodes outside the schema are the device's own business.
    if (!child) continue;
    const [old, now] = [memberOf(before, member), memberOf(after, member)];
    const path = [...parent, { member }];
    if (child.kind === "list" || child.kind === "leaf-list") yield* diffList(child, parent, old, now);
    else if (child.kind === "container" && (!child.presence || (old && now))) {
      yield* diffTree(child, path, old as Tree | undefined, now as Tree | undefined);
    } else if (!isDeepStrictEqual(old, now)) {
      yield { path, ...(old !== undefined && { before: old }), ...(now !== undefined && { after: now }) };
    }
  }
}

export function diff(model: Model, before: Tree, after: Tree): Change[] {
  return [...diffTree(model.root, [], before, after)];
}

/** Whether two values of a leaf, container or list entry are equal, whatever the order of system-ordered lists. */
export function sameData(node: SchemaNode, a: Data | undefined, b: Data | undefined): boolean {
  const hasChildren = node.kind === "container" || node.kind === "list";
  return hasChildren && isTree(a) && isTree(b)
    ? diffTree(node, [], a, b).next().done === true
    : isDeepStrictEqual(a, b);
}

/** Whether an order change is more than what deleting and appending entries brings about anyway. */
export function reorders(model: Model, change: Change): boolean {
  return placements(nodeAt(model, change.path), change).length > 0;
}

/** A longest rising run within `numbers`, by patience sorting. */
function longestRise(numbers: readonly number[]): Set<number> {
  const tails: number[] = [];
  const previous = new Map<number, number | undefined>();
  for (const number of numbers) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tails[middle]! < number) low = middle + 1;
      else high = middle;
    }
    previous.set(number, tails[low - 1]);
    tails[low] = number;
  }
  const run = new Set<number>();
  for (let number = tails.at(-1); number !== undefined; number = previous.get(number)) run.add(number);
  return run;
}

/** The fewest entries that need a place of their own, each with the entry that it follows. */
function placements(list: SchemaNode, { before, after }: Change): { step: Step; insert: "first" | Step }[] {
  const oldPlaces = new Map(entriesOf(before).map((entry, place) => [idOf(list, entry), place]));
  const entries = entriesOf(after);
  const places = entries.map((entry) => oldPlaces.get(idOf(list, entry)));
  const kept = places.filter((place) => place !== undefined);
  const staying = longestRise(kept);
  const appendedOnly = !places.slice(0, kept.length).includes(undefined);
  if (staying.size === kept.length && appendedOnly) return [];
  return entries.flatMap((entry, at) => {
    const previous = entries[at - 1];
    if (staying.has(places[at] ?? -1)) return [];
    return { step: stepTo(list, entry), insert: previous === undefined ? "first" : stepTo(list, previous) };
  });
}

function writeOf(model: Model, { path, before, after }: Change): Edit {
  const { kind } = nodeAt(model, path);
  if (kind === "leaf") return { operation: "merge", path, value: after };
  return { operation: before === undefined ? "create" : "replace", path, value: after };
}

/** Removals come first, so that one case of a choice has gone before another arrives. */
export function toEdits(model: Model, changes: readonly Change[]): Edit[] {
  const content = changes.filter((change) => !change.order);
  const removals = content
    .filter(({ after }) => after === undefined)
    .map(({ path }): Edit => ({ operation: "remove", path }));
  const writes = new Map(
    content
      .filter(({ after }) => after !== undefined)
      .map((change) => [formatPath(change.path), writeOf(model, change)]),
  );
  const placed = changes
    .filter((change) => change.order)
    .flatMap((change) =>
      placements(nodeAt(model, change.path), change).map(({ step, insert }): Edit => {
        const path = [...change.path.slice(0, -1), step];
        const creation = writes.get(formatPath(path));
        writes.delete(formatPath(path));
        return { operation: "merge", path, ...creation, insert };
      }),
    );
  return [...removals, ...placed, ...writes.values()];
}
