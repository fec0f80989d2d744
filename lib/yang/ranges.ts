// The range and length statements (RFC 7950 sections 9.2.4 and 9.4.4).
import { describe, type Statement, type Warn, YangError } from "./statement.js";

type Interval = readonly [low: bigint, high: bigint];

const BOUND = /^([+-]?\d{1,40})(?:\.(\d+))?$/;

/** The values of a built-in type; decimal64 is scaled to integers, and a length is a uint64. */
function limitsOf(base: string): Interval {
  const bits = BigInt(/\d+/.exec(base)?.[0] ?? 64);
  const signed = base.startsWith("int") || base === "decimal64";
  return signed ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n] : [0n, 2n ** bits - 1n];
}

export class Ranges {
  readonly #known = new Map<string, string>();

  constructor(private readonly warn: Warn) {}

  /** The statement's intervals within those that it inherits, with min and max as numbers: `1..5 | 10`. */
  narrow(statement: Statement, base: string, inherited: string | undefined, digits: number): string {
    const key = `${base} ${digits} ${inherited} ${statement.argument}`;
    const known = this.#known.get(key);
    if (known) return known;
    const limits = limitsOf(base);
    const allowed = inherited ? parse(statement, inherited, limits, digits) : [limits];
    const stated = parse(statement, statement.argument, [allowed[0]![0], allowed.at(-1)![1]], digits);
    const narrowed = intersect(stated, allowed);
    if (narrowed.length === 0) throw new YangError(statement, `${describe(statement)} allows no value of its type`);
    const text = narrowed.map((interval) => format(interval, digits)).join(" | ");
    if (size(narrowed) === size(stated)) this.#known.set(key, text);
    else this.warn(statement, `${describe(statement)} is wider than its type, and is read as "${text}"`);
    return text;
  }
}

/** In ascending order, with overlapping parts joined. */
function parse(at: Statement, text: string, [min, max]: Interval, digits: number): Interval[] {
  const fail = (): never => {
    throw new YangError(at, `${describe(at)} is not valid for its type; write it like "1..10 | 20"`);
  };
  const bound = (word: string): bigint => {
    if (word === "min" || word === "max") return word === "min" ? min : max;
    const [, whole, fraction = ""] = BOUND.exec(word) ?? fail();
    return /[1-9]/.test(fraction.slice(digits))
      ? fail()
      : BigInt(whole + fraction.slice(0, digits).padEnd(digits, "0"));
  };
  const parts = text.split("|").map((part): Interval => {
    const bounds = part.split("..").map((word) => bound(word.trim()));
    const [low, high] = [bounds[0]!, bounds.at(-1)!];
    return bounds.length > 2 || low > high ? fail() : [low, high];
  });
  const intervals: Interval[] = [];
  for (const [low, high] of parts.sort((a, b) => Number(a[0] - b[0]))) {
    const last = intervals.at(-1);
    if (!last || low > last[1]) intervals.push([low, high]);
    else if (high > last[1]) intervals[intervals.length - 1] = [last[0], high];
  }
  return intervals;
}

function intersect(first: readonly Interval[], second: readonly Interval[]): Interval[] {
  const common: Interval[] = [];
  for (let i = 0, j = 0; i < first.length && j < second.length;) {
    const [a, b] = [first[i]!, second[j]!];
    const [low, high] = [a[0] > b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]];
    if (low <= high) common.push([low, high]);
    if (a[1] < b[1]) i++;
    else j++;
  }
  return common;
}

function size(intervals: readonly Interval[]): bigint {
  return intervals.reduce((sum, [low, high]) => sum + high - low + 1n, 0n);
}

function format([low, high]: Interval, digits: number): string {
  return low === high ? decimal(low, digits) : `${decimal(low, digits)}..${decimal(high, digits)}`;
}

function decimal(scaled: bigint, digits: number): string {
  if (digits === 0) return String(scaled);
  const text = String(scaled < 0n ? -scaled : scaled).padStart(digits + 1, "0");
  const fraction = text.slice(-digits).replace(/0+$/, "");
  return `${scaled < 0n ? "-" : ""}${text.slice(0, -digits)}${fraction && "."}${fraction}`;
}
