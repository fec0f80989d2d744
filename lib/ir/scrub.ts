// Strikes known secrets out of free text: a wire message, or a device's own words.
import { isSecret, redact, REDACTED } from "../model/annotations/secret.js";
import type { Change } from "../model/data/diff.js";
import { type InstancePath, nodeAt } from "../model/data/path.js";
import type { Data } from "../model/data/tree.js";
import { lineage } from "../model/data/walk.js";
import type { Model, SchemaNode } from "../model/schema.js";
import { type AnyWork, invokes } from "./plan/unit.js";

export function secretKeys(model: Model, path: InstancePath): string[] {
  return [...lineage(model.root, path)].flatMap(({ node, path: reached }) =>
    Object.entries(reached.at(-1)?.keys ?? {}).flatMap(([name, key]) =>
      isSecret(node.child(name) ?? node) ? [String(key)] : [],
    ),
  );
}

/** The values that `shown` has replaced. */
function replaced(data: unknown, shown: unknown): string[] {
  if (data === shown) return [];
  if (typeof data === "string" || typeof data === "number") return [String(data)];
  if (typeof data !== "object" || data === null) return [];
  const parts = new Map(Object.entries(shown ?? {}));
  return Object.entries(data).flatMap(([name, part]) => replaced(part, parts.get(name)));
}

const secretValues = (node: SchemaNode, data: Data | undefined): string[] =>
  data === undefined ? [] : replaced(data, redact(node, data));

export function secretsIn(model: Model, changes: readonly Change[]): string[] {
  return changes.flatMap(({ path, before, after }) => [
    ...secretKeys(model, path),
    ...[before, after].flatMap((data) => secretValues(nodeAt(model, path), data)),
  ]);
}

/** Every secret value that a unit may send, or that its device may repeat. */
export function secretsOf(model: Model, work: AnyWork): string[] {
  if (work.role === "write")
    return [...secretsIn(model, work.changes), ...work.written.flatMap((path) => secretKeys(model, path))];
  const call = work.role === "call" ? work.call : work.remedy;
  if (!invokes(call)) return secretsIn(model, [{ path: call.path, after: "value" in call ? call.value : undefined }]);
  const node = nodeAt(model, call.path);
  const input = node.children.find(({ kind }) => kind === "input") ?? node;
  return [...secretKeys(model, call.path), ...secretValues(input, call.input)];
}

const XML_ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&apos;",
  "\r": "&#13;",
};

/** Writers differ in what they escape. */
const XML_STYLES = [/[&<]/g, /[&<>]/g, /[&<>\r]/g, /[&<>"\r]/g, /[&<>"'\r]/g];

/** As text, a path, XML, JSON or a URL may write it. */
function spellings(secret: string): string[] {
  if (/^[\w.-]*$/.test(secret)) return [secret];
  // A lone surrogate has no encoding in a URL.
  const url = encodeURIComponent(secret.replace(/\p{Cs}/gu, "\uFFFD"));
  return [
    secret,
    secret.replaceAll("'", "''"),
    ...XML_STYLES.map((style) => secret.replace(style, (character) => XML_ESCAPES[character] ?? character)),
    JSON.stringify(secret).slice(1, -1),
    url,
    url.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
  ];
}

/** A shorter secret is not looked for within words: striking out every "a" would tell what it is. */
const UNMISTAKABLE_LENGTH = 8;

const isInWord = (text: string, start: number, end: number): boolean =>
  /[A-Za-z0-9]/.test(text.charAt(start - 1) + text.charAt(end));

function strike(text: string, secrets: readonly string[]): string {
  const spans: [start: number, end: number][] = [];
  for (const secret of secrets) {
    for (let start = text.indexOf(secret); start >= 0;) {
      const end = start + secret.length;
      const counts = secret.length >= UNMISTAKABLE_LENGTH || !isInWord(text, start, end);
      if (counts) spans.push([start, end]);
      start = text.indexOf(secret, counts ? end : start + 1);
    }
  }
  let [result, done] = ["", 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** `value` with the secrets replaced in all its strings. */
export function scrub<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0 || value === undefined) return value;
  // With the mark itself, so that a second pass changes nothing.
  const all = [...new Set([REDACTED, ...secrets.flatMap((secret) => spellings(secret.trim()))])].filter(Boolean);
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === "string" ? strike(part, all) : part,
  ) as T;
}
