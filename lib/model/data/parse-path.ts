// Paths as Operation IR writes them: /ietf-interfaces:interfaces/interface[name='eth0']/mtu
import type { Model, SchemaNode } from "../schema.js";
import { parseText } from "../types/value.js";
import type { InstancePath, Step } from "./path.js";
import { explainMiss, resolveChild } from "./resolve.js";
import type { Value } from "./tree.js";

export class PathError extends Error {
  override readonly name = "PathError";
  readonly expose = true;

  constructor(
    message: string,
    readonly expected: string,
    /** The deepest node that the path reached. */
    readonly reached: SchemaNode,
  ) {
    super(message);
  }
}

const EXAMPLE = "an absolute path such as /ietf-interfaces:interfaces/interface[name='eth0']";
const LONGEST_PATH = 65_536;
const SEGMENT = /\/([A-Za-z_][\w.-]*(?::[A-Za-z_][\w.-]*)?)/y;
const PREDICATE = /\[\s*([\w.:-]+)\s*=\s*((?:'[^']*')+|(?:"[^"]*")+|-?[\d.]+)\s*\]/y;

function unquote(literal: string): string {
  const mark = literal.charAt(0);
  return mark === "'" || mark === '"' ? literal.slice(1, -1).replaceAll(mark + mark, mark) : literal;
}

function keyLeaves(node: SchemaNode): Map<string, SchemaNode | undefined> {
  return new Map(node.kind === "leaf-list" ? [[".", node]] : node.keys.map((name) => [name, node.child(name)]));
}

/** How to address one entry of `node`, for messages. */
export function predicateForm(node: SchemaNode): string {
  return node.member + Array.from(keyLeaves(node).keys(), (name) => `[${name}='…']`).join("");
}

function parseKeys(node: SchemaNode, predicates: readonly (readonly [string, string])[]): Step["keys"] {
  const leaves = keyLeaves(node);
  const fail = (message: string, expected = predicateForm(node)): never => {
    throw new PathError(message, expected, node);
  };
  const given = new Map(predicates.map(([name, text]) => [name.replace(`${node.module}:`, ""), text]));
  if (given.size < predicates.length) fail(`A key of ${node.name} is given twice`);
  for (const name of given.keys()) if (!leaves.has(name)) fail(`"${name}" is not a key of ${node.name}`);
  const keys = Array.from(leaves, ([name, leaf]): [string, Value] => {
    const text = given.get(name);
    if (!leaf || text === undefined) return fail(`The key "${name}" of ${node.name} is missing`);
    const parsed = parseText(leaf, text);
    return parsed.ok ? [name, parsed.value] : fail(`Key "${name}": ${parsed.message}`, parsed.expected);
  });
  return Object.fromEntries(keys);
}

/** Resolves `text`, throwing a PathError that says how to fix it. Lists may be left without keys. */
export function parsePath(model: Model, text: string): { path: InstancePath; node: SchemaNode } {
  if (text.length > LONGEST_PATH)
    throw new PathError(`The path has more than ${LONGEST_PATH} characters`, EXAMPLE, model.root);
  const path: Step[] = [];
  let node = model.root;
  let position = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const found = pattern.exec(text);
    if (found) position = pattern.lastIndex;
    return found;
  };
  do {
    const name = match(SEGMENT)?.[1];
    if (name === undefined) break;
    const child = resolveChild(node, name);
    if (!child) {
      const { message, expected } = explainMiss(node, name);
      throw new PathError(message, expected, node);
    }
    node = child;
    const predicates: [string, string][] = [];
    for (let found; (found = match(PREDICATE));) predicates.push([found[1] ?? "", unquote(found[2] ?? "")]);
    path.push(
      predicates.length > 0 ? { member: node.member, keys: parseKeys(node, predicates) } : { member: node.member },
    );
  } while (position < text.length);
  if (text === "" || (position < text.length && text.slice(position) !== "/")) {
    throw new PathError(`The path cannot be read from character ${position + 1} on`, EXAMPLE, node);
  }
  return { path, node };
}
