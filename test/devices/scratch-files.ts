import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Returns a function that writes a file and gives its path. The files go when the test ends. */
export function scratchFiles() {
  const dir = mkdtempSync(join(tmpdir(), "peer-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return (name: string, content: string) => {
    const path = join(dir, name);
    writeFileSync(path, content);
    return path;
  };
}
