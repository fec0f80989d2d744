// Splits a Markdown View into its headings, each with its quoted text and its tree of bullets.
import { MAX_DEPTH } from "../limits.js";
import { MarkdownFault, readProse } from "./inline.js";

export interface Entry {
  readonly line: number;
  /** A heading's first word, or what stands before a bullet's colon. In lower case. */
  readonly label: string;
  readonly rest: string;
  readonly quote: string[];
  readonly bullets: Entry[];
}

export interface Heading extends Entry {
  readonly level: number;
}

export class LineFault extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** Runs `read`, and gives a fault that it finds the entry's line. */
export function at<Result>({ line }: Pick<Entry, "line">, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof MarkdownFault ? new LineFault(line, error.message) : error;
  }
}

export function readOutline(markdown: string): Heading[] {
  const headings: Heading[] = [];
  let open: { readonly entry: Entry; readonly indent: number }[] = [];
  markdown.split(/\r\n?|\n/).forEach((raw, index) => {
    const [line, text] = [index + 1, raw.trim()];
    if (text === "") return;
    const heading = /^(#{1,3})\s+(\S+)\s*(.*)$/s.exec(text);
    if (heading) {
      headings.push({ ...entryOf(line, heading[2]!, heading[3]!), level: heading[1]!.length });
      open = [{ entry: headings.at(-1)!, indent: -1 }];
      return;
    }
    const indent = raw.slice(0, raw.indexOf(text)).replaceAll("\t", "    ").length;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const parent = open.at(-1)?.entry;
    if (!parent) throw new LineFault(line, 'a view starts with a heading such as "# Module `example`"');
    if (text.startsWith(">")) return void parent.quote.push(readProse(text.replace(/^> ?/, "")));
    const bullet = /^[-*+] ([^:]+):\s*(.*)$/s.exec(text);
    if (!bullet)
      throw new LineFault(line, 'write a heading, a description after ">", or a bullet such as "- units: `s`"');
    if (open.length > MAX_DEPTH) throw new LineFault(line, `bullets are nested more than ${MAX_DEPTH} deep`);
    parent.bullets.push(entryOf(line, bullet[1]!, bullet[2]!));
    open.push({ entry: parent.bullets.at(-1)!, indent });
  });
  return headings;
}

function entryOf(line: number, label: string, rest: string): Entry {
  return { line, label: label.trim().toLowerCase(), rest, quote: [], bullets: [] };
}
