// Rewrites the prefixes in XPath: to module names on the way into a Document, and back on the way out.

export interface PrefixMap {
  /** The new form of a prefix on a name. */
  prefix(prefix: string): string;
  /** The new form of a literal that may name an identity; `certain` if it is the argument of derived-from. */
  identity(text: string, certain: boolean): string;
}

const TOKEN = /(["'])(.*?)\1|([A-Za-z_][\w.-]*)(:(?!:)|\s*\()?|[()]/gs;

export function rewritePrefixes(xpath: string, map: PrefixMap): string {
  if (!xpath.includes(":") && !xpath.includes("derived-from")) return xpath;
  const calls: string[] = [];
  return xpath.replaceAll(
    TOKEN,
    (token, quote?: string, literal?: string, name?: string, after?: string, offset = 0) => {
      if (literal !== undefined) {
        const isLastArgument = /^\s*\)/.test(xpath.slice(offset + token.length));
        const certain = isLastArgument && calls.at(-1)?.startsWith("derived-from") === true;
        return `${quote}${map.identity(literal, certain)}${quote}`;
      }
      if (after === ":") return `${map.prefix(name!)}:`;
      if (token.endsWith("(")) calls.push(name ?? "");
      else if (token === ")") calls.pop();
      return token;
    },
  );
}
