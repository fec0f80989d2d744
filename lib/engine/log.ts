import { appendFileSync, renameSync, statSync } from "node:fs";

const MAX_BYTES = 4 * 2 ** 20;

/** Appends to a log. A full one becomes FILE.1, in place of the one before. */
export function appendLog(file: string, text: string | Uint8Array): void {
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= MAX_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, text);
  } catch {
    // A full disk or a deleted folder costs the log, never the engine.
  }
}

/** The end of a program's output, without stack frames and indented, to quote as the cause of its failure. */
export function lastWords(output: string): string {
  return output
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !/^\s+at |^Node\.js v/.test(line))
    .slice(-12)
    .map((line) => `\n  ${line.slice(0, 400)}`)
    .join("");
}
