// Gathers the text of modules, and of all that they import or include.
import { createHash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { DeviceError } from "./device-error.js";
import type { YangSource } from "./session.js";

const MAX_SOURCES = 10_000;
const IDENTIFIER = /^[A-Za-z_][\w.-]*$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^']*'?|[{};]|[^\s{};"']+/g;

export interface YangName {
  readonly name: string;
  readonly revision?: string | undefined;
}

export interface YangOrigin {
  /** Undefined if the device does not give it. */
  download(wanted: YangName): Promise<string | undefined>;
  /** The device's revision of each module, for an import that names none. */
  readonly revisions: ReadonlyMap<string, string | undefined>;
  /** Searched for what the device does not give. */
  readonly folder: string | undefined;
}

export async function fetchYang(
  modules: readonly YangName[],
  origin: YangOrigin,
): Promise<{ sources: YangSource[]; missing: string[] }> {
  const sources: YangSource[] = [];
  const missing: string[] = [];
  const wanted = new Map<string, YangName>();
  const want = ({ name, revision = origin.revisions.get(name) }: YangName): void => {
    // The device chooses these names, and they end up as file names.
    const dated = revision && DATE.test(revision) ? revision : undefined;
    if (IDENTIFIER.test(name)) wanted.set(dated ? `${name}@${dated}.yang` : `${name}.yang`, { name, revision: dated });
    else missing.push(name);
  };
  modules.forEach(want);
  const files = await filesIn(origin.folder);
  for (const [file, each] of wanted) {
    if (wanted.size > MAX_SOURCES)
      throw new DeviceError("unsupported", `The device has more than ${MAX_SOURCES} YANG files.`);
    const text = (await origin.download(each)) ?? (await readLocal(files, file, each));
    if (text === undefined) missing.push(each.name);
    else {
      sources.push({ file, text });
      linkage(text).forEach(want);
    }
  }
  return { sources, missing: [...new Set(missing)] };
}

/** The import and include statements (RFC 7950 sections 7.1.5 and 7.1.6). */
function linkage(text: string): YangName[] {
  const found: { name: string; revision?: string }[] = [];
  let words: string[] = [];
  let depth = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith("//") || token.startsWith("/*")) continue;
    if (!"{};".includes(token)) {
      words.push(token.replace(/^["']|["']$/g, ""));
      continue;
    }
    const [keyword, argument = ""] = words;
    if (depth === 1 && (keyword === "import" || keyword === "include")) found.push({ name: argument });
    if (depth === 2 && keyword === "revision-date" && found.length > 0) found.at(-1)!.revision = argument;
    depth += Number(token === "{") - Number(token === "}");
    words = [];
  }
  return found;
}

const stamping = new Map<string, Promise<string>>();

/** Changes when a YANG file in the folder does. Devices that ask at the same time share one look. */
export async function folderStamp(folder: string | undefined): Promise<string> {
  if (folder === undefined) return "";
  return stamping.getOrInsertComputed(folder, () => stampOf(folder).finally(() => stamping.delete(folder)));
}

async function stampOf(folder: string): Promise<string> {
  const paths = [...(await filesIn(folder)).values()].filter((path) => path.endsWith(".yang"));
  const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  const marks = stats.map((each) => [each?.size, each?.ctimeMs]);
  return createHash("sha256")
    .update(JSON.stringify([paths, marks]))
    .digest("hex");
}

/** Paths by file name, sorted so that the newest revision of a module comes last. */
async function filesIn(folder: string | undefined): Promise<Map<string, string>> {
  if (folder === undefined) return new Map();
  const paths = await readdir(folder, { recursive: true }).catch(unreadable(folder));
  const pairs = paths.map((path): [string, string] => [basename(path), join(folder, path)]);
  return new Map(pairs.sort(([a], [b]) => (a < b ? -1 : 1)));
}

async function readLocal(
  files: Map<string, string>,
  file: string,
  { name, revision }: YangName,
): Promise<string | undefined> {
  const newest = (): string | undefined =>
    [...files].findLast(([each]) => each.startsWith(`${name}@`) && each.endsWith(".yang"))?.[1];
  const path = files.get(file) ?? files.get(`${name}.yang`) ?? (revision ? undefined : newest());
  return path && new TextDecoder().decode(await readFile(path).catch(unreadable(path)));
}

function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return ({ code }) => {
    throw new DeviceError("unsupported", `Cannot read ${path} (${code}). Check yang_dir.`);
  };
}
