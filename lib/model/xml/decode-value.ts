import type { Value } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { parseText } from "../types/value.js";
import { LOSSY, namespaceOfPrefix, prefixesUsedIn, type XmlElement } from "./element.js";

const QUALIFIED_NAME = /^(?:([A-Za-z_][\w.-]*):)?([A-Za-z_][\w.-]*)$/;

/** For `parseText`: the module that a prefix stands for at this element. */
export function moduleOfPrefixAt(
  node: SchemaNode,
  leaf: XmlElement,
): (prefix: string | undefined) => string | undefined {
  return (prefix) => node.model.moduleByNamespace(namespaceOfPrefix(leaf.prefixes, prefix ?? "") ?? "")?.name;
}

/**
 * A leaf's canonical value. Text that its type does not allow is kept as it came, which is also what to write back,
 * unless it relies on the reply's prefixes: then it is marked, and the encoder refuses it.
 */
export function decodeValue(node: SchemaNode, leaf: XmlElement): Value {
  if (leaf.children.length > 0) return leaf.text + LOSSY;
  const moduleOfPrefix = moduleOfPrefixAt(node, leaf);
  const parsed = parseText(node, leaf.text, moduleOfPrefix);
  if (parsed.ok) return parsed.value;
  if (node.type?.base === "string") return leaf.text;

  const trimmed = leaf.text.trim();
  const unpadded = parseText(node, trimmed, moduleOfPrefix);
  if (unpadded.ok) return unpadded.value;
  if (prefixesUsedIn(trimmed, leaf.prefixes).size === 0) return guessIdentity(node, trimmed) ?? leaf.text;
  const [, prefix, name] = QUALIFIED_NAME.exec(trimmed) ?? [];
  const module = prefix && moduleOfPrefix(prefix);
  return module ? `${module}:${name}` : leaf.text + LOSSY;
}

const guesses = new WeakMap<SchemaNode, Map<string, Value>>();

/** Devices leave an identity's prefix out or undeclared. It is taken only if one identity fits. */
function guessIdentity(node: SchemaNode, text: string): Value | undefined {
  const [, prefix, name] = QUALIFIED_NAME.exec(text) ?? [];
  if (!name || !["identityref", "leafref", "union"].includes(node.type?.base ?? "")) return undefined;
  const known = guesses.get(node) ?? guesses.set(node, new Map()).get(node)!;
  if (known.has(text)) return known.get(text);

  const fitting = node.model.modules.filter((module) => parseText(node, `${module.name}:${name}`).ok);
  const named = fitting.filter((module) => module.prefix === prefix || module.name === prefix);
  const [only, ...others] = named.length > 0 ? named : fitting;
  if (!only || others.length > 0) return undefined;
  return known.set(text, `${only.name}:${name}`).get(text);
}
