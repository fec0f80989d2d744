import type { Value } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { parseText } from "../types/value.js";
import type { ModuleOfPrefix } from "../xpath/syntax.js";
import { LOSSY, namespaceOfPrefix, prefixesUsedIn, type XmlElement } from "./element.js";

/** For `parseText`: the module that a prefix stands for at this element. */
export function moduleOfPrefixAt(node: SchemaNode, leaf: XmlElement): ModuleOfPrefix {
  return (prefix) => {
    const namespace = namespaceOfPrefix(leaf.prefixes, prefix);
    if (!namespace) return undefined;
    // The prefix is declared, so it must not be taken for one that was forgotten and be guessed.
    return node.model.moduleByNamespace(namespace)?.name ?? `{${namespace}}`;
  };
}

/**
 * A leaf's canonical value. Text that its type does not allow is kept as it came, which is also what to write back,
 * unless it relies on the reply's prefixes: then it is marked, and the encoder refuses it.
 */
export function decodeValue(node: SchemaNode, leaf: XmlElement): Value {
  if (leaf.children.length > 0) return leaf.text + LOSSY;
  const parsed = parseText(node, leaf.text, moduleOfPrefixAt(node, leaf));
  if (parsed.ok) return parsed.value;
  const isPlain = node.type?.base === "string" || prefixesUsedIn(leaf.text, leaf.prefixes).size === 0;
  return isPlain ? leaf.text : leaf.text + LOSSY;
}
