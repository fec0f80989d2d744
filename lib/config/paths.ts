import { homedir } from "node:os";
import { join, resolve } from "node:path";

export function absolutePath(path: string, folder: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : resolve(folder, path);
}
