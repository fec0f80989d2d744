// Edits naim.yaml with its comments kept, and never leaves it broken or half written.
import { randomBytes } from "node:crypto";
import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import { type Document, isCollection, isMap, isScalar, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import { type Config, parseConfig } from "../../lib/config/config.js";
import { absolutePath } from "../../lib/config/paths.js";
import { readText } from "../../lib/config/read-file.js";
import { UserError } from "../../lib/config/user-error.js";

export function replaceFile(file: string, text: string): void {
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  const target = mode === undefined ? file : realpathSync(file);
  const draft = `${target}.${randomBytes(4).toString("hex")}.new`;
  try {
    writeFileSync(draft, text, { mode, flush: true });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new UserError(`Cannot write ${file} (${(error as NodeJS.ErrnoException).code}). Check its folder.`);
  }
}

/** A path from the command line, as the configuration should have it: relative if it lies beside the file. */
export function pathFrom(file: string, typed: string): string {
  if (typed.startsWith("~")) return typed;
  const path = absolutePath(typed, ".");
  const inside = relative(dirname(file), path);
  return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}

/** A top-level mapping or list, made if it is missing or empty. */
export function sectionOf<T extends YAMLMap | YAMLSeq>(document: Document, name: string, empty: object): T {
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const found = document.get(name, true);
  if (isCollection(found)) return Object.assign(found, { flow: found.flow && found.items.length > 0 }) as T;
  if (found !== undefined && !isScalar(found)) throw new UserError(`"${name}" is an alias. Edit the file by hand.`);
  const section = document.createNode(empty);
  section.commentBefore = [found?.commentBefore, found?.comment].filter(Boolean).join("\n") || undefined;
  document.set(name, section);
  return section as T;
}

/** What `edit` would make of the file. Throws if that is not a valid configuration. */
export function draftConfig(file: string, edit: (document: Document) => void): { text: string; config: Config } {
  const before = readText(file);
  const document = parseDocument(before.replaceAll(/\r\n?/g, "\n"), { merge: true, uniqueKeys: false });
  edit(document);
  const isJson = /^\s*\{\s*["}]/.test(before) && !before.includes("#");
  const after = isJson ? `${JSON.stringify(document.toJS(), null, 2)}\n` : document.toString({ lineWidth: 0 });
  const text = before.includes("\r\n") ? after.replaceAll("\n", "\r\n") : after;
  return { text, config: parseConfig(text, file) };
}

export function editConfig(file: string, edit: (document: Document) => void): Config {
  const { text, config } = draftConfig(file, edit);
  replaceFile(file, text);
  return config;
}
