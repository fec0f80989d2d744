// Reading parts of a data tree.
import type { Model, SchemaNode } from "../schema.js";
import { type Entry, entryId, type InstancePath, keysOf, type Step } from "./path.js";
import { type Data, isTree, memberOf, type Tree } from "./tree.js";

// Trees never change, so an index stays right for as long as its list lives.
const indexes = new WeakMap<readonly Entry[], Map<string, number>>();

/** -1 if there is no such entry. */
function placeOf(entries: readonly Entry[], keys: NonNullable<Step["keys"]>): number {
  let index = indexes.get(entries);
  if (!index) {
    const names = Object.keys(keys);
    indexes.set(entries, (index = new Map(entries.map((entry, place) => [entryId(keysOf(entry, names)), place]))));
  }
  return index.get(entryId(keys)) ?? -1;
}

export function entriesOf(data: Data | undefined): readonly Entry[] {
  return Array.isArray(data) ? (data as readonly Entry[]) : [];
}

/** The data at `path`, in which only the last step may be a list without keys. */
export function getAt(tree: Tree, path: InstancePath): Data | undefined {
  let data: Data | undefined = tree;
  for (const { member, keys } of path) {
    data = isTree(data) ? memberOf(data, member) : undefined;
    if (keys) data = entriesOf(data)[placeOf(entriesOf(data), keys)];
  }
  return data;
}

/** Paths with their common steps shared. */
interface Selection {
  whole: boolean;
  readonly keys: Step["keys"];
  readonly members: Map<string, Slot>;
}

/** What is selected of one member: of all its entries, and of single ones. */
interface Slot {
  every?: Selection;
  readonly entries: Map<string, Selection>;
}

const emptySelection = (keys?: Step["keys"]): Selection => ({ whole: false, keys, members: new Map() });

function selectionOf(paths: readonly InstancePath[]): Selection {
  const root = emptySelection();
  for (const path of paths) {
    let selection = root;
    for (const { member, keys } of path) {
      const slot: Slot = selection.members.getOrInsertComputed(member, () => ({ entries: new Map() }));
      selection = keys ? (slot.entries.get(entryId(keys)) ?? emptySelection(keys)) : (slot.every ??= emptySelection());
      if (keys) slot.entries.set(entryId(keys), selection);
    }
    selection.whole = true;
  }
  return root;
}

function pickEntries(list: SchemaNode, entries: readonly Entry[], slots: readonly Slot[]): Entry[] {
  const every = slots.flatMap((slot) => slot.every ?? []);
  // A few entries of a long list are looked up.
  const places = slots.flatMap((slot) => Array.from(slot.entries.values(), ({ keys = {} }) => placeOf(entries, keys)));
  const candidates =
    every.length > 0
      ? entries
      : [...new Set(places)]
          .sort((a, b) => a - b)
          .map((place) => entries[place])
          .filter((entry) => entry !== undefined);
  return candidates.flatMap((entry): Entry[] => {
    const id = entryId(keysOf(entry, list.keys));
    const matching = [...every, ...slots.flatMap((slot) => slot.entries.get(id) ?? [])];
    if (matching.length === 0) return [];
    return [isTree(entry) ? pickTree(list, entry, matching) : entry];
  });
}

function pickTree(node: SchemaNode, tree: Tree, selections: readonly Selection[]): Tree {
  if (selections.some(({ whole }) => whole)) return tree;
  const picked: [string, Data][] = [];
  for (const [member, data] of Object.entries(tree)) {
    const slots = selections.flatMap(({ members }) => members.get(member) ?? []);
    const child = slots.length > 0 ? node.child(member) : undefined;
    if (child?.kind === "list" || child?.kind === "leaf-list") {
      const entries = pickEntries(child, entriesOf(data), slots);
      if (entries.length > 0) picked.push([member, entries as Data]);
    } else if (child?.kind === "container" && isTree(data)) {
      const inner = pickTree(
        child,
        data,
        slots.flatMap((slot) => slot.every ?? []),
      );
      if (child.presence || Object.keys(inner).length > 0) picked.push([member, inner]);
    } else if (child || node.keys.includes(member)) picked.push([member, data]);
  }
  return Object.fromEntries(picked);
}

/** The subtrees at `paths`, with the list entries and presence containers that lead to them. */
export function pick(model: Model, tree: Tree, paths: readonly InstancePath[]): Tree {
  return pickTree(model.root, tree, [selectionOf(paths)]);
}

/** A test for whether a path lies at, above or below any of `paths`, in time that does not grow with them. */
export function overlapping(paths: readonly InstancePath[]): (path: InstancePath) => boolean {
  const root = selectionOf(paths);
  const reaches = (selection: Selection, [step, ...rest]: InstancePath): boolean => {
    if (selection.whole || !step) return selection.whole || selection.members.size > 0;
    const slot = selection.members.get(step.member);
    if (!slot) return false;
    const entries = step.keys ? [slot.entries.get(entryId(step.keys))] : slot.entries.values();
    return [slot.every, ...entries].some((next) => next && reaches(next, rest));
  };
  return (path) => reaches(root, path);
}
