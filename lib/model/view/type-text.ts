// Types in as few words as will let an agent write a valid value.
import type { Model, SchemaNode } from "../schema.js";
import { identitiesOf, localName } from "../types/named.js";
import type { Pattern, YangType } from "../types/yang-type.js";
import { resolvedType } from "../types/value.js";
import { clip, code, literal } from "./text.js";

const MOST_VALUES = 12;
const MOST_VALUE_CHARACTERS = 240;
const MOST_MEMBERS = 8;
const LONGEST_PATTERNS = 100;

/** A type, or one member of a union. */
export interface Term {
  readonly definition: string;
  /** Set if it is worth defining once, under this name, for all the fields of a view. */
  readonly name?: string;
}

export interface NamedValue {
  readonly name: string;
  readonly description?: string | undefined;
}

/** The enums, bits or identities of a type that is not a union. */
export function namedValues(model: Model, type: YangType): readonly NamedValue[] {
  if (type.base === "enumeration") return type.enums;
  if (type.base === "bits") return type.bits;
  if (type.base !== "identityref") return [];
  const identities = identitiesOf(model, type.bases);
  const seen = new Set<string>();
  const shared = new Set(identities.map(localName).filter((name) => seen.has(name) || !seen.add(name)));
  return identities.map((name) => ({ name: shared.has(localName(name)) ? name : localName(name) }));
}

export function termsOf(node: SchemaNode): Term[] {
  if (!node.type) return [{ definition: node.kind }];
  const type = resolvedType(node);
  const parts = type.base === "union" && !type.typedefs?.length ? type.types : [type];
  const terms = parts.slice(0, MOST_MEMBERS).map((part) => termOf(node.model, part));
  return parts.length > MOST_MEMBERS ? [...terms, { definition: "…" }] : terms;
}

function termOf(model: Model, type: YangType): Term {
  const definition = define(model, type);
  const typedef = type.typedefs?.[0] ?? (type.base === "identityref" ? type.bases[0] : undefined);
  if (typedef !== undefined) return { definition, name: localName(typedef) };
  return type.base === "string" && type.patterns?.length ? { definition, name: "text" } : { definition };
}

/** An ellipsis stands for what only the field's own view shows. */
export function define(model: Model, type: YangType): string {
  switch (type.base) {
    case "string":
      return `string${lengthText(type.length)}${patternsText(type.patterns ?? [])}`;
    case "binary":
      return `base64${lengthText(type.length)}`;
    case "decimal64":
      return `decimal${rangeText(type.range)} with ${type.fractionDigits} places`;
    case "enumeration":
    case "identityref":
      return valuesText(namedValues(model, type));
    case "bits":
      return `any of ${valuesText(type.bits)} joined by spaces`;
    case "union":
      return unionText([...new Set(type.types.map((member) => memberText(model, member)))]);
    case "instance-identifier":
      return "path";
    case "boolean":
    case "empty":
    case "leafref":
      return type.base;
    default:
      return `${type.base}${rangeText(type.range)}`;
  }
}

function memberText(model: Model, type: YangType): string {
  const definition = define(model, type);
  const typedef = type.typedefs?.[0];
  return typedef && type.base === "string" ? `${localName(typedef)} (${definition})` : definition;
}

function unionText(members: readonly string[]): string {
  return [...members.slice(0, MOST_MEMBERS), ...(members.length > MOST_MEMBERS ? ["…"] : [])].join(" or ");
}

function rangeText(range: string | undefined): string {
  return range === undefined ? "" : ` ${clip(range.replaceAll(" ", "").replaceAll("|", ","), 200)}`;
}

function lengthText(length: string | undefined): string {
  return length === undefined ? "" : ` length${rangeText(length.replace("18446744073709551615", "max"))}`;
}

export function patternText({ regex, invertMatch }: Pattern, most: number): string {
  return `${invertMatch ? "not matching" : "matching"} ${code(clip(regex, most))}`;
}

function patternsText(patterns: readonly Pattern[]): string {
  const text = patterns.map((pattern) => ` ${patternText(pattern, Infinity)}`).join("");
  return text.length > LONGEST_PATTERNS ? " matching …" : text;
}

function valuesText(values: readonly NamedValue[]): string {
  let length = 0;
  const shown = values
    .slice(0, MOST_VALUES)
    .map(({ name }) => literal(name))
    .filter((name) => (length += name.length) <= MOST_VALUE_CHARACTERS);
  const more = values.length > shown.length ? [`… ${values.length - shown.length} more`] : [];
  return `{${[...shown, ...more].join(", ")}}`;
}
