// Documents to Markdown and YANG, and Markdown back to Documents.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../lib/config/user-error.js";
import {
  DOCUMENT_SUFFIX,
  inFolder,
  isFolder,
  readDocuments,
  serializeDocument,
  withNeighbours,
} from "../../lib/model/document/folder.js";
import { fromMarkdown } from "../../lib/model/document/markdown/read.js";
import { toMarkdown } from "../../lib/model/document/markdown/write.js";
import { readDocument, readText } from "../../lib/model/document/read-document.js";
import { generateYang } from "../../lib/yang/generate/generate.js";
import { print } from "../output.js";

const VIEW_SUFFIX = ".naim.md";

interface Options {
  readonly out?: string;
  readonly force?: boolean;
  readonly json: boolean;
}

interface Output {
  readonly file: string;
  readonly text: string;
}

export function writeMarkdown(path: string, options: Options): void {
  const documents = isFolder(path) ? readDocuments(path) : [readDocument(path)];
  deliver(
    documents.map((document) => ({ file: document.name + VIEW_SUFFIX, text: toMarkdown(document) })),
    options,
  );
}

export function readMarkdown(path: string, options: Options): void {
  const views = isFolder(path)
    ? readdirSync(path)
        .filter((it) => it.endsWith(VIEW_SUFFIX))
        .map((it) => join(path, it))
    : [path];
  if (views.length === 0)
    throw new UserError(`${path} holds no *${VIEW_SUFFIX} files. "naim doc markdown" writes them.`);
  const documents = views.map((file) => fromMarkdown(readText(file), file));
  deliver(
    documents.map((document) => ({ file: document.name + DOCUMENT_SUFFIX, text: serializeDocument(document) })),
    options,
  );
}

/** One Document needs those beside it for the prefixes of its imports and the names of its submodules. */
export function writeYang(path: string, options: Options): void {
  if (isFolder(path)) return deliver(generateYang(readDocuments(path)), options);
  const document = readDocument(path);
  const documents = withNeighbours(document, dirname(path));
  deliver([generateYang(documents)[documents.indexOf(document)]!], options);
}

function deliver(outputs: readonly Output[], { out, force, json }: Options): void {
  if (out === undefined) {
    if (outputs.length > 1)
      throw new UserError(`That makes ${outputs.length} files. Name a folder for them with --out.`);
    return print(json, outputs[0]!, ({ text }) => text.replace(/\n$/, ""));
  }
  const files = outputs.map(({ file }) => join(out, file));
  const repeated = files.find((file, index) => files.indexOf(file) < index);
  if (repeated) throw new UserError(`Two of the files are for one module and would both become ${repeated}. Keep one.`);
  const changed = outputs.map(({ text }, index) => !existsSync(files[index]!) || readText(files[index]!) !== text);
  const clash = files.find((file, index) => changed[index] && existsSync(file));
  if (clash && !force) throw new UserError(`${clash} exists with other content. Add --force to replace it.`);
  inFolder(out, () => {
    mkdirSync(out, { recursive: true });
    outputs.forEach(({ text }, index) => changed[index] && writeFileSync(files[index]!, text));
  });
  print(json, { files }, () => (files.length === 1 ? `Wrote ${files[0]}` : `Wrote ${files.length} files into ${out}.`));
}
