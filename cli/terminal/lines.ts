// Coloured text. Colour is added after the text has been made harmless, so data can never bring its own.
import colors from "picocolors";
import { print, printable } from "../output.js";

export type Tone = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
export type Span = string | { readonly tone: Tone; readonly text: string };
export type Line = Span | readonly Span[];

export const paint = (tone: Tone, text: string): Span => ({ tone, text });

export const spansOf = (line: Line): Span[] => [line].flat();

export const textOf = (span: Span): string => (typeof span === "string" ? span : span.text);

export function indent(lines: readonly Line[], width = 2): Line[] {
  return lines.map((line) => [" ".repeat(width), ...spansOf(line)]);
}

/** Whether the stream can take colours and cursor movements. */
export const isScreen = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== "dumb";

export function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const palette = colors.createColors(Boolean(isScreen(stream)) && !process.env.NO_COLOR);
  const format = (span: Span): string => {
    // A line break in a device's text must not pass for a line of ours.
    const text = printable(textOf(span)).replaceAll("\n", "\n      | ");
    return typeof span === "string" ? text : palette[span.tone](text);
  };
  stream.write(lines.map((line) => `${spansOf(line).map(format).join("").trimEnd()}\n`).join(""));
}

/** Prints `result` as JSON under `--json`, and otherwise the lines that `render` makes of it. */
export function printLines<T>(json: boolean, result: T, render: (result: T) => readonly Line[]): void {
  if (json) print(true, result, String);
  else write(process.stdout, render(result));
}

/** Columns as wide as their widest cell, under a heading. */
export function table(heading: readonly string[], rows: readonly (readonly Span[])[]): Line[] {
  const all = [heading.map((title) => paint("dim", title)), ...rows];
  const widths = heading.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, textOf(row[column] ?? "").length), 0),
  );
  return all.map((row) =>
    row.flatMap((cell, column) => [cell, " ".repeat((widths[column] ?? 0) - textOf(cell).length + 2)]),
  );
}
