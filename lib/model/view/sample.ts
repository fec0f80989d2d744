// A value that a leaf accepts, for examples. Addresses and names are those reserved for documentation.
import type { Value } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { leafrefTarget, memberTypes } from "../types/leafref.js";
import { parseText } from "../types/value.js";
import type { YangType } from "../types/yang-type.js";
import { lineageOf } from "../xpath/schema-tree.js";
import { namedValues } from "./type-text.js";

const TEXTS = [
  "example",
  "192.0.2.1",
  "192.0.2.0/24",
  "2001:db8::1",
  "2001:db8::/32",
  "00:00:5e:00:53:01",
  "ethernet-1/1",
  "2030-01-01T00:00:00Z",
  "64496:1",
  "0:64496:1",
  "1",
  "a",
  "01",
  "0001",
  "49.0001",
  "0000.0000.0001",
  "0000.0000.0001.00-00",
  "/example",
];
const LONGEST = 100;
/** A node's name and the literal that it is compared with, or said to be derived from. */
const COMPARISON = /(?<![\w.-])([\w.-]+)\s*[=,]\s*['"]([^'"]*)['"]/g;

export function sampleValue(leaf: SchemaNode): Value | undefined {
  if (!leaf.type) return undefined;
  // A reference and its target must agree. A chain of references that loops resolves to no other type.
  const resolves = leaf.type.base === "leafref" && memberTypes(leaf).every(({ base }) => base !== "leafref");
  if (resolves) return sampleValue(leafrefTarget(leaf, leaf.type.path)!);
  const examples = (leaf.annotation?.examples ?? []).flatMap((example) =>
    typeof example === "object" ? [] : String(example),
  );
  const members = memberTypes(leaf);
  // Unions with a free-text member mean the others first: Junos lets a variable stand for any number.
  const typed = members.flatMap((type) => candidates(leaf, type));
  return firstValid(leaf, [...examples, ...leaf.defaults, ...typed, ...TEXTS]);
}

/** A key's value under which `target` exists, such as BGP for the protocol that holds `bgp`. */
export function sampleKey(key: SchemaNode, target: SchemaNode): Value | undefined {
  const below = lineageOf(target).slice(lineageOf(key).length - 1);
  const conditions = below.flatMap(({ when }) => when).filter(({ xpath }) => !/!=|not\s*\(/.test(xpath));
  const wanted = conditions.flatMap(({ xpath }) =>
    [...xpath.matchAll(COMPARISON)].flatMap(([, name, literal = ""]) => {
      if (name !== key.name) return [];
      return /derived-from\s*\(/.test(xpath) ? [...key.model.derivedIdentities(literal)] : literal;
    }),
  );
  return firstValid(key, wanted) ?? sampleValue(key);
}

function firstValid(leaf: SchemaNode, texts: readonly string[]): Value | undefined {
  for (const text of texts) {
    const parsed = text.length <= LONGEST ? parseText(leaf, text) : undefined;
    if (parsed?.ok) return parsed.value;
  }
  return undefined;
}

function candidates(leaf: SchemaNode, type: YangType): string[] {
  if (type.base === "boolean") return ["true"];
  if (type.base === "empty") return [""];
  if (type.base === "binary") return ["AQID"];
  if (type.base === "string") return type.typedefs?.some((name) => /ip(v4)?-?addr/.test(name)) ? ["192.0.2.1"] : [];
  if (/^u?int|decimal/.test(type.base)) {
    const lowest = "range" in type ? type.range?.match(/-?\d+(\.\d+)?/)?.[0] : undefined;
    return ["1", lowest ?? "0"];
  }
  return namedValues(leaf.model, type)
    .slice(0, 1)
    .map(({ name }) => name);
}
