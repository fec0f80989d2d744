// Keeps secrets out of text that is not a data tree: a request as it was received, a wire message, a device's error.
import { isSecret, REDACTED } from "../model/annotations/secret.js";
import { parsePath, PathError } from "../model/data/parse-path.js";
import { type InstancePath, nodeAt } from "../model/data/path.js";
import { resolveChild } from "../model/data/resolve.js";
import { type Data, isTree } from "../model/data/tree.js";
import { lineage, walk } from "../model/data/walk.js";
import type { Model, SchemaNode } from "../model/schema.js";
import type { Journal } from "./journal.js";
import { type AnyWork, invokes } from "./plan/unit.js";
import { showPath } from "./report/delta.js";

function mapMembers(raw: object, change: (name: string, value: unknown) => unknown): unknown {
  return Array.isArray(raw)
    ? raw.map((item) => change("", item))
    : Object.fromEntries(Object.entries(raw).map(([name, value]) => [name, change(name, value)]));
}

/** A value that no schema node vouches for is hidden too: it may be a password under a misspelt name. */
function maskData(nodes: readonly SchemaNode[], raw: unknown): unknown {
  if (raw === null || (isTree(raw) && "$secret" in raw)) return raw;
  if (nodes.length > 0 && nodes.every((node) => node.type && !isSecret(node))) return raw;
  if (typeof raw !== "object") return REDACTED;
  return mapMembers(raw, (name, value) =>
    maskData(Array.isArray(raw) ? nodes : nodes.flatMap((node) => resolveChild(node, name) ?? []), value),
  );
}

function locate(models: readonly Model[], text: unknown): { path: InstancePath; node: SchemaNode }[] {
  return models.flatMap((model) => {
    try {
      return typeof text === "string" ? parsePath(model, text) : [];
    } catch (error) {
      if (error instanceof PathError) return [];
      throw error;
    }
  });
}

/** The text as written, unless a key in it is secret. */
export function maskPath(models: readonly Model[], text: string): string {
  if (!text.includes("[")) return text;
  return (
    locate(models, text)
      .map(({ node, path }) => showPath(node.model, path))
      .find((shown) => shown.includes(REDACTED)) ?? text
  );
}

function maskExpectations(models: readonly Model[], raw: unknown): unknown {
  if (!isTree(raw)) return maskData([], raw);
  const mask = ([text, value]: [string, unknown]): [string, unknown] =>
    !text.startsWith("/") || (isTree(value) && "$expr" in value)
      ? [text, value]
      : [
          maskPath(models, text),
          maskData(
            locate(models, text).map(({ node }) => node),
            value,
          ),
        ];
  return Object.fromEntries(Object.entries(raw).map(mask));
}

const PLAIN_MEMBERS = new Set(["operation", "order", "description", "context", "insert"]);

/** Operation IR, valid or not, with every secret value replaced. `models` are those of its devices. */
export function maskRequest(models: readonly Model[], raw: unknown): unknown {
  if (Array.isArray(raw)) return raw.map((operation) => maskRequest(models, operation));
  if (!isTree(raw)) return maskData([], raw);
  const nodes = locate(models, raw.target).map(
    ({ node }) => node.children.find(({ kind }) => kind === "input") ?? node,
  );
  return mapMembers(raw, (name, value) => {
    if (name === "target" && typeof value === "string") return maskPath(models, value);
    if (name === "compensation") return maskRequest(models, value);
    if (name === "precondition_state") return maskExpectations(models, value);
    if (name === "constraints" && Array.isArray(value))
      return value.map((each) => (isTree(each) ? { ...each, check: maskExpectations(models, each.check) } : REDACTED));
    if (name === "filter" && isTree(value))
      return mapMembers(value, (form, filter) => (form === "subtree" ? maskData(nodes, filter) : filter));
    return PLAIN_MEMBERS.has(name) ? value : maskData(name === "values" ? nodes : [], value);
  });
}

function* secretsIn(
  model: Model,
  path: InstancePath,
  node: SchemaNode,
  ...sides: (Data | undefined)[]
): Generator<unknown> {
  for (const above of lineage(model.root, path)) {
    for (const [name, key] of Object.entries(above.path.at(-1)?.keys ?? {}))
      if (isSecret(above.node.child(name) ?? above.node)) yield key;
  }
  for (const data of sides)
    for (const instance of data === undefined ? [] : walk(node, path, data))
      if (isSecret(instance.node)) yield instance.data;
}

/** Every secret value that a unit may send, or that its device may repeat. */
export function secretsOf(model: Model, work: AnyWork, { changes = [] }: Journal): string[] {
  const found = (): Iterable<unknown> => {
    if (work.role === "write")
      return [...work.changes, ...changes].flatMap(({ path, before, after }) => [
        ...secretsIn(model, path, nodeAt(model, path), before, after),
      ]);
    const call = work.role === "call" ? work.call : work.remedy;
    const node = nodeAt(model, call.path);
    if (invokes(call))
      return secretsIn(model, call.path, node.children.find(({ kind }) => kind === "input") ?? node, call.input);
    return secretsIn(model, call.path, node, "value" in call ? call.value : undefined);
  };
  return [...new Set([...found()].filter((value) => typeof value !== "object").map(String))].filter(
    (value) => value.trim() !== "",
  );
}

const XML_ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&apos;",
  "\r": "&#13;",
};

/** Matches the character as text, XML, JSON or a URL may write it. */
function anySpelling(character: string): string {
  if (/\w/.test(character)) return character;
  const spellings = [
    XML_ESCAPES[character],
    JSON.stringify(character).slice(1, -1),
    encodeURIComponent(character),
    character,
  ];
  return `(?:${[...new Set(spellings)].flatMap((spelling) => spelling?.replaceAll(/[\\^$.*+?()[\]{}|/]/g, "\\$&") ?? []).join("|")})`;
}

/** `value` with the secrets replaced in all its strings. */
export function scrub<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0 || value === undefined) return value;
  const patterns = secrets
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => Array.from(secret.trim(), anySpelling).join(""));
  // Not within a word: striking out every "a" would tell what the secret is.
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${patterns.join("|")})(?![A-Za-z0-9])`, "g");
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === "string" ? part.replace(pattern, REDACTED) : part,
  ) as T;
}
