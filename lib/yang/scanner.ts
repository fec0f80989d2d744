// YANG's tokens: comments, and unquoted, quoted and concatenated strings (RFC 7950 section 6.1).
import { YangError, type YangSource } from "./statement.js";

const [TAB, LINE_FEED, SPACE, DOUBLE_QUOTE, SINGLE_QUOTE, PLUS, SLASH, BACKSLASH] = [9, 10, 32, 34, 39, 43, 47, 92];
const TAB_WIDTH = 8;
// A comment ends an unquoted string, but some modules leave a URL unquoted.
const UNQUOTED = /(?:[^ \t\n;{}"'/:]+|:\/\/|:|\/(?![/*]))[^ \t\n;{}/:]*/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", '"': '"', "\\": "\\" };

export class Scanner {
  line = 1;
  readonly file: string;
  readonly #text: string;
  #offset = 0;

  constructor({ file, text }: YangSource) {
    this.file = file;
    this.#text = text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
    if (text.includes("\0")) this.fail("the file is not UTF-8 text; save it as UTF-8");
  }

  fail(message: string): never {
    throw new YangError({ file: this.file, line: this.line }, message);
  }

  /** The code of the next character that is not white space or a comment; NaN at the end. */
  peek(): number {
    const text = this.#text;
    for (let offset = this.#offset; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code === SPACE || code === TAB) continue;
      if (code === LINE_FEED) {
        this.line++;
        continue;
      }
      const end = code === SLASH ? this.#endOfComment(offset) : offset;
      this.#offset = end;
      if (end === offset) return code;
      offset = end - 1;
    }
    this.#offset = text.length;
    return NaN;
  }

  advance(): void {
    this.#offset++;
  }

  /** Empty if no unquoted string starts here. */
  unquoted(): string {
    const start = this.#offset;
    do UNQUOTED.lastIndex = this.#offset;
    while (UNQUOTED.test(this.#text) && this.#continues(UNQUOTED.lastIndex));
    return this.#text.slice(start, this.#offset);
  }

  string(): string {
    if (!isQuote(this.peek())) return this.unquoted();
    let value = this.#quoted();
    while (this.peek() === PLUS) {
      this.advance();
      if (!isQuote(this.peek())) this.fail('a quoted string must follow "+"');
      value += this.#quoted();
    }
    return value;
  }

  #continues(offset: number): boolean {
    this.#offset = offset;
    const next = this.#text[offset];
    return next === "/" || next === ":";
  }

  #endOfComment(start: number): number {
    const text = this.#text;
    if (text[start + 1] === "/") return (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
    if (text[start + 1] !== "*") return start;
    const end = text.indexOf("*/", start + 2);
    if (end < 0) this.fail("this comment is never closed");
    this.line += text.slice(start, end).split("\n").length - 1;
    return end + 2;
  }

  #quoted(): string {
    const [text, start] = [this.#text, this.#offset];
    const quote = text[start]!;
    let end = text.indexOf(quote, start + 1);
    while (quote === '"' && end > 0 && isEscaped(text, end)) end = text.indexOf(quote, end + 1);
    if (end < 0) this.fail("this string is never closed");
    this.#offset = end + 1;
    let value = text.slice(start + 1, end);
    if (value.includes("\n")) {
      const lines = value.split("\n");
      this.line += lines.length - 1;
      if (quote === '"') value = dropLayout(lines, columnOf(text, start) + 1);
    }
    // YANG 1.0 leaves other escapes undefined; modules that have them mean the backslash to stay.
    return quote === '"' && value.includes("\\")
      ? value.replaceAll(/\\([nt"\\])/g, (_, it: string) => ESCAPES[it]!)
      : value;
  }
}

function isQuote(code: number): boolean {
  return code === DOUBLE_QUOTE || code === SINGLE_QUOTE;
}

function isEscaped(text: string, offset: number): boolean {
  let start = offset;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (offset - start) % 2 === 1;
}

function columnOf(text: string, offset: number): number {
  const before = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  return before.includes("\t") ? before.replaceAll("\t", " ".repeat(TAB_WIDTH)).length : before.length;
}

/** Drops white space before each line break, and after it up to the column where the string began. */
function dropLayout(lines: readonly string[], indent: number): string {
  let result = "";
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const isLast = index === lines.length - 1;
    let start = 0;
    let end = line.length;
    let column = 0;
    while (!isLast && end > 0 && isBlank(line.charCodeAt(end - 1))) end--;
    while (index > 0 && start < end && column < indent && isBlank(line.charCodeAt(start))) {
      column += line.charCodeAt(start++) === TAB ? TAB_WIDTH : 1;
    }
    if (column > indent) result += " ".repeat(column - indent);
    result += isLast ? line.slice(start) : `${line.slice(start, end)}\n`;
  }
  return result;
}

function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}
