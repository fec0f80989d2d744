// Paths merged into one subtree filter (RFC 6241 section 6).
import { entryId, type InstancePath, type Step } from "../../model/data/path.js";
import type { Value } from "../../model/data/tree.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { typeOfValue } from "../../model/types/codec-of.js";
import { element, type XmlElement } from "../../model/xml/element.js";
import { encodeInstance, namespaceOf } from "../../model/xml/encode.js";
import { DeviceError } from "../device-error.js";

/** What is asked for at the root, in a container, or in one entry or every entry of a list. */
export interface Selection {
  readonly node: SchemaNode;
  readonly keys: Step["keys"];
  whole: boolean;
  /** For each child, its entries by id. `EVERY` stands for all of them, and for a child that is not a list. */
  readonly children: Map<SchemaNode, Map<string, Selection>>;
}

export const EVERY = "";

export function childOf(parent: SchemaNode, member: string): SchemaNode {
  const node = parent.child(member);
  if (node) return node;
  throw new DeviceError("unsupported", `The device's model has no ${member} in ${parent.path || "its top level"}.`);
}

export function select(model: Model, paths: readonly InstancePath[]): Selection {
  const root: Selection = { node: model.root, keys: undefined, whole: false, children: new Map() };
  for (const path of paths) {
    let selection = root;
    for (const step of path) {
      const node = childOf(selection.node, step.member);
      // A content match on a leaf-list's value would hide the whole parent when it fails.
      const keys = node.kind === "list" ? step.keys : undefined;
      const id = keys ? entryId(keys) : EVERY;
      const entries = selection.children.getOrInsertComputed(node, () => new Map<string, Selection>());
      selection = entries.get(id) ?? { node, keys, whole: false, children: new Map() };
      entries.set(id, selection);
    }
    selection.whole = true;
  }
  return root;
}

/** The paths, with no keys for any list of which they name more than `limit` entries. */
export function broaden(paths: readonly InstancePath[], limit = Infinity): readonly InstancePath[] {
  if (paths.length <= limit) return paths;
  const listAt = (path: InstancePath, depth: number): string =>
    path
      .slice(0, depth + 1)
      .map(({ member }) => member)
      .join("/");
  const named = new Map<string, Set<string>>();
  for (const path of paths)
    path.forEach(
      ({ keys }, depth) => keys && named.getOrInsertComputed(listAt(path, depth), () => new Set()).add(entryId(keys)),
    );
  return paths.map((path) =>
    path.map((step, depth) =>
      step.keys && named.get(listAt(path, depth))!.size > limit ? { member: step.member } : step,
    ),
  );
}

export function subtreeFilter(root: Selection, configOnly: boolean): XmlElement[] {
  if (!root.whole) return childFilters(root);
  // Some devices refuse a read with no filter, and others answer it with data that they have no YANG for.
  const { model } = root.node;
  return model.topLevel
    .filter(({ kind, config }) => !["rpc", "notification"].includes(kind) && (config || !configOnly))
    .map(({ member }) => {
      const [module = "", name = ""] = member.split(":");
      return element(model.module(module)?.namespace ?? "", name);
    });
}

function childFilters({ node, keys, children }: Selection): XmlElement[] {
  return [...children].flatMap(([child, entries]) => {
    if (!keys && node.keys.includes(child.member)) return [];
    const every = entries.get(EVERY);
    // The filter for every entry goes first, because some devices answer in the filter's order.
    const particular = every?.whole ? [] : [...entries.values()].filter((entry) => entry !== every);
    const filters = [...(every ? [every] : []), ...particular].map(filterFor);
    // Entries that differ only in a key that is left out have the same filter, and each copy would be answered.
    return particular.every(isExact)
      ? filters
      : [...new Map(filters.map((each) => [JSON.stringify(each), each])).values()];
  });
}

/** An entry with content matches alone would be returned whole, so a path to its key selects that key once more. */
function filterFor(selection: Selection): XmlElement {
  const { node, keys, whole } = selection;
  const keyFilters = node.keys.flatMap((name) => {
    const [key, value] = [childOf(node, name), keys?.[name]];
    if (isMatchable(key, value)) return encodeInstance(key, value);
    return whole ? [] : element(namespaceOf(key), key.name);
  });
  return element(namespaceOf(node), node.name, whole ? keyFilters : [...keyFilters, ...childFilters(selection)]);
}

/** These have several spellings, and a device that compares another than ours says that the entry is absent. */
const UNMATCHABLE = ["identityref", "instance-identifier", "decimal64", "bits", "empty"];

/** Whether a key goes into the filter. If not, the device returns more entries, and the one is picked from them. */
function isMatchable(key: SchemaNode, value: Value | undefined): value is Value {
  return (
    value !== undefined && String(value).trim() !== "" && !UNMATCHABLE.includes(typeOfValue(key, value)?.base ?? "")
  );
}

/** Whether the filter names just this entry. */
export function isExact({ node, keys }: Selection): boolean {
  return node.keys.every((name) => isMatchable(childOf(node, name), keys?.[name]));
}
