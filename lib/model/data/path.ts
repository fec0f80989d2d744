import type { Model, SchemaNode } from "../schema.js";
import { isTree, type Tree, type Value } from "./tree.js";

export interface Step {
  /** The node's RFC 7951 member name. */
  readonly member: string;
  /**
   * Picks one entry: all of a list's keys, or "." for a leaf-list's value. Values are canonical.
   * A list step without keys stands for every entry.
   */
  readonly keys?: Readonly<Record<string, Value>>;
}

/** From the root down; the empty path is the whole datastore. */
export type InstancePath = readonly Step[];

/** An entry of a list or a leaf-list. */
export type Entry = Tree | Value;

/** XPath 1.0 cannot quote both kinds of quote at once, so such a key doubles its apostrophes, as XPath 2.0 does. */
function quote(value: Value): string {
  const text = typeof value === "object" ? "" : String(value);
  if (!text.includes("'")) return `'${text}'`;
  return text.includes('"') ? `'${text.replaceAll("'", "''")}'` : `"${text}"`;
}

export function formatStep({ member, keys }: Step): string {
  if (!keys) return member;
  return Object.entries(keys).reduce((text, [name, value]) => `${text}[${name}=${quote(value)}]`, member);
}

export function formatPath(path: InstancePath): string {
  return `/${path.map(formatStep).join("/")}`;
}

/** Tells the entries of one list apart, whatever the order in which their keys are written. */
export function entryId(keys: NonNullable<Step["keys"]>): string {
  return JSON.stringify(
    Object.keys(keys)
      .sort()
      .map((name) => String(keys[name])),
  );
}

export function keysOf(entry: Entry, names: readonly string[]): NonNullable<Step["keys"]> {
  if (!isTree(entry)) return { ".": entry };
  return Object.fromEntries(names.map((name) => [name, entry[name] as Value]));
}

export function stepTo(list: SchemaNode, entry: Entry): Required<Step> {
  return { member: list.member, keys: keysOf(entry, list.keys) };
}

/** From one entry to all entries of its list. */
export function wholeList(entry: InstancePath): InstancePath {
  return [...entry.slice(0, -1), ...entry.slice(-1).map(({ member }) => ({ member }))];
}

/** Whether `path` is at or below `prefix`. A step without keys matches every entry. */
export function startsWith(path: InstancePath, prefix: InstancePath): boolean {
  return prefix.every(({ member, keys }, depth) => {
    const step = path[depth];
    return step?.member === member && (!keys || !step.keys || entryId(keys) === entryId(step.keys));
  });
}

/** The schema node of a path that was resolved against this model. */
export function nodeAt(model: Model, path: InstancePath): SchemaNode {
  return path.reduce((parent, { member }) => {
    const node = parent.child(member);
    if (!node) throw new Error(`The model has no node at ${formatPath(path)}`);
    return node;
  }, model.root);
}

export function uniquePaths(paths: Iterable<InstancePath>): InstancePath[] {
  return [...new Map(Array.from(paths, (path) => [formatPath(path), path])).values()];
}
