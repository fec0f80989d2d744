// The files that a configuration was read from, so that an edit to any of them is noticed.
import { readdirSync, statSync } from "node:fs";
import { readText } from "./read-file.js";

/** Looking at more files than this on every request would cost too much, so that is done once a second. */
const FEW_FILES = 20;
const LOOK_MS = 1000;

/** A text that changes whenever the file is written, replaced or removed. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
  } catch {
    return "";
  }
}

export class Sources {
  private readonly stamps = new Map<string, string>();
  private trustedUntil = 0;

  text(file: string): string {
    this.stamps.set(file, stampOf(file));
    return readText(file);
  }

  /** The names in a folder, sorted; undefined if there is no such folder. */
  names(folder: string): string[] | undefined {
    this.stamps.set(folder, stampOf(folder));
    return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : undefined;
  }

  areUnchanged(): boolean {
    if (performance.now() < this.trustedUntil) return true;
    for (const [file, stamp] of this.stamps) if (stampOf(file) !== stamp) return false;
    if (this.stamps.size > FEW_FILES) this.trustedUntil = performance.now() + LOOK_MS;
    return true;
  }
}
