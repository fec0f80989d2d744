// XML elements to canonical RFC 7951 trees. A read never fails on what a device has beyond its YANG.
import type { Data, Tree } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { decodeLoose, looseMember } from "./anydata.js";
import { decodeValue } from "./decode-value.js";
import type { XmlElement } from "./element.js";
import { namespaceOf } from "./encode.js";
import { atOnce, inTurns, Pace, type Steps } from "./turns.js";

/** The schema node of an element that is a child of `parent`. */
export function schemaChild(parent: SchemaNode, child: XmlElement): SchemaNode | undefined {
  const module = parent.model.moduleByNamespace(child.namespace)?.name;
  if (module === undefined) return undefined;
  return parent.child(module === parent.module ? child.name : `${module}:${child.name}`);
}

/** The children of `parent`: the root, a container, a list entry, an input, an output or a notification. */
export function decodeTree(parent: SchemaNode, elements: readonly XmlElement[]): Tree {
  return atOnce(decodeChildren(parent, elements, new Pace()));
}

/** As `decodeTree`, but timers and I/O go on while a large reply is decoded. */
export function decodeTreeInTurns(parent: SchemaNode, elements: readonly XmlElement[]): Promise<Tree> {
  return inTurns(decodeChildren(parent, elements, new Pace()));
}

function* decodeChildren(parent: SchemaNode, elements: readonly XmlElement[], pace: Pace): Steps<Tree> {
  const groups = new Map<SchemaNode | string, XmlElement[]>();
  for (const child of elements) {
    const key = schemaChild(parent, child) ?? looseMember(parent.model, namespaceOf(parent), child);
    groups.getOrInsert(key, []).push(child);
    if (pace.isTimeToPause()) yield;
  }
  const tree: Record<string, Data> = {};
  for (const [node, group] of groups) {
    if (typeof node === "string") tree[node] = decodeLoose(parent.model, group);
    else if (node.kind === "leaf") put(tree, node.member, decodeValue(node, group.at(-1)!));
    else put(tree, node.member, yield* decodeGroup(node, group, pace));
  }
  return tree;
}

function* decodeGroup(node: SchemaNode, group: readonly XmlElement[], pace: Pace): Steps<Data | undefined> {
  if (node.kind === "list") return yield* decodeList(node, group, pace);
  if (node.kind === "leaf-list") {
    const values = [];
    for (const each of group) {
      values.push(decodeValue(node, each));
      if (pace.isTimeToPause()) yield;
    }
    return node.config ? [...new Set(values)] : values;
  }
  if (node.kind === "anydata" || node.kind === "anyxml") {
    const content = decodeLoose(node.model, group.slice(-1));
    return node.kind === "anydata" && content === "" ? {} : content;
  }
  const tree = yield* decodeChildren(node, contentOf(group), pace);
  // An empty container without presence means nothing (RFC 7950 section 7.5.1), and devices differ on showing it.
  return node.kind === "container" && !node.presence && Object.keys(tree).length === 0 ? undefined : tree;
}

/** A device may answer overlapping filters with an entry for each, so entries with equal keys are one. */
function* decodeList(node: SchemaNode, group: readonly XmlElement[], pace: Pace): Steps<Tree[]> {
  const trees: Tree[] = [];
  const firstAt = new Map<string, number>();
  const repeated = new Map<number, XmlElement[]>();
  const parts: XmlElement[] = [];
  for (const each of group) {
    const tree = yield* decodeChildren(node, each.children, pace);
    const keys = node.keys.map((key) => tree[key]);
    const id = keys.length > 0 && !keys.includes(undefined) ? JSON.stringify(keys) : undefined;
    const first = id === undefined ? undefined : firstAt.get(id);
    if (first !== undefined) repeated.getOrInsertComputed(first, () => [parts[first]!]).push(each);
    else {
      if (id !== undefined) firstAt.set(id, trees.length);
      trees.push(tree);
      parts.push(each);
    }
  }
  for (const [at, all] of repeated) trees[at] = yield* decodeChildren(node, contentOf(all), pace);
  return trees;
}

function contentOf(parts: readonly XmlElement[]): readonly XmlElement[] {
  return parts.length === 1 ? parts[0]!.children : parts.flatMap((part) => part.children);
}

function put(tree: Record<string, Data>, member: string, data: Data | undefined): void {
  if (data === undefined) return;
  if (member !== "__proto__") tree[member] = data;
  else Object.defineProperty(tree, member, { value: data, enumerable: true, writable: true, configurable: true });
}
