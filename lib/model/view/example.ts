// An Operation IR for a node that passes validation: a write where one can be made up, and otherwise a read.
import { isSecret } from "../annotations/secret.js";
import { formatStep } from "../data/path.js";
import type { Json, Value } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { isKey, lineageOf } from "../xpath/schema-tree.js";
import { choicesAround, holdsFields } from "./field.js";
import { isTarget, messageOf } from "./operations.js";
import { sampleKey, sampleValue } from "./sample.js";
import { shortXPath } from "./text.js";
import { shortName } from "./uri.js";

export interface Example {
  readonly operation: string;
  readonly target: string;
  readonly values?: Json;
}

type Members = Record<string, Json>;

const LONGEST_VALUES = 500;
const DEEPEST_SETTING = 3;

export function exampleFor(node: SchemaNode): Example | undefined {
  const message = messageOf(node);
  if (message) return isTarget(node.model, message) ? callExample(message) : undefined;
  const firstList = node.dataChildren.find(({ kind, config }) => kind === "list" && config);
  const write = writeExample(node) ?? (node.kind === "container" && firstList && writeExample(firstList));
  if (write && JSON.stringify(write.values).length <= LONGEST_VALUES) return write;
  return { operation: node.config ? "get-config" : "get", target: readTarget(node) };
}

/** `step` gives the text for each node from the top down. */
export function joinSteps(node: SchemaNode, step: (node: SchemaNode, member: string) => string): string {
  return lineageOf(node)
    .map((each, depth) => `/${step(each, depth === 0 ? each.member : shortName(each))}`)
    .join("");
}

function keysOf(list: SchemaNode, target = list): Record<string, Value> | undefined {
  const keys = list.keys.map((name) => [name, sampleKey(list.child(name)!, target)] as const);
  return keys.every(([, value]) => value !== undefined)
    ? (Object.fromEntries(keys) as Record<string, Value>)
    : undefined;
}

function targetOf(node: SchemaNode): string | undefined {
  if (!lineageOf(node).every((each) => keysOf(each, node))) return undefined;
  return joinSteps(node, (each, member) => formatStep({ member, keys: keysOf(each, node)! }));
}

/** A read may leave out keys, and then gets every entry. */
function readTarget(node: SchemaNode): string {
  return joinSteps(node, (each, member) => formatStep({ member, keys: (each !== node && keysOf(each, node)) || {} }));
}

function callExample(operation: SchemaNode): Example | undefined {
  const target = targetOf(operation);
  const values = required(operation.children.find(({ kind }) => kind === "input")!);
  if (target === undefined || !values || JSON.stringify(values).length > LONGEST_VALUES) return undefined;
  return { operation: operation.kind, target, ...(!isEmpty(values) && { values }) };
}

function writeExample(node: SchemaNode): Example | undefined {
  const target = node.config && !isKey(node) ? targetOf(node) : undefined;
  if (target === undefined) return undefined;
  if (node.kind === "list") {
    const values = required(node);
    return values && { operation: "create", target, values: isEmpty(values) ? (setting(node, 1) ?? values) : values };
  }
  const values = holdsFields(node) ? setting(node, DEEPEST_SETTING) : valueOf(node);
  return values === undefined ? undefined : { operation: "update", target, values };
}

/** The least that a node can hold, or undefined if none can be made up. */
function valueOf(node: SchemaNode): Json | undefined {
  if (node.minElements > 1 || isSecret(node)) return undefined;
  if (node.kind === "container") return required(node);
  if (node.kind === "list") {
    const [keys, others] = [keysOf(node), required(node)];
    return keys && others && [{ ...keys, ...others }];
  }
  const value = sampleValue(node);
  return node.kind === "leaf-list" && value !== undefined ? [value] : value;
}

/** The members that a new instance of `parent` must have, apart from its keys. */
function required(parent: SchemaNode): Members | undefined {
  const members: [string, Json][] = [];
  for (const child of parent.children) {
    if (child.config !== parent.config || isKey(child) || !isRequired(child)) continue;
    const value = child.kind === "choice" ? firstCase(child) : memberOf(child);
    if (!value) return undefined;
    members.push(...Object.entries(value));
  }
  return Object.fromEntries(members);
}

function memberOf(node: SchemaNode): Members | undefined {
  const value = valueOf(node);
  return value === undefined ? undefined : { [shortName(node)]: value };
}

function isRequired(node: SchemaNode): boolean {
  if (node.when.length > 0) return false;
  if (node.kind !== "container") return node.mandatory || node.minElements > 0 || backsKey(node);
  return !node.presence && node.children.some((child) => child.config === node.config && isRequired(child));
}

/** In OpenConfig a key refers to its twin under `config`, which must be given too. */
function backsKey(node: SchemaNode): boolean {
  const list = node.dataParent?.dataParent;
  const type = list?.keys.length ? list.keys.map((key) => list.child(key)!.type) : [];
  return type.some(
    (key) => key?.base === "leafref" && shortXPath(key.path) === `../${node.dataParent!.name}/${node.name}`,
  );
}

function firstCase(choice: SchemaNode): Members | undefined {
  for (const option of choice.children) {
    const members = option.when.length === 0 ? required(option) : undefined;
    const filled = members && (isEmpty(members) ? anyMember(option) : members);
    if (filled) return filled;
  }
  return undefined;
}

/** A container that is empty and has no presence does not exist, so it selects no case. */
function anyMember(option: SchemaNode): Members | undefined {
  const first = option.dataChildren.find(isPlain);
  return first?.kind === "container" && !first.presence ? setting(option, DEEPEST_SETTING) : first && memberOf(first);
}

function isEmpty(members: Members): boolean {
  return Object.keys(members).length === 0;
}

/** Whether setting it can break no constraint. */
function isPlain(node: SchemaNode): boolean {
  const unconditional = [node, ...choicesAround(node)].every(({ when }) => when.length === 0);
  return unconditional && node.must.length === 0 && node.status === "current" && node.type?.base !== "leafref";
}

/** One ordinary leaf at most `depth` below `parent`, by preference one that has an example. */
function setting(parent: SchemaNode, depth: number): Members | undefined {
  const plain = parent.dataChildren.filter(
    (child) => child.config && !isKey(child) && !backsKey(child) && isPlain(child) && child.parent === parent,
  );
  const leaves = plain.filter(({ kind }) => kind === "leaf");
  for (const leaf of [...leaves.filter(({ annotation }) => annotation?.examples), ...leaves]) {
    const member = memberOf(leaf);
    if (member) return member;
  }
  for (const child of depth > 1 ? plain : []) {
    const inner =
      child.kind === "container" && !child.presence && !isRequired(child) ? setting(child, depth - 1) : undefined;
    if (inner) return { [shortName(child)]: inner };
  }
  return undefined;
}
