// Folders of annotation files, laid over one another and then over a device's model.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { distance } from "fastest-levenshtein";
import type { Annotation } from "../annotation.js";
import { nearest } from "../nearest.js";
import type { Model, SchemaNode } from "../schema.js";
import type { AnnotationFile } from "./file-schema.js";
import { AnnotationError, readAnnotationFile } from "./read-file.js";

const MODULE_NAMES = /[^/:]+(?=:)/g;
const MOST_SLIPS = 2;

const besideSource = fileURLToPath(new URL("../../../naim-docs", import.meta.url));

/** The naim-docs folder. Built code lies one level deeper than its source. */
export const SHIPPED_ANNOTATIONS = existsSync(besideSource) ? besideSource : join(besideSource, "../../naim-docs");

export interface AnnotatedPath {
  readonly file: string;
  readonly path: string;
  /** The node's path, if a module's name looks misspelt. */
  readonly meant?: string;
}

export interface Annotations {
  /** What the files say of the node with this `SchemaNode.path`. */
  readonly annotate: (path: string) => Annotation | undefined;
  /** The operator's paths that are meant for this model and match none of its nodes. */
  readonly unmatched: (model: Model) => AnnotatedPath[];
}

/** A later folder wins, member by member: adding an example to a node leaves its risk as it was. */
export function loadAnnotations(folders: readonly string[]): Annotations {
  const merged = new Map<string, Annotation>();
  const operators: AnnotatedPath[] = [];
  for (const folder of folders) {
    for (const [path, { file, annotation }] of readFolder(folder)) {
      merged.set(path, { ...merged.get(path), ...annotation });
      // Shipped files cover several revisions and every feature, so no device has all of their nodes.
      if (folder !== SHIPPED_ANNOTATIONS) operators.push({ file, path });
    }
  }
  return {
    annotate: (path) => merged.get(path),
    unmatched: (model) => operators.flatMap((annotated) => mismatch(model, annotated)),
  };
}

function readFolder(folder: string): Map<string, { file: string; annotation: Annotation }> {
  const read = folder === SHIPPED_ANNOTATIONS ? readShippedFile : readAnnotationFile;
  const found = new Map<string, { file: string; annotation: Annotation }>();
  for (const file of filesIn(folder)) {
    for (const [written, annotation] of Object.entries(read(file).nodes)) {
      const path = withoutRepeatedModules(written);
      const earlier = found.get(path);
      if (earlier) throw new AnnotationError(`${path} is annotated in ${earlier.file} and again in ${file}. Keep one.`);
      found.set(path, { file, annotation });
    }
  }
  return found;
}

/** The test suite checks these against the schema, so that start-up need not. */
function readShippedFile(file: string): AnnotationFile {
  return JSON.parse(readFileSync(file, "utf8")) as AnnotationFile;
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(json|ya?ml)$/i.test(name) && !name.split(sep).some((part) => part.startsWith(".")))
      .sort()
      .map((name) => join(folder, name));
  } catch (cause) {
    const reason = (cause as NodeJS.ErrnoException).code;
    throw new AnnotationError(`Cannot read the annotation folder ${folder} (${reason}). Check its path.`, { cause });
  }
}

/** `/a:x/a:y` is `/a:x/y` (RFC 7951 section 4). */
function withoutRepeatedModules(path: string): string {
  let current = "";
  return path.replace(/[^/:]+:/g, (module) => (module === current ? "" : (current = module)));
}

/** A path in a module that the model lacks is for other devices, unless a slight respelling makes it match. */
function mismatch(model: Model, annotated: AnnotatedPath): AnnotatedPath[] {
  const { path } = annotated;
  if (hasModulesOf(model, path)) return hasNode(model, path) ? [] : [annotated];
  const meant = withoutRepeatedModules(path.replace(MODULE_NAMES, (name) => respelt(model, name)));
  return hasNode(model, meant) ? [{ ...annotated, meant }] : [];
}

function respelt(model: Model, name: string): string {
  const [likeliest] = nearest(
    name,
    model.modules.map((module) => module.name),
  );
  return !model.module(name) && likeliest && distance(name.toLowerCase(), likeliest.toLowerCase()) <= MOST_SLIPS
    ? likeliest
    : name;
}

function hasModulesOf(model: Model, path: string): boolean {
  return (path.match(MODULE_NAMES) ?? []).every((name) => model.module(name)?.implemented);
}

function hasNode(model: Model, path: string): boolean {
  const members = path.split("/").slice(1);
  return members.reduce<SchemaNode | undefined>((node, member) => node?.child(member), model.root) !== undefined;
}
