import { fragment } from "xmlbuilder2";
import { XmlError, type Prefixes, type XmlElement } from "./element.js";

type Builder = ReturnType<typeof fragment>;

const XMLNS = "http://www.w3.org/2000/xmlns/";
const NOT_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

/**
 * One element with no XML declaration and no indentation. Elements use default namespaces,
 * except those of the namespace in `prefixed`. Throws XmlError for a character that XML cannot carry.
 */
export function writeXml(root: XmlElement, prefixed?: Pick<Prefixes, "prefix" | "namespace">): string {
  const build = (parent: Builder, each: XmlElement, inherited: Prefixes | undefined): void => {
    const name = each.namespace === prefixed?.namespace ? `${prefixed.prefix}:${each.name}` : each.name;
    const built = parent.ele(each.namespace, name);
    const declared = newPrefixes(each.prefixes, inherited);
    // Left to itself, xmlbuilder2 declares a prefix again for each attribute that uses it.
    for (const { prefix, namespace } of each.attributes)
      if (prefix && prefix !== "xml") declared.set(prefix, namespace);
    for (const [prefix, namespace] of declared) built.att(XMLNS, `xmlns:${prefix}`, literal(namespace));
    for (const { namespace, prefix, name, value } of each.attributes)
      built.att(namespace || null, prefix ? `${prefix}:${name}` : name, literal(value));
    let written = 0;
    for (const child of each.children) {
      if (each.text && child.position > written)
        built.txt(literal(each.text.slice(written, (written = child.position))));
      build(built, child, each.prefixes);
    }
    if (each.text.length > written) built.txt(literal(each.text.slice(written)));
  };
  const document = fragment();
  build(document, root, undefined);
  return document.toString();
}

function newPrefixes(prefixes: Prefixes | undefined, inherited: Prefixes | undefined): Map<string, string> {
  const found = new Map<string, string>();
  for (let scope = prefixes; scope && scope !== inherited; scope = scope.outer)
    if (scope.prefix && scope.prefix !== "xml" && !found.has(scope.prefix)) found.set(scope.prefix, scope.namespace);
  return found;
}

/** xmlbuilder2 leaves alone whatever looks like an entity, so it would write the texts `&amp;` and `&` alike. */
function literal(text: string): string {
  const illegal = NOT_XML.exec(text)?.[0].codePointAt(0);
  if (illegal !== undefined)
    throw new XmlError(`XML cannot carry the character U+${illegal.toString(16).toUpperCase().padStart(4, "0")}`);
  return text.replaceAll("&", "&amp;");
}
