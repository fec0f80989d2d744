// The regular expressions of XML Schema Part 2, appendix F.
import { blockRange } from "./unicode-blocks.js";

export type Term =
  | { readonly kind: "character"; readonly set: RegExp }
  | { readonly kind: "sequence" | "either"; readonly terms: readonly Term[] }
  | { readonly kind: "repeat"; readonly term: Term; readonly min: number; readonly max: number };

const NAME_START = String.raw`:A-Z_a-z\u{C0}-\u{D6}\u{D8}-\u{F6}\u{F8}-\u{2FF}\u{370}-\u{37D}\u{37F}-\u{1FFF}\u{200C}\u{200D}\u{2070}-\u{218F}\u{2C00}-\u{2FEF}\u{3001}-\u{D7FF}\u{F900}-\u{FDCF}\u{FDF0}-\u{FFFD}\u{10000}-\u{EFFFF}`;
// The upper-case letter of each is its complement.
const SETS = new Map([
  ["s", String.raw` \t\n\r`],
  ["d", String.raw`\p{Nd}`],
  ["w", String.raw`\p{L}\p{M}\p{N}\p{S}`],
  ["i", NAME_START],
  ["c", String.raw`${NAME_START}\-.0-9\u{B7}\u{300}-\u{36F}\u{203F}\u{2040}`],
]);
const CONTROLS = new Map([
  ["n", "\n"],
  ["r", "\r"],
  ["t", "\t"],
]);
const QUANTIFIER = /[?*+]|\{(\d+)(,(\d*))?\}/y;
const DEEPEST_NESTING = 200;

/**
 * Throws a SyntaxError. Real modules also escape punctuation that needs no escape, leave braces and hyphens
 * unescaped, and write `(?:`; each has one possible meaning, which is taken.
 */
export function parsePattern(regex: string): Term {
  return new Parser(regex).whole();
}

class Parser {
  private at = 0;

  constructor(private readonly text: string) {}

  whole(): Term {
    const term = this.either(0);
    if (this.at < this.text.length) throw new SyntaxError('a ")" closes nothing');
    return term;
  }

  private either(depth: number): Term {
    if (depth > DEEPEST_NESTING) throw new SyntaxError("it nests too deeply");
    const branches: Term[] = [];
    do {
      const terms: Term[] = [];
      while (!"|)".includes(this.text.charAt(this.at))) terms.push(this.quantified(this.atom(depth)));
      branches.push({ kind: "sequence", terms });
    } while (this.take("|"));
    return { kind: "either", terms: branches };
  }

  private quantified(term: Term): Term {
    const [symbol, low, comma, high] = this.match(QUANTIFIER) ?? [];
    if (!symbol) return term;
    // A lazy quantifier accepts the same whole strings as a greedy one.
    this.take("?");
    if (!low) return { kind: "repeat", term, min: symbol === "+" ? 1 : 0, max: symbol === "?" ? 1 : Infinity };
    const [min, max] = [Number(low), comma ? Number(high || Infinity) : Number(low)];
    if (min > max) throw new SyntaxError(`${symbol} counts backwards`);
    return { kind: "repeat", term, min, max };
  }

  private atom(depth: number): Term {
    if (this.take("(?:") || this.take("(")) {
      const group = this.either(depth + 1);
      if (!this.take(")")) throw new SyntaxError('a "(" is not closed');
      return group;
    }
    if (this.match(QUANTIFIER)) throw new SyntaxError("a quantifier follows nothing");
    let source: string;
    if (this.take("[")) source = this.characterClass(depth);
    else if (this.take(".")) source = String.raw`[^\n\r]`;
    else source = this.namedSet() ?? this.character();
    return { kind: "character", set: new RegExp(`^(?:${source})$`, "u") };
  }

  /** RegExp source for one character. RegExp cannot nest or subtract classes, so lookahead does it. */
  private characterClass(depth: number): string {
    if (depth > DEEPEST_NESTING) throw new SyntaxError("it nests too deeply");
    const negated = this.take("^");
    const parts: string[] = [];
    let excluded = "";
    do {
      if (parts.length && this.take("-[")) excluded = `(?!${this.characterClass(depth + 1)})`;
      else parts.push(this.namedSet() ?? this.characterRange());
    } while (!this.take("]"));
    return `${excluded}${negated ? `(?!${parts.join("|")})[^]` : `(?:${parts.join("|")})`}`;
  }

  private characterRange(): string {
    const first = this.character();
    return this.match(/-(?![[\]]|\\[sdwicp])/iy) ? `[${first}-${this.character()}]` : first;
  }

  private namedSet(): string | undefined {
    const [, letter, property] = this.match(/\\([sdwic]|p(?=\{))(?:(?<=p)\{([\w-]+)\})?/iy) ?? [];
    if (!letter) return undefined;
    const set = property?.startsWith("Is") ? blockRange(property.slice(2)) : SETS.get(letter.toLowerCase());
    return `[${letter === letter.toLowerCase() ? "" : "^"}${set ?? `\\p{${property}}`}]`;
  }

  private character(): string {
    const [, escape, found] = this.match(/(\\?)([^])/uy) ?? [];
    if (!found || (found === "\\" && !escape)) throw new SyntaxError("it ends too early");
    const character = (escape && CONTROLS.get(found)) || found;
    if (escape && /[a-z\d]/i.test(character)) throw new SyntaxError(`\\${found} is not an XSD escape`);
    return `\\u{${character.codePointAt(0)?.toString(16)}}`;
  }

  private take(token: string): boolean {
    const found = this.text.startsWith(token, this.at);
    if (found) this.at += token.length;
    return found;
  }

  private match(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text);
    this.at += match?.[0].length ?? 0;
    return match;
  }
}
