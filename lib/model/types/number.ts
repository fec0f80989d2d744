// Integers and decimal64 (RFC 7950 sections 9.2 and 9.3), exactly: a decimal is an integer count of its last digit.
import { type Codec, type Reading, Refusal } from "./codec.js";
import type { IntegerBase, YangType } from "./yang-type.js";

type NumberType = Extract<YangType, { base: IntegerBase | "decimal64" }>;
export type Interval = readonly [low: bigint, high: bigint];

const DECIMAL = /^([+-]?)(\d+)(?:\.(\d+))?$/;
// Longer digit strings are out of every range, and slow to convert.
const MOST_DIGITS = 40;
// A JSON number with more digits may already have been rounded when it was read.
const EXACT_DIGITS = 15;

export function intervalsOf(range: string, fractionDigits = 0): Interval[] {
  return range.split("|").map((part) => {
    const [low = 0n, high = low] = part.split("..").map((bound) => scaled(bound.trim(), fractionDigits));
    return [low, high];
  });
}

export function within(intervals: readonly Interval[]): (number: number | bigint) => boolean {
  const rounded = intervals.map(([low, high]) => ({ low: Number(low), high: Number(high) }));
  return (number) =>
    typeof number === "bigint"
      ? intervals.some(([low, high]) => number >= low && number <= high)
      : rounded.some(({ low, high }) => number >= low && number <= high);
}

/** The type's own range, or else all that its base holds. */
export function rangeOf(type: NumberType): string {
  if (type.range) return type.range;
  const bits = BigInt(type.base.replace(/\D+/, ""));
  const half = 1n << (bits - 1n);
  if (type.base === "decimal64") return [-half, half - 1n].map((end) => decimal(end, type.fractionDigits)).join("..");
  return type.base.startsWith("u") ? `0..${2n * half - 1n}` : `${-half}..${half - 1n}`;
}

export function numberCodec(type: NumberType): Codec {
  const digits = type.base === "decimal64" ? type.fractionDigits : 0;
  const isWide = type.base.endsWith("64");
  const inRange = within(intervalsOf(rangeOf(type), digits));
  const outside = new Refusal(`is outside the range ${rangeOf(type)}`);
  const malformed = new Refusal(digits ? "is not a decimal number" : "is not an integer");

  function fromText(text: string): string | number | Refusal {
    if (!DECIMAL.test(text) || (!digits && text.includes("."))) return malformed;
    const number = scaled(text, digits);
    if (number === undefined) return new Refusal(`has more than ${digits} fraction digits`);
    if (!inRange(number)) return outside;
    if (digits) return decimal(number, digits);
    return isWide ? String(number) : Number(number);
  }

  function fromNumber(number: number, { form }: Reading): string | number | Refusal {
    if (!digits && !Number.isInteger(number)) return malformed;
    if (!isWide) return inRange(number) ? number + 0 : outside;
    if (form === "strict") return new Refusal("must be written as a JSON string");
    if (Number.isSafeInteger(number) || Number(number.toPrecision(EXACT_DIGITS)) === number) {
      const text = number.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
      if (Math.abs(number) <= Number.MAX_SAFE_INTEGER || fromText(text) === outside) return fromText(text);
    }
    return new Refusal("is not exact as a JSON number; write it as a string");
  }

  return (raw, reading) => {
    if (typeof raw === "number") return fromNumber(raw, reading);
    if (typeof raw !== "string") return malformed;
    if (reading.form === "strict" && !isWide) return new Refusal("is not a JSON number");
    return fromText(raw.trim());
  };
}

/** Undefined if the number has too many fraction digits. */
function scaled(text: string, digits: number): bigint | undefined {
  const [, sign = "", whole = "0", fraction = ""] = DECIMAL.exec(text) ?? [];
  if (/[^0]/.test(fraction.slice(digits))) return undefined;
  const significant = whole.replace(/^0+/, "").slice(0, MOST_DIGITS);
  return BigInt(`${sign}0${significant}${fraction.slice(0, digits).padEnd(digits, "0")}`);
}

function decimal(number: bigint, digits: number): string {
  const text = String(number < 0n ? -number : number).padStart(digits + 1, "0");
  return `${number < 0n ? "-" : ""}${text.slice(0, -digits)}.${text.slice(-digits).replace(/0+$/, "") || "0"}`;
}
