// The function library of XPath 1.0 section 4 and RFC 7950 section 10.
import { localName } from "../types/named.js";
import { matchesPattern } from "../types/pattern.js";
import type { DataNode } from "./data-node.js";
import { referents } from "./references.js";
import { asBoolean, asNumber, asString, type NodeSet, type Result, typeOfNode } from "./result.js";
import { type FunctionName, XPathError } from "./syntax.js";

export interface Context {
  readonly node: DataNode;
  readonly position: number;
  readonly size: number;
  readonly current: DataNode;
}

/** The parser has checked the number of arguments, and that node-sets are given where they are needed. */
export function callFunction(name: FunctionName, args: readonly Result[], context: Context): Result {
  const [first = [context.node], second = "", third] = args;
  const nodes = first as NodeSet;
  switch (name) {
    case "last":
      return context.size;
    case "position":
      return context.position;
    case "current":
      return [context.current];
    case "count":
      return nodes.length;
    case "id":
      return [];
    case "local-name":
    case "name":
    case "namespace-uri":
      return nameOf(nodes[0], name);
    case "boolean":
      return asBoolean(first);
    case "not":
      return !asBoolean(first);
    case "true":
      return true;
    case "false":
    case "lang":
      return false;
    case "number":
      return asNumber(first);
    case "sum":
      return nodes.reduce((sum, node) => sum + asNumber(node.text), 0);
    case "floor":
      return Math.floor(asNumber(first));
    case "ceiling":
      return Math.ceil(asNumber(first));
    case "round":
      return Math.round(asNumber(first));
    case "concat":
      return args.map(asString).join("");
    case "substring":
      return substring(asString(first), asNumber(second), third === undefined ? undefined : asNumber(third));
    case "translate":
      return translate(asString(first), asString(second), asString(third ?? ""));
    case "deref":
      return nodes[0] ? referents(nodes[0]) : [];
    case "derived-from":
    case "derived-from-or-self":
      return nodes.some((node) => derivesFrom(node, asString(second), name === "derived-from-or-self"));
    case "enum-value":
      return enumValue(nodes[0]);
    case "bit-is-set":
      return !!nodes[0] && typeOfNode(nodes[0])?.base === "bits" && nodes[0].text.split(" ").includes(asString(second));
    default:
      return STRING_FUNCTIONS[name](asString(first), asString(second));
  }
}

const STRING_FUNCTIONS = {
  string: (text) => text,
  "string-length": (text) => Array.from(text).length,
  "normalize-space": (text) =>
    text
      .split(/[ \t\r\n]+/)
      .filter(Boolean)
      .join(" "),
  "starts-with": (text, part) => text.startsWith(part),
  contains: (text, part) => text.includes(part),
  "substring-before": (text, part) => text.slice(0, Math.max(0, text.indexOf(part))),
  "substring-after": (text, part) => (text.includes(part) ? text.slice(text.indexOf(part) + part.length) : ""),
  "re-match": reMatch,
} satisfies Record<string, (text: string, second: string) => Result>;

function nameOf(node: DataNode | undefined, part: "local-name" | "name" | "namespace-uri"): string {
  if (!node?.parent || node.isText) return "";
  const { name, module, model } = node.schema;
  if (part === "namespace-uri") return model.module(module)?.namespace ?? "";
  return part === "name" ? `${module}:${name}` : name;
}

function substring(text: string, start: number, length: number | undefined): string {
  const first = Math.round(start);
  const end = length === undefined ? Infinity : first + Math.round(length);
  return Array.from(text)
    .filter((_, at) => at + 1 >= first && at + 1 < end)
    .join("");
}

function translate(text: string, from: string, to: string): string {
  const targets = Array.from(to);
  const map = new Map(Array.from(from, (character, at) => [character, targets[at] ?? ""] as const).reverse());
  return Array.from(text, (character) => map.get(character) ?? character).join("");
}

function reMatch(text: string, regex: string): boolean {
  try {
    return matchesPattern(regex, text);
  } catch (error) {
    throw new XPathError(`re-match() failed: ${(error as Error).message}`);
  }
}

/** A base with no module may be of any module: a grouping's own module is not known where it is used. */
function derivesFrom(node: DataNode, base: string, orSelf: boolean): boolean {
  if (typeOfNode(node)?.base !== "identityref") return false;
  const { text, schema } = node;
  if (orSelf && (text === base || localName(text) === base)) return true;
  const bases = base.includes(":") ? [base] : schema.model.modules.map(({ name }) => `${name}:${base}`);
  return bases.some((identity) => schema.model.derivedIdentities(identity).has(text));
}

function enumValue(node: DataNode | undefined): number {
  const type = node && typeOfNode(node);
  return (type?.base === "enumeration" ? type.enums.find(({ name }) => name === node?.text)?.value : undefined) ?? NaN;
}
