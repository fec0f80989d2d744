// A folder of Documents: NAME.naim.json for each, and an index that spares a process from opening them all.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CatalogEntry, catalogOf } from "./catalog.js";
import { DocumentError, type NaimDocument } from "./document.js";
import { type DocumentSource, LinkedModel } from "./linked-model.js";
import { indexConstraints, indexIdentities, indexTopLevel, type TopLevelEntry } from "./model-index.js";
import { readDocument } from "./read-document.js";

export const DOCUMENT_SUFFIX = ".naim.json";
const INDEX_VERSION = 3;
const INDEX = "naim-index.json";
const IDENTITIES = "naim-index.identities.json";
const CONSTRAINTS = "naim-index.constraints.json";

interface FolderIndex {
  readonly version: number;
  /** Set while Documents are being replaced: some of a model, without its deviations perhaps, must not pass for all. */
  readonly unfinished?: true;
  /** Each Document's file as it was written. */
  readonly files: readonly { readonly file: string; readonly bytes: number; readonly sha256: string }[];
  readonly catalog: readonly CatalogEntry[];
  readonly topLevel: readonly TopLevelEntry[];
}

export function sourceOf(documents: readonly NaimDocument[]): DocumentSource {
  const byName = new Map(documents.map((document) => [document.name, document]));
  return { catalog: catalogOf(documents), open: (name) => byName.get(name)! };
}

export function serializeDocument(document: NaimDocument): string {
  return `${JSON.stringify(document)}\n`;
}

/**
 * Makes these the folder's only Documents, and leaves its other files alone.
 * A Document that someone edited or added is renamed, not lost; the result lists the new names.
 */
export function writeDocuments(folder: string, documents: readonly NaimDocument[]): string[] {
  return inFolder(folder, () => replaceDocuments(folder, documents));
}

function replaceDocuments(folder: string, documents: readonly NaimDocument[]): string[] {
  const model = new LinkedModel(sourceOf(documents));
  const [topLevel, identities, constraints] = [indexTopLevel(model), indexIdentities(model), indexConstraints(model)];
  const contents = documents.map((document) => Buffer.from(serializeDocument(document)));
  const files = contents.map((bytes, position) => {
    return { file: documents[position]!.name + DOCUMENT_SUFFIX, bytes: bytes.length, sha256: sha256(bytes) };
  });
  const index: FolderIndex = { version: INDEX_VERSION, files, catalog: model.source.catalog, topLevel };
  const write = (file: string, content: object): void => writeFileSync(join(folder, file), JSON.stringify(content));
  mkdirSync(folder, { recursive: true });
  const ours = [...(readIndex(folder)?.files ?? []), ...files];
  write(INDEX, {
    version: INDEX_VERSION,
    unfinished: true,
    files: ours,
    catalog: [],
    topLevel: [],
  } satisfies FolderIndex);
  const kept = clearDocuments(folder, new Set(ours.map((file) => file.sha256)));
  files.forEach(({ file }, position) => writeFileSync(join(folder, file), contents[position]!));
  write(IDENTITIES, identities);
  write(CONSTRAINTS, constraints);
  write(INDEX, index);
  return kept;
}

/** Trusts the index only while every Document is as it was written; otherwise reads and checks them all. */
export function openFolder(folder: string): DocumentSource {
  const files = documentFiles(folder);
  const index = readIndex(folder);
  if (!index || index.unfinished || !isCurrent(folder, index, files)) return sourceOf(readDocuments(folder));
  const read = <Content>(file: string): Content => JSON.parse(readFileSync(join(folder, file), "utf8")) as Content;
  return {
    catalog: index.catalog,
    open: (name) => read(name + DOCUMENT_SUFFIX),
    index: { topLevel: index.topLevel, identities: () => read(IDENTITIES), constraints: () => read(CONSTRAINTS) },
  };
}

export function readDocuments(folder: string): NaimDocument[] {
  const files = documentFiles(folder);
  if (readIndex(folder)?.unfinished) {
    throw new DocumentError(`An import into ${folder} has not finished. Wait for it, or run it again.`);
  }
  if (files.length === 0) {
    throw new DocumentError(
      `${folder} holds no NAIM Documents. Make them with: naim doc import YANG_DIR --out ${folder}`,
    );
  }
  return files.map((file) => readNamed(folder, file));
}

/** The Document with the folder's others, if it has any. */
export function withNeighbours(document: NaimDocument, folder: string): NaimDocument[] {
  const others = documentFiles(folder).filter((file) => file !== document.name + DOCUMENT_SUFFIX);
  return [document, ...others.map((file) => readNamed(folder, file))];
}

/** Holding a file to its Document's name keeps two Documents for one module out of a folder. */
function readNamed(folder: string, file: string): NaimDocument {
  const document = readDocument(join(folder, file));
  if (file !== document.name + DOCUMENT_SUFFIX) {
    throw new DocumentError(`${join(folder, file)} holds ${document.name}. Rename it to match, or move it away.`);
  }
  return document;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Runs `work`, and explains a refusal by the file system. */
export function inFolder<Result>(folder: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof Error && "syscall" in cause)) throw cause;
    throw new DocumentError(`Cannot use the folder ${folder}: ${cause.message}. Check its path and permissions.`, {
      cause,
    });
  }
}

export function documentFiles(folder: string): string[] {
  if (!isFolder(folder)) {
    throw new DocumentError(`${folder} is not a folder. Name the folder that "naim doc import" wrote.`);
  }
  return readdirSync(folder)
    .filter((file) => file.endsWith(DOCUMENT_SUFFIX))
    .sort();
}

/** The index is only a shortcut, so one that is missing or damaged is as good as none. */
function readIndex(folder: string): FolderIndex | undefined {
  try {
    const index = JSON.parse(readFileSync(join(folder, INDEX), "utf8")) as FolderIndex;
    return index.version === INDEX_VERSION ? index : undefined;
  } catch {
    return undefined;
  }
}

function isCurrent(folder: string, index: FolderIndex, files: readonly string[]): boolean {
  if (files.length !== index.files.length) return false;
  if (![IDENTITIES, CONSTRAINTS].every((file) => existsSync(join(folder, file)))) return false;
  const indexed = statSync(join(folder, INDEX)).mtimeMs;
  return index.files.every((written) => {
    const path = join(folder, written.file);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.size === written.bytes && (stats.mtimeMs < indexed || sha256(readFileSync(path)) === written.sha256);
  });
}

function clearDocuments(folder: string, written: ReadonlySet<string>): string[] {
  const kept: string[] = [];
  for (const file of documentFiles(folder)) {
    const path = join(folder, file);
    const hash = sha256(readFileSync(path));
    if (written.has(hash)) rmSync(path);
    else {
      const backup = `${path}.${hash.slice(0, 8)}.bak`;
      renameSync(path, backup);
      kept.push(backup);
    }
  }
  return kept;
}

function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
