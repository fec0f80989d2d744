// What a read asks the device for, and what it makes of the reply.
import { isDeepStrictEqual } from "node:util";
import { redact } from "../../model/annotations/secret.js";
import { valueAt } from "../../model/data/defaults.js";
import { type InstancePath, nodeAt } from "../../model/data/path.js";
import { entriesOf, getAt, pick } from "../../model/data/select.js";
import { type Data, isTree, type Json, memberOf, type Tree } from "../../model/data/tree.js";
import { isSequence } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { defaultsOf } from "../../model/types/value.js";
import type { Subtree } from "../bind/filter.js";
import { readPaths, referencePaths } from "./footprint.js";
import type { PlannedRead } from "./unit.js";
import { filterByXPath } from "./xpath-filter.js";

function subtreePaths(path: InstancePath, alternatives: readonly Subtree[]): InstancePath[] {
  return alternatives.flatMap(({ match, select }) => {
    if (select.length === 0) return [path];
    const matched = match.map(([member]) => [...path, { member }]);
    return [...matched, ...select.flatMap(([member, inner]) => subtreePaths([...path, { member }], inner))];
  });
}

export function retrievalPaths(model: Model, { path, filter }: PlannedRead): InstancePath[] {
  if (!filter || "xpath" in filter) return referencePaths(model, path);
  return readPaths(model, "fields" in filter ? filter.fields : subtreePaths(path, filter.subtree));
}

function matches(node: SchemaNode, tree: Tree, { match }: Subtree): boolean {
  return match.every(([member, value]) => {
    const leaf = node.child(member);
    const actual = memberOf(tree, member);
    const values =
      actual === undefined ? (leaf ? defaultsOf(leaf) : []) : leaf?.kind === "leaf-list" ? entriesOf(actual) : [actual];
    return values.some((each) => isDeepStrictEqual(each, value));
  });
}

/** RFC 6241 section 6.2.5. */
function filterData(node: SchemaNode, data: Data, alternatives: readonly Subtree[]): Data | undefined {
  if (node.kind === "list" && Array.isArray(data)) {
    const entries = entriesOf(data)
      .map((entry) => filterData(node, entry, alternatives))
      .filter((entry) => entry !== undefined);
    return entries.length > 0 ? (entries as Data) : undefined;
  }
  if (!isTree(data)) return data;
  const matching = alternatives.filter((subtree) => matches(node, data, subtree));
  if (matching.some(({ select }) => select.length === 0)) return data;
  const members = Object.entries(data).flatMap(([member, value]) => {
    const inner = matching.flatMap(({ select }) =>
      select.filter(([name]) => name === member).flatMap(([, each]) => each),
    );
    const child = node.child(member);
    const isMatched = matching.some(({ match }) => match.some(([name]) => name === member));
    const kept = isMatched ? value : child && inner.length > 0 ? filterData(child, value, inner) : undefined;
    return kept === undefined ? [] : [[member, kept] as const];
  });
  const isWanted = members.length > 0 || matching.some(({ match }) => match.length > 0);
  return isWanted
    ? { ...Object.fromEntries(node.keys.map((key) => [key, data[key] as Data])), ...Object.fromEntries(members) }
    : undefined;
}

/** The path as far as it names one node: a list without keys ends it. */
function singular(model: Model, path: InstancePath): InstancePath {
  const depth = path.findIndex(({ keys }, index) => !keys && isSequence(nodeAt(model, path.slice(0, index + 1))));
  return depth < 0 ? path : path.slice(0, depth + 1);
}

/** The target's data. Secrets are hidden before the filter sees them, so that it cannot test guesses. */
export function retrieved(model: Model, { path, filter }: PlannedRead, reply: Tree): Json {
  const root = singular(model, path);
  const visible = redact(model.root, root.length < path.length ? pick(model, reply, [path]) : reply) as Tree;
  if (!filter) return valueAt(model, visible, root) ?? null;
  if ("subtree" in filter) {
    const wrap = (inner: readonly Subtree[], { member }: InstancePath[number]): Subtree[] => [
      { match: [], select: [[member, inner]] },
    ];
    const data = valueAt(model, visible, root);
    const subtree = path.slice(root.length).reduceRight(wrap, filter.subtree);
    return data === undefined ? null : (filterData(nodeAt(model, root), data, subtree) ?? null);
  }
  const kept =
    "fields" in filter ? pick(model, visible, filter.fields) : filterByXPath(model, visible, filter.xpath, filter.at);
  return getAt(kept, root) ?? null;
}
