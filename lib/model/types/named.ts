// The types whose values are names: boolean, enumeration, bits, identityref and empty (RFC 7950 sections 9.5 to 9.11).
import type { Model, SchemaNode } from "../schema.js";
import { type Codec, isText, type Reading, Refusal, tokenOf } from "./codec.js";
import type { YangType } from "./yang-type.js";

const EMPTY = [null] as const;

export const booleanCodec: Codec = (raw, reading) => {
  if (typeof raw === "boolean") return raw;
  const token = isText(reading) && tokenOf(raw, reading);
  return token === "true" || token === "false" ? token === "true" : new Refusal("is not a boolean");
};

export const emptyCodec: Codec = (raw, reading) => {
  const isEmpty = Array.isArray(raw) ? raw.length === 1 && raw[0] === null : isText(reading) && !tokenOf(raw, reading);
  return isEmpty ? EMPTY : new Refusal("is not [null], the one value of an empty leaf");
};

export function enumerationCodec(type: Extract<YangType, { base: "enumeration" }>): Codec {
  const names = new Set(type.enums.map(({ name }) => name));
  const refusal = new Refusal("is not one of the allowed values", names);
  return (raw, reading) => {
    const name = typeof raw === "number" && reading.form === "lenient" ? String(raw) : tokenOf(raw, reading);
    return name !== undefined && names.has(name) ? name : refusal;
  };
}

export function bitsCodec(type: Extract<YangType, { base: "bits" }>): Codec {
  const names = type.bits.toSorted((a, b) => a.position - b.position).map(({ name }) => name);
  return (raw) => {
    if (typeof raw !== "string") return new Refusal("is not a string of bit names");
    const given = raw.split(/[ \t\r\n]+/).filter(Boolean);
    const set = new Set(given);
    if (set.size < given.length) return new Refusal("names a bit twice");
    const known = names.filter((name) => set.has(name));
    return known.length === set.size ? known.join(" ") : new Refusal("names an unknown bit", names);
  };
}

/** Those derived from every base (RFC 7950 section 9.10.2). */
export function identitiesOf(model: Model, bases: readonly string[]): string[] {
  const [first = [], ...others] = bases.map((base) => model.derivedIdentities(base));
  return [...first].filter((identity) => others.every((derived) => derived.has(identity)));
}

export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

export function identityrefCodec(type: Extract<YangType, { base: "identityref" }>, leaf: SchemaNode): Codec {
  const identities = new Set(identitiesOf(leaf.model, type.bases));
  const byName = new Map<string, string[]>();
  for (const identity of identities) byName.getOrInsert(localName(identity), []).push(identity);
  const refusal = new Refusal("is not one of the allowed identities", identities);

  function identify(token: string, reading: Reading): string | Refusal {
    const name = localName(token);
    const prefix = token.slice(0, Math.max(0, token.length - name.length - 1));
    const declared = reading.moduleOfPrefix?.(prefix);
    const exact = `${declared ?? (prefix || leaf.module)}:${name}`;
    if (identities.has(exact)) return exact;
    // Devices leave prefixes out or undeclared; agents only leave them out.
    const mayGuess = prefix ? isText(reading) && declared === undefined : reading.form !== "strict";
    const [only, ...others] = (mayGuess && byName.get(name)) || [];
    return others.length ? new Refusal("needs its module name, since several have it", identities) : (only ?? refusal);
  }

  return (raw, reading) => {
    const token = tokenOf(raw, reading);
    if (token === undefined) return refusal;
    return !reading.moduleOfPrefix && identities.has(token) ? token : identify(token, reading);
  };
}
