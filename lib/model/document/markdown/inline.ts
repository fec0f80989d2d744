// Values as Markdown text and back, with nothing lost and nothing that a renderer would take as markup.

/** What a terminal or an editor might act on or drop. */
const UNSAFE = "\\p{Cc}\\p{Cs}\\u2028-\\u202e\\u2066-\\u2069\\ufeff";
const PROSE_ENTITY = new RegExp(`[${UNSAFE}]|\\s$`, "gu");
const PROSE_MARKUP = /[\\`*[<&~|]|(?<![A-Za-z\d])_|_(?![A-Za-z\d])|[#>=]|-(?=--|-?$)/g;
const NOT_IN_CODE = new RegExp(`[\`${UNSAFE}]`, "gu");
const VALUE = /\s*(?:(JSON )?`([^`]+)`|([^\s,`]+))\s*(?:,|$)/gy;

export class MarkdownFault extends Error {}

/** One line of text for people. */
export function writeProse(line: string): string {
  return line
    .replaceAll(PROSE_MARKUP, (mark, offset: number) => {
      const startsBlock = offset < 40 && /^[\s\d.+)-]*$/.test(line.slice(0, offset));
      return "#>=-".includes(mark) && !startsBlock ? mark : `\\${mark}`;
    })
    .replaceAll(PROSE_ENTITY, (character) => `&#${character.charCodeAt(0)};`);
}

export function readProse(line: string): string {
  return line.replaceAll(/\\([!-/:-@[-`{-~])|&#(\d{1,5});/g, (_, mark?: string, code?: string) => {
    return mark ?? String.fromCharCode(Number(code));
  });
}

/** A plain string is a code span, a number or truth value is bare, and anything else is marked as JSON. */
export function writeValue(value: unknown): string {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value === "string" && value !== "" && value === value.trim() && value.search(NOT_IN_CODE) < 0) {
    return `\`${value}\``;
  }
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `JSON \`${JSON.stringify(value).replaceAll(NOT_IN_CODE, escape)}\``;
}

/** Values with commas between them. A word that someone wrote without backticks is a string too. */
export function readValues(text: string): unknown[] {
  const matches = [...text.matchAll(VALUE)];
  if (matches.reduce((length, [match]) => length + match.length, 0) !== text.length) {
    throw new MarkdownFault("put each value between backticks, with commas between values");
  }
  return matches.map(([, json, code, bare]) => {
    if (bare === undefined) return json ? parseJson(code!) : code;
    return /^(true|false|-?\d+(\.\d+)?(e[+-]\d+)?)$/.test(bare) ? parseJson(bare) : bare;
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new MarkdownFault(`this is not JSON: ${(cause as Error).message}`, { cause });
  }
}
