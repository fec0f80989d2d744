// The YANG that a lab serves: the device's own modules, and those of the protocol.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { NaimDocument } from "../lib/model/document/document.js";
import { memo } from "../lib/model/memo.js";
import { modelOf } from "../lib/model/open-model.js";
import type { Model } from "../lib/model/schema.js";
import { compileYang } from "../lib/yang/compile.js";
import { revisionOf } from "../lib/yang/modules.js";
import { parseYang } from "../lib/yang/parse.js";
import { readYangFolder } from "../lib/yang/read-folder.js";
import { formatProblem } from "../lib/yang/report.js";
import { argumentOf, type Statement, type YangSource } from "../lib/yang/statement.js";
import type { Profile } from "./profile.js";

const besideSource = fileURLToPath(new URL("yang", import.meta.url));
/** The build copies no YANG, so dist/lab reads the package's own folder. */
export const LAB_YANG = existsSync(besideSource) ? besideSource : join(besideSource, "../../../lab/yang");

const OFFERED_WITH: Record<string, keyof Profile> = {
  "ietf-netconf-monitoring": "monitoring",
  "ietf-yang-library": "yangLibrary",
  "ietf-netconf-nmda": "nmda",
  "ietf-factory-default": "nmda",
  "ietf-system-datastore": "nmda",
};

/** A module or submodule. */
export interface ModuleFile {
  readonly name: string;
  readonly revision: string | undefined;
  readonly namespace: string;
  readonly belongsTo: string | undefined;
  readonly yang11: boolean;
  readonly features: readonly string[];
  readonly text: string;
}

export interface ModuleSet {
  readonly model: Model;
  readonly files: readonly ModuleFile[];
  /** Changes whenever the modules do. */
  readonly id: string;
}

class YangFolderError extends Error {
  override readonly name = "YangFolderError";
  readonly expose = true;
}

/** Every module is implemented, with all its features. One in `folder` takes the place of a protocol module. */
export function loadModules(folder = LAB_YANG): ModuleSet {
  const own = readSources(folder);
  if (own.length === 0) throw new YangFolderError(`${folder} holds no .yang files. Name a folder that does.`);
  const names = new Set(own.map(({ root }) => root.argument));
  const sources = [...own, ...readSources(join(LAB_YANG, "protocol")).filter(({ root }) => !names.has(root.argument))];

  const { documents, problems } = compileYang(sources);
  if (problems.length > 0) {
    const lines = problems.map((problem) => `\n  ${formatProblem(problem)}`);
    throw new YangFolderError(`The lab cannot serve ${folder}. Fix or remove these files:${lines.join("")}`);
  }
  const files = documents.flatMap((document) => {
    const source = sources.find(
      ({ root }) => root.argument === document.name && revisionOf(root) === document.revision,
    );
    return source ? describe(document, source, documents) : [];
  });
  return moduleSet(modelOf(documents), files);
}

function readSources(folder: string): (YangSource & { root: Statement })[] {
  return readYangFolder(folder).map((source) => ({ ...source, root: parseYang(source, () => {}) }));
}

function describe(
  { name, revision, namespace, belongsTo }: NaimDocument,
  { root, text }: { root: Statement; text: string },
  documents: readonly NaimDocument[],
): ModuleFile {
  const parts = documents.filter((part) => (part.belongsTo ?? part.name) === name);
  const features = parts.flatMap((part) => part.features ?? []).flatMap((each) => (each.disabled ? [] : each.name));
  return { name, revision, namespace, belongsTo, features, text, yang11: argumentOf(root, "yang-version") === "1.1" };
}

function moduleSet(model: Model, files: readonly ModuleFile[]): ModuleSet {
  const hash = createHash("sha256");
  for (const { text } of files) hash.update(text);
  return { model, files, id: hash.digest("hex").slice(0, 16) };
}

const subsetsOf = memo<ModuleSet, Map<string, ModuleSet>>(() => new Map());

/** Without the modules of capabilities that are off. Like devices share one set. */
export function offeredBy(profile: Profile, all: ModuleSet): ModuleSet {
  const hidden = Object.entries(OFFERED_WITH).flatMap(([name, capability]) => (profile[capability] ? [] : name));
  const offered = ({ name }: ModuleFile): boolean => !hidden.includes(name);
  return subsetsOf(all).getOrInsertComputed(hidden.join(), () => moduleSet(all.model, all.files.filter(offered)));
}
