// A leaf's value: from JSON or text to its canonical form, and back to text.
import { isSecret } from "../annotations/secret.js";
import type { Value } from "../data/tree.js";
import { memo } from "../memo.js";
import { nearest } from "../nearest.js";
import type { SchemaNode } from "../schema.js";
import type { ModuleOfPrefix } from "../xpath/syntax.js";
import { codecOf, typeOfValue } from "./codec-of.js";
import { lexical, type Reading, READINGS, Refusal } from "./codec.js";
import { describeType } from "./describe.js";
import { formatInstanceIdentifier, parseInstanceIdentifier } from "./instance-identifier.js";
import { memberTypes } from "./leafref.js";
import { holdsXPath, prefixesIn } from "./xpath-value.js";
import type { YangType } from "./yang-type.js";

export type Parsed = { ok: true; value: Value } | { ok: false; message: string; expected: string };

const LONGEST_SHOWN = 80;

/**
 * Strict is RFC 7951. Lenient also takes a JSON number for a 64-bit or decimal value where it is exact, a string
 * for any number, and an identity without its module where that is unique.
 */
export function parseValue(node: SchemaNode, raw: unknown, mode: "strict" | "lenient" = "lenient"): Parsed {
  return parse(node, raw, READINGS[mode]);
}

/** XML text or a key predicate. Without `moduleOfPrefix`, prefixes are module names. */
export function parseText(node: SchemaNode, text: string, moduleOfPrefix?: ModuleOfPrefix): Parsed {
  return parse(node, text, { form: "text", moduleOfPrefix });
}

function parse(node: SchemaNode, raw: unknown, reading: Reading): Parsed {
  const value = codecOf(node)(raw, reading);
  return value instanceof Refusal ? { ok: false, ...explain(node, raw, value) } : { ok: true, value };
}

export function explain(node: SchemaNode, raw: unknown, refusal: Refusal): { message: string; expected: string } {
  const close = typeof raw === "string" && refusal.names && !isSecret(node) ? nearest(raw, refusal.names) : [];
  const hint = close.length ? `; did you mean ${close.join(" or ")}?` : "";
  return { message: `${showValue(node, raw)} ${refusal.reason}${hint}`, expected: describeType(node) };
}

/** A value as a message may quote it: short, escaped, and never a secret. */
export function showValue(node: SchemaNode, raw: unknown): string {
  if (isSecret(node)) return "the value";
  if (typeof raw === "object" && raw !== null) return Array.isArray(raw) ? "an array" : "an object";
  return typeof raw === "string" ? quote(raw) : String(raw);
}

function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);
}

/** The lexical form, with module names as prefixes, and the modules that an XML writer must declare for it. */
export function formatText(node: SchemaNode, value: Value): { text: string; modules: string[] } {
  const text = lexical(value);
  const type = text.includes(":") ? typeOfValue(node, value) : undefined;
  const base = type?.base;
  if (holdsXPath(type)) return { text, modules: prefixesIn(text).filter((prefix) => node.model.module(prefix)) };
  if (base === "identityref") return { text, modules: [text.slice(0, text.indexOf(":"))] };
  const steps = base === "instance-identifier" && parseInstanceIdentifier(node.model, text, READINGS.strict);
  if (!Array.isArray(steps)) return { text, modules: [] };
  const modules = new Set(steps.map((step) => step.node.module));
  const qualified = formatInstanceIdentifier(
    steps,
    ({ module, name }) => `${module}:${name}`,
    (leaf, key) => {
      const inner = formatText(leaf, key);
      for (const module of inner.modules) modules.add(module);
      return inner.text;
    },
  );
  return { text: qualified, modules: [...modules] };
}

/** The canonical defaults of a leaf or leaf-list. One that its own type refuses is left out. */
export const defaultsOf: (node: SchemaNode) => readonly Value[] = memo((node) =>
  node.defaults
    .map((text) => codecOf(node)(text, READINGS.text))
    .filter((value): value is Value => !(value instanceof Refusal)),
);

/** The type with leafrefs followed and nested unions flattened. */
export const resolvedType: (node: SchemaNode) => YangType = memo((node) => {
  const types = memberTypes(node);
  const [only] = types;
  if (only && types.length === 1) return only;
  return node.type?.base === "union" ? { ...node.type, types } : { base: "union", types };
});
