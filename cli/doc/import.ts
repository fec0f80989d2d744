import { setFlagsFromString } from "node:v8";
import { UserError } from "../../lib/config/user-error.js";
import { moduleOf, type NaimDocument } from "../../lib/model/document/document.js";
import { sourceOf, writeDocuments } from "../../lib/model/document/folder.js";
import { LinkedModel } from "../../lib/model/document/linked-model.js";
import { countNodes } from "../../lib/model/document/model-index.js";
import { splitName } from "../../lib/model/document/schema-path.js";
import { compileYang } from "../../lib/yang/compile.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";
import { formatProblem } from "../../lib/yang/report.js";
import { markFailed, print, progress } from "../output.js";

const WARNINGS_SHOWN = 20;

/** Writes every module that compiles. If any does not, the exit status says so. */
export function importYang(yangDir: string, options: { out: string; features?: string[]; json: boolean }): void {
  // An import ends before V8's inlining of its recursive functions pays off: without it, a quarter less CPU time.
  setFlagsFromString("--no-turbo-inlining");
  const sources = readYangFolder(yangDir);
  if (sources.length === 0) throw new UserError(`${yangDir} holds no .yang files. Name a folder that does.`);
  const features = parseFeatures(options.features ?? []);
  const { documents, problems, warnings } = compileYang(sources, { features });
  for (const warning of warnings.slice(0, WARNINGS_SHOWN)) progress(`warning: ${formatProblem(warning)}`);
  if (warnings.length > WARNINGS_SHOWN)
    progress(`${warnings.length - WARNINGS_SHOWN} more warnings; --json lists all.`);
  for (const problem of problems) progress(`error: ${formatProblem(problem)}`);
  checkFeatures(features, documents);
  const backups = documents.length > 0 ? writeDocuments(options.out, documents) : [];
  for (const backup of backups) progress(`A Document that was edited or added by hand is kept as ${backup}`);
  const modules = documents.filter(({ belongsTo }) => !belongsTo).length;
  const nodes = countNodes(new LinkedModel(sourceOf(documents)));
  print(options.json, { modules, nodes, problems, warnings }, () => {
    if (modules === 0) return "No module could be imported, so nothing was written.";
    const done = `Imported ${modules} modules with ${nodes} nodes into ${options.out}.`;
    return problems.length > 0 ? `${done} Those with errors were left out.` : done;
  });
  if (problems.length > 0 || modules === 0) markFailed();
}

function parseFeatures(choices: readonly string[]): Map<string, string[]> {
  const features = new Map<string, string[]>();
  for (const choice of choices) {
    const { module, name } = splitName(choice);
    if (!module)
      throw new UserError(`Write --features as MODULE:FEATURE,FEATURE, or MODULE: for none, not "${choice}".`);
    features.set(module, [...(features.get(module) ?? []), ...name.split(",").filter(Boolean)]);
  }
  return features;
}

function checkFeatures(features: ReadonlyMap<string, readonly string[]>, documents: readonly NaimDocument[]): void {
  for (const [module, names] of features) {
    const parts = documents.filter((document) => moduleOf(document) === module);
    if (parts.length === 0) throw new UserError(`--features names ${module}, which is not among the usable modules.`);
    const defined = parts.flatMap((part) => part.features?.map(({ name }) => name) ?? []);
    const unknown = names.find((name) => !defined.includes(name));
    if (unknown) throw new UserError(`${module} has no feature "${unknown}". It has: ${defined.join(", ") || "none"}.`);
  }
}
