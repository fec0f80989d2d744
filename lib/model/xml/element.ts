// An XML element with its namespaces resolved. The reader makes these and the writer takes them.

export interface XmlAttribute {
  /** Empty for an attribute with no prefix. */
  readonly namespace: string;
  readonly prefix: string;
  readonly name: string;
  readonly value: string;
}

/** The namespace declarations in scope, nearest first. The default namespace has the empty prefix. */
export interface Prefixes {
  readonly prefix: string;
  readonly namespace: string;
  readonly outer: Prefixes | undefined;
}

export interface XmlElement {
  readonly namespace: string;
  readonly name: string;
  /** Without namespace declarations. */
  readonly attributes: readonly XmlAttribute[];
  readonly prefixes: Prefixes | undefined;
  readonly children: readonly XmlElement[];
  /** Its own text and CDATA. White space that only indents children is dropped. */
  readonly text: string;
  /** How much of the parent's text comes before it, for mixed content. */
  readonly position: number;
}

/** XML that cannot be read, or data that cannot be written as XML. The message quotes no values. */
export class XmlError extends Error {
  override readonly name = "XmlError";
}

/** Stands where a device sent what could not be read. YANG forbids this noncharacter, so no true value has it. */
export const LOSSY = "\uFDD0";

export const NONE: readonly never[] = Object.freeze([]);

export function element(
  namespace: string,
  name: string,
  content: string | readonly XmlElement[] = NONE,
  { attributes = NONE, prefixes }: Partial<Pick<XmlElement, "attributes" | "prefixes">> = {},
): XmlElement {
  const [children, text] = typeof content === "string" ? [NONE, content] : [content, ""];
  return { namespace, name, attributes, prefixes, children, text, position: 0 };
}

export function attribute(name: string, value: string, prefix = "", namespace = ""): XmlAttribute {
  return { namespace, prefix, name, value };
}

export function declare(bindings: Iterable<readonly [string, string]>, outer?: Prefixes): Prefixes | undefined {
  let prefixes = outer;
  for (const [prefix, namespace] of bindings) prefixes = { prefix, namespace, outer: prefixes };
  return prefixes;
}

export function namespaceOfPrefix(prefixes: Prefixes | undefined, prefix: string): string | undefined {
  for (let scope = prefixes; scope; scope = scope.outer) if (scope.prefix === prefix) return scope.namespace;
  return undefined;
}

/** The declarations that a text may rely on, as an identity or a path does. */
export function prefixesUsedIn(text: string, prefixes: Prefixes | undefined): Map<string, string> {
  const used = new Map<string, string>();
  if (!text.includes(":")) return used;
  for (const [word] of text.matchAll(/[\w.-]+:?/g)) {
    const namespace = word.endsWith(":") && namespaceOfPrefix(prefixes, word.slice(0, -1));
    if (namespace) used.set(word.slice(0, -1), namespace);
  }
  return used;
}

/** By local name alone: devices often put protocol elements in the wrong namespace. */
export function childNamed(parent: XmlElement | undefined, name: string): XmlElement | undefined {
  return parent?.children.find((child) => child.name === name);
}

export function childrenNamed(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((child) => child.name === name) ?? [];
}

/** Trimmed; undefined if the child is absent or empty. */
export function childText(parent: XmlElement | undefined, name: string): string | undefined {
  return childNamed(parent, name)?.text.trim() || undefined;
}

export function attributeValue(owner: XmlElement, name: string, namespace = ""): string | undefined {
  return owner.attributes.find((each) => each.name === name && each.namespace === namespace)?.value;
}
