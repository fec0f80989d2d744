// A model comes from a device, so its text must stay text: it may not add links, HTML or structure to a view.

const UNSEEN = /[\s\p{Cc}\p{Cf}]+/gu;
const MARKUP = /[\\`*~[<]|&(?=#?\w+;)|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=\/\/)|(?<=\bwww)\./gu;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs|cf))[.!?] (?=[A-Z'"])/;

export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const space = text.lastIndexOf(" ", most);
  return `${text.slice(0, space > most / 2 ? space : most).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** One line, without the namespaces that descriptions sometimes quote. */
export function flatten(text: string): string {
  return text
    .replace(UNSEEN, " ")
    .replace(/\bxmlns\b\S*|\burn:[^\s'"]+/g, "(a namespace)")
    .trim();
}

/** Markdown that shows as exactly this text, when it does not start a line. */
export function prose(text: string, most: number): string {
  return clip(flatten(text), most).replace(MARKUP, "\\$&");
}

export function firstSentence(text: string): string {
  const line = flatten(
    text
      .slice(0, 1000)
      .trim()
      .split(/\n\s*\n/, 1)[0]!,
  );
  const end = line.search(SENTENCE_END);
  return (end < 0 ? line : line.slice(0, end)).replace(/\.$/, "");
}

/** A code span that `text` cannot close. */
export function code(text: string): string {
  const line = escapeUnseen(text);
  const fence = "`".repeat(1 + (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0));
  return fence.length > 1 || line === "" ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

export function escapeUnseen(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** A value or the name of one, bare where that is safe. */
export function literal(text: string): string {
  return /^[A-Za-z\d-]+([_.:/+-]+[A-Za-z\d]+)*$/.test(text) && !text.includes("://") && text.length <= 200
    ? text
    : code(JSON.stringify(clip(text, 200)));
}

/** An XPath without the module names in its steps; those in quoted identities stay. */
export function shortXPath(xpath: string): string {
  return xpath.replace(/('[^']*'|"[^"]*")|(?<![\w.-])[A-Za-z_][\w.-]*:(?=[A-Za-z_*])/g, "$1").replace(/\s+/g, " ");
}

const TOKEN = / ?[a-z]{1,7}| ?[A-Z][a-z]{1,3}|-[a-z]{1,5}| ?[A-Z]{1,2}|\d{1,3}| +(?= )| ?[^]/g;

const MOST_REMEMBERED = 50_000;
const costs = new Map<string, number>();

/** About how many tokens a language model needs for `text`, erring on the high side. */
export function tokenCost(text: string): number {
  // Fitting a view weighs the same lines many times.
  if (costs.size > MOST_REMEMBERED) costs.clear();
  return costs.getOrInsertComputed(
    text,
    () => (text.match(TOKEN)?.length ?? 0) + Buffer.byteLength(text) - text.length,
  );
}
