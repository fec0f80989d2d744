import type { Value } from "../data/tree.js";
import type { ModuleOfPrefix } from "../xpath/syntax.js";

/** How a value is written: as JSON (RFC 7951 to the letter, or as agents write it), or as text. */
export interface Reading {
  readonly form: "strict" | "lenient" | "text";
  readonly moduleOfPrefix?: ModuleOfPrefix | undefined;
}

export const READINGS = {
  strict: { form: "strict" },
  lenient: { form: "lenient" },
  text: { form: "text" },
} as const satisfies Record<string, Reading>;

export function isText({ form }: Reading): boolean {
  return form === "text";
}

export class Refusal {
  constructor(
    /** Completes a sentence about the value without quoting it, since it may be a secret. */
    readonly reason: string,
    /** The names that the value may be a slip for. */
    readonly names?: Iterable<string>,
  ) {}
}

/** Checks one value against one type, and gives its canonical form. */
export type Codec = (raw: unknown, reading: Reading) => Value | Refusal;

/** The string of a type in which white space around the text means nothing. */
export function tokenOf(raw: unknown, reading: Reading): string | undefined {
  if (typeof raw !== "string") return undefined;
  return isText(reading) ? raw.trim() : raw;
}

export function lexical(value: Value): string {
  return typeof value === "object" ? "" : String(value);
}
