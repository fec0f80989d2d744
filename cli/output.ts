// Results go to standard output; progress and errors go to standard error.
import type { Command } from "commander";

export interface GlobalOptions {
  readonly config?: string;
  readonly json: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  const { config, json = false } = command.optsWithGlobals<{ config?: string; json?: boolean }>();
  return { config, json };
}

/** Text from a device or a file must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

let hasPrinted = false;

/** Prints `result` as JSON under `--json`, and otherwise what `text` makes of it. */
export function print<T>(json: boolean, result: T, text: (result: T) => string): void {
  hasPrinted = true;
  process.stdout.write(`${printable(json ? JSON.stringify(result, null, 2) : text(result))}\n`);
}

/** Under `--json` there is exactly one value on standard output: the result, or else this. */
export function printFailure(error: string): void {
  if (!hasPrinted) print(true, { error }, String);
}

let hasStatusLine = false;

/** A line on a terminal that the next one replaces. It is cut short, since a wrapped line could not be erased. */
export function setStatusLine(line: string): void {
  hasStatusLine = true;
  process.stderr.write(`\r\u001b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
}

export function clearStatusLine(): void {
  if (hasStatusLine) process.stderr.write("\r\u001b[K");
  hasStatusLine = false;
}

export function progress(line: string): void {
  clearStatusLine();
  process.stderr.write(`${printable(line)}\n`);
}

/** Exit status 1: the command ran, and its answer is a refusal or a failure. */
export function markFailed(): void {
  process.exitCode = 1;
}
