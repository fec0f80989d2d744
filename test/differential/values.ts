// Values for a leaf: good ones, and ones at or just past the edges of its type.
import type { SchemaNode } from "../../lib/model/schema.js";
import { memo } from "../../lib/model/memo.js";
import { memberTypes } from "../../lib/model/types/leafref.js";
import { identitiesOf } from "../../lib/model/types/named.js";
import { intervalsOf, rangeOf } from "../../lib/model/types/number.js";
import { parsePattern, type Term } from "../../lib/model/types/pattern-syntax.js";
import { parseValue } from "../../lib/model/types/value.js";
import type { YangType } from "../../lib/model/types/yang-type.js";
import type { Random } from "./random.js";

const ALPHABET = [...Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at)), "é", "日"];
const WORDS = ["a", "b", "eth0", "default", "1", "10.0.0.1", "ethernet-1/1"];
const STRAYS = [null, true, 0, -1, 1.5, 70000, "", "x y", "7", "true", "a:b", "\u0001", [null], [], {}];

const charactersOf = memo((set: RegExp) => ALPHABET.filter((character) => set.test(character)));

export function textMatching(term: Term, random: Random): string {
  switch (term.kind) {
    case "character":
      return random.pick(charactersOf(term.set)) ?? "";
    case "sequence":
      return term.terms.map((part) => textMatching(part, random)).join("");
    case "either":
      return textMatching(random.pick(term.terms), random);
    case "repeat": {
      const length = Math.min(term.max, term.min + random.below(4));
      return Array.from({ length }, () => textMatching(term.term, random)).join("");
    }
  }
}

/** `stray` is how far a number or a length may step outside its bounds. */
function candidate(node: SchemaNode, type: YangType, random: Random, stray: number): unknown {
  const near = (range: string, digits = 0): bigint => {
    const [low, high] = random.pick(intervalsOf(range, digits));
    const inside = low + (BigInt(random.below(20)) % (high - low + 1n));
    return random.pick([inside, inside, low - BigInt(stray), high + BigInt(stray)]);
  };
  const size = (length = "0..8"): number => Math.max(0, Math.min(1100, Number(near(length))));
  switch (type.base) {
    case "string":
      if (type.patterns?.length && random.chance(85))
        return textMatching(parsePattern(random.pick(type.patterns).regex), random);
      return type.length && random.chance(30) ? random.pick(["a", "é"]).repeat(size(type.length)) : random.pick(WORDS);
    case "binary":
      return Buffer.alloc(size(type.length), random.below(256)).toString("base64");
    case "boolean":
      return random.chance(50);
    case "empty":
      return [null];
    case "enumeration":
      return random.pick(type.enums)?.name;
    case "bits":
      return type.bits
        .flatMap(({ name }) => (random.chance(40) ? [name] : []))
        .reverse()
        .join(" ");
    case "identityref":
      return random.pick([...identitiesOf(node.model, type.bases), ...(stray ? type.bases : [])]);
    case "instance-identifier":
      return random.pick([node.path, node.dataParent?.path, `/${random.pick(node.model.topLevel).member}`]);
    case "leafref":
    case "union":
      return random.pick(WORDS);
    case "decimal64": {
      const digits = type.fractionDigits;
      const number = near(rangeOf(type), digits);
      const text = String(number < 0n ? -number : number).padStart(digits + 1, "0");
      return `${number < 0n ? "-" : ""}${text.slice(0, -digits)}.${text.slice(-digits)}`;
    }
    default:
      return (type.base.endsWith("64") ? String : Number)(near(rangeOf(type)));
  }
}

/** Undefined if none was found. */
export function goodValue(node: SchemaNode, random: Random): unknown {
  for (let tries = 0; tries < 30; tries++) {
    const value = candidate(node, random.pick(memberTypes(node)), random, 0);
    if (parseValue(node, value, "strict").ok) return value;
  }
  return undefined;
}

/** Made without asking the validator, so it may be good or bad. */
export function doubtfulValue(node: SchemaNode, random: Random): unknown {
  if (random.chance(25)) return random.pick(STRAYS);
  const value = candidate(node, random.pick(memberTypes(node)), random, 1) ?? "";
  if (typeof value !== "string" || random.chance(40)) return value;
  const at = random.below(value.length + 1);
  if (random.chance(10)) return value.slice(value.indexOf(":") + 1);
  return value.slice(0, at) + (random.chance(70) ? random.pick(ALPHABET) : "") + value.slice(at + random.below(2));
}
