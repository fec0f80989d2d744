import type { Model, SchemaNode } from "../schema.js";
import { memberTypes } from "./leafref.js";
import { identitiesOf, localName } from "./named.js";
import { rangeOf } from "./number.js";
import type { Pattern, YangType } from "./yang-type.js";

const MOST_NAMES = 12;
const LONGEST_PATTERN = 60;

/** What a leaf or leaf-list takes, as a short phrase: "integer in range 68..65535". */
export function describeType(node: SchemaNode): string {
  return [...new Set(memberTypes(node).map((type) => describeMember(type, node.model)))].join(" or ") || node.kind;
}

/** The first few, and how many are left out. */
export function shortList(names: readonly string[]): string {
  const more = names.length - MOST_NAMES;
  return more > 1 ? `${names.slice(0, MOST_NAMES).join(", ")} and ${more} more` : names.join(", ");
}

function describeMember(type: YangType, model: Model): string {
  switch (type.base) {
    case "string":
      return describeString(type);
    case "binary":
      return type.length ? `base64 of ${type.length} bytes` : "base64";
    case "boolean":
      return "boolean";
    case "empty":
      return "[null]";
    case "enumeration":
      return oneOf(type.enums.map(({ name }) => name));
    case "bits":
      return `space-separated set of ${shortList(type.bits.map(({ name }) => name))}`;
    case "identityref":
      return oneOf(shortestNames(identitiesOf(model, type.bases)));
    case "instance-identifier":
      return "path of a data node";
    case "leafref":
    case "union":
      return "reference to a node that is not in the model";
    case "decimal64":
      return `decimal with up to ${type.fractionDigits} fraction digits${type.range ? ` in range ${type.range}` : ""}`;
    default:
      if (type.range || !type.base.endsWith("64")) return `integer in range ${rangeOf(type)}`;
      return type.base === "int64" ? "64-bit integer" : "unsigned 64-bit integer";
  }
}

function oneOf(names: readonly string[]): string {
  return names.length ? `one of ${shortList(names)}` : "no value (the model has none for it)";
}

/** An identity needs its module only where two share a name. */
function shortestNames(identities: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of identities.map(localName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return identities.map((identity) => (counts.get(localName(identity)) === 1 ? localName(identity) : identity));
}

/** A typedef's name, such as ipv4-address, says more than its long pattern. */
function describeString({ typedefs = [], patterns = [], length }: Extract<YangType, { base: "string" }>): string {
  const [typedef] = typedefs;
  const isLong = patterns.reduce((sum, { regex }) => sum + regex.length, 0) > LONGEST_PATTERN;
  const name = typedef && patterns.length ? `${localName(typedef)} string` : "string";
  const rules = typedef && isLong ? "" : patterns.map(describePattern).join(" and ");
  return [name, length && `of ${length.replace("18446744073709551615", "max")} characters`, rules]
    .filter(Boolean)
    .join(" ");
}

function describePattern({ regex, invertMatch }: Pattern): string {
  return `${invertMatch ? "not " : ""}matching ${regex}`;
}
