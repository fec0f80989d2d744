import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DocumentError } from "../model/document/document.js";
import { inFolder, isFolder } from "../model/document/folder.js";
import { readText } from "../model/document/read-document.js";
import type { YangSource } from "./statement.js";

/** Every .yang file in the folder and below it, in order of name. Hidden files and folders are skipped. */
export function readYangFolder(folder: string): YangSource[] {
  if (!isFolder(folder)) throw new DocumentError(`${folder} is not a folder. Name a folder that holds .yang files.`);
  return inFolder(folder, () => yangFiles(folder).map((file) => ({ file, text: readText(file) })));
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
