import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DocumentError } from "../model/document/document.js";
import { MAX_FILE_BYTES } from "../model/document/limits.js";
import type { YangSource } from "./statement.js";

/** Every .yang file in the folder and below it, in order of name. Hidden files and folders are skipped. */
export function readYangFolder(folder: string): YangSource[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new DocumentError(`${folder} is not a folder. Name a folder that holds .yang files.`);
  }
  return yangFiles(folder).map((file) => {
    if (statSync(file).size > MAX_FILE_BYTES) {
      throw new DocumentError(`${file} is over ${MAX_FILE_BYTES / 2 ** 20} MiB. Move it out of the folder.`);
    }
    return { file, text: new TextDecoder().decode(readFileSync(file)) };
  });
}

function yangFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return yangFiles(path);
      return /\.yang$/i.test(entry.name) ? [path] : [];
    });
}
