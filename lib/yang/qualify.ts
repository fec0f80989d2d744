// Puts module names in place of prefixes, in XPath and in default values.
import { splitName } from "../model/document/schema-path.js";
import type { Expression } from "../model/schema.js";
import { ownTypes, type YangType } from "../model/types/yang-type.js";
import { parseXPath } from "../model/xpath/parse.js";
import { XPathError } from "../model/xpath/syntax.js";
import type { ModuleSet } from "./modules.js";
import { rewritePrefixes } from "./prefixes.js";
import { argumentOf, first, type Statement } from "./statement.js";

/** Most leafref paths are this simple, and need no parser to show that they are sound. */
const PLAIN_PATH = /^(?:\.\.(?:\/\.\.)*)?(?:\/(?:[A-Za-z_][\w.-]*:)?[A-Za-z_][\w.-]*)+$/;

/** Starts the `reference` by which generated YANG remembers where a must or when was copied from. */
export const WRITTEN_IN = "First written in module ";

/** A must or when. libyang looks for a bare identity where the text stands, not where its grouping is used. */
export function qualifyExpression(modules: ModuleSet, at: Statement): Expression {
  const xpath = qualifyXPath(modules, at);
  const literals = xpath.match(/"[^"]*"|'[^']*'/g) ?? [];
  if (!literals.some((literal) => modules.hasIdentity(literal.slice(1, -1)))) return { xpath };
  const reference = argumentOf(at, "reference");
  return {
    xpath,
    writtenIn: reference?.startsWith(WRITTEN_IN) ? reference.slice(WRITTEN_IN.length) : modules.moduleAt(at).name,
  };
}

export function qualifyXPath(modules: ModuleSet, at: Statement): string {
  const fault = xpathFault(at.argument);
  if (fault) modules.warn(at, `this ${at.keyword} cannot be checked: ${fault}`);
  return rewritePrefixes(onOneLine(at.argument), {
    prefix(prefix) {
      const module = modules.findModule(prefix, at);
      if (!module) modules.warn(at, `no import has the prefix "${prefix}", so it is taken as a module name`);
      return module?.name ?? prefix;
    },
    identity(text, certain) {
      if (!certain) return (text.includes(":") && identityNamed(modules, text, at)) || text;
      const { module: prefix, name } = splitName(text);
      const module = modules.findModule(prefix, at);
      return module ? `${module.name}:${name}` : text;
    },
  });
}

/**
 * RFC 6020 leaves open whose namespace a typedef's bare names are in, and some YANG 1.0 modules offer a typedef
 * for an absolute path to their own nodes that way. A module that has no nodes can only mean its user's.
 */
export function qualifyLeafref(modules: ModuleSet, at: Statement): string {
  const path = qualifyXPath(modules, at);
  if (at.parent!.parent!.keyword !== "typedef" || !/^\/[^:[]+$/.test(path)) return path;
  const { name, root } = modules.moduleAt(at);
  const hasNodes = ["container", "list", "uses"].some((keyword) => first(root, keyword));
  return hasNodes && argumentOf(root, "yang-version") !== "1.1" ? path.replaceAll("/", `/${name}:`) : path;
}

function xpathFault(xpath: string): string | undefined {
  if (PLAIN_PATH.test(xpath)) return undefined;
  try {
    parseXPath(xpath);
    return undefined;
  } catch (error) {
    if (error instanceof XPathError) return error.message;
    throw error;
  }
}

function onOneLine(xpath: string): string {
  return xpath.trim().replaceAll(/("[^"]*"|'[^']*')|\s+/g, (_, literal?: string) => literal ?? " ");
}

/** `type` is undefined for a choice, whose default is the name of a case. */
export function qualifyDefault(modules: ModuleSet, at: Statement, type: YangType | undefined): string {
  const text = at.argument;
  if (!type) return splitName(text).name;
  if (/^u?int/.test(type.base)) return decimalForm(text);
  const members = ownTypes(type);
  const has = (base: YangType["base"]): boolean => members.some((member) => member.base === base);
  if (has("instance-identifier") && text.startsWith("/")) return qualifyXPath(modules, at);
  const isEnum = members.some((it) => it.base === "enumeration" && it.enums.some(({ name }) => name === text));
  const mayBeIdentity = has("identityref") || (has("leafref") && text.includes(":"));
  return (mayBeIdentity && !isEnum && identityNamed(modules, text, at)) || text;
}

function identityNamed(modules: ModuleSet, text: string, at: Statement): string | undefined {
  const identity = modules.find("identity", text, at);
  return identity && modules.qualified(identity);
}

/** A default, unlike data, may be hexadecimal or octal (RFC 7950 section 9.2.1). */
function decimalForm(text: string): string {
  const [, sign, hexadecimal, octal] = /^([+-]?)0(?:x([\da-f]+)|([0-7]+))$/i.exec(text) ?? [];
  if (sign === undefined) return text;
  const value = BigInt(hexadecimal ? `0x${hexadecimal}` : `0o${octal}`);
  return String(sign === "-" ? -value : value);
}
