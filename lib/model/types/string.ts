// Strings and binary (RFC 7950 sections 9.4 and 9.8).
import { type Codec, isText, type Reading, Refusal } from "./codec.js";
import { intervalsOf, within } from "./number.js";
import { matchesPattern } from "./pattern.js";
import { canonicalFormOf } from "./well-known.js";
import type { Pattern, YangType } from "./yang-type.js";

const BEYOND_ASCII = /[^ -~]/;
const ILLEGAL = /[^\t\n\r -\u{10FFFF}]|[\p{Surrogate}\p{Noncharacter_Code_Point}]/u;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const NOT_A_STRING = new Refusal("is not a string");

export function stringCodec(type: Extract<YangType, { base: "string" }>): Codec {
  const checkLength = lengthCheck(type.length, "characters");
  const patterns = type.patterns ?? [];
  const canonicalForm = canonicalFormOf(type.typedefs);

  function check(text: string, reading: Reading): Refusal | undefined {
    const isPlain = !BEYOND_ASCII.test(text);
    if (!isPlain && ILLEGAL.test(text)) return new Refusal("has a character that YANG strings cannot hold");
    let refusal = checkLength?.(isPlain ? text.length : Array.from(text).length);
    for (const pattern of patterns) refusal ??= checkPattern(pattern, text, reading);
    return refusal;
  }

  return (raw, reading) => {
    if (typeof raw !== "string") return NOT_A_STRING;
    const refusal = check(raw, reading);
    if (refusal || !canonicalForm) return refusal ?? raw;
    const canonical = canonicalForm(raw);
    if (canonical === undefined) return new Refusal("is not an IP address");
    // A derived type's own pattern may rule the canonical form out.
    return canonical === raw || check(canonical, reading) ? raw : canonical;
  };
}

export function binaryCodec(type: Extract<YangType, { base: "binary" }>): Codec {
  const checkLength = lengthCheck(type.length, "bytes");
  return (raw, reading) => {
    if (typeof raw !== "string") return NOT_A_STRING;
    const text = isText(reading) ? raw.replace(/\s/g, "") : raw;
    if (text.length % 4 || !BASE64.test(text)) return new Refusal("is not base64");
    const bytes = Buffer.from(text, "base64");
    return checkLength?.(bytes.length) ?? bytes.toString("base64");
  };
}

function lengthCheck(length: string | undefined, unit: string): ((size: number) => Refusal | undefined) | undefined {
  if (!length) return undefined;
  const fits = within(intervalsOf(length));
  const refusal = new Refusal(`is not ${length} ${unit} long`);
  return (size) => (fits(size) ? undefined : refusal);
}

function checkPattern(pattern: Pattern, text: string, { form }: Reading): Refusal | undefined {
  const { regex, invertMatch = false, errorMessage } = pattern;
  try {
    const matches = matchesPattern(regex, text) || (form !== "strict" && matchesAnchored(regex, text));
    if (matches !== invertMatch) return undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    return new Refusal(`cannot be checked against the pattern ${regex}: ${error.message}`);
  }
  const reason = `${invertMatch ? "matches the forbidden" : "does not match the"} pattern`;
  return new Refusal(errorMessage ? `${reason}: ${errorMessage}` : `${reason} ${regex}`);
}

/** In XSD, ^ and $ are plain characters. Older OpenConfig modules mean them as anchors, and so do their devices. */
function matchesAnchored(regex: string, text: string): boolean {
  return (
    regex.startsWith("^") && regex.endsWith("$") && matchesPattern(regex.slice(1, -1).replaceAll("$|^", "|"), text)
  );
}
