// What an agent is told of a failure. The operator's log has the rest.
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { isExposed } from "../lib/config/user-error.js";

/** A quoted value or a list key that looks like a file is the device's, and stays. */
const ABSOLUTE_PATH = /(?<=^|[\s(]|[^=]'|file:\/\/)\/([\w.-]+)\/[^\s'"),;]+/g;
const STACK_FRAME = /\n\s+at .*/g;

let topFolders: ReadonlySet<string> | undefined;

/** Cuts each path of this machine to the file's name. A data path does not start with one of its folders. */
export function withoutInternals(text: string): string {
  return text.replace(STACK_FRAME, "").replace(ABSOLUTE_PATH, (path, top: string) => {
    topFolders ??= new Set(readdirSync("/"));
    return topFolders.has(top) ? basename(path) : path;
  });
}

export function explainFailure(error: unknown, log: (line: string) => void): string {
  if (!isExposed(error)) {
    log(`naim: ${error instanceof Error ? error.stack : String(error)}`);
    return "naim met an internal error, which is in its log. Tell the user. Before sending a change again, see with get_transaction whether it started.";
  }
  const message = withoutInternals(error.message);
  if (message !== error.message) log(`naim: ${error.message}`);
  return message;
}
