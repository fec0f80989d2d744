import { basename } from "node:path";
import type { NaimDocument } from "../../lib/model/document/document.js";
import { modelOf } from "../../lib/model/open-model.js";
import type { Model } from "../../lib/model/schema.js";
import { compileYang } from "../../lib/yang/compile.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";
import { formatProblem } from "../../lib/yang/report.js";
import type { YangSource } from "../../lib/yang/statement.js";

const IETF_MODULES = `ietf-interfaces ietf-ip iana-if-type ietf-system
  ietf-inet-types ietf-yang-types ietf-netconf-acm iana-crypt-hash`.split(/\s+/);

function compiled(sources: YangSource[]): NaimDocument[] {
  const { documents, problems } = compileYang(sources);
  if (problems.length > 0) throw new Error(problems.map(formatProblem).join("\n"));
  return documents;
}

export function sourcesFrom(...yangTexts: string[]): YangSource[] {
  return yangTexts.map((text, index) => ({ file: `${index + 1}.yang`, text }));
}

export function documentsFrom(...yangTexts: string[]): NaimDocument[] {
  return compiled(sourcesFrom(...yangTexts));
}

export function modelFrom(...yangTexts: string[]): Model {
  return modelOf(documentsFrom(...yangTexts));
}

/** Interfaces, IP and system with their imports, all features on. Needs Debian's libyuma-base. */
export function ietfDocuments(): NaimDocument[] {
  const sources = readYangFolder("/usr/share/yuma/modules/ietf");
  return compiled(sources.filter(({ file }) => IETF_MODULES.includes(basename(file).split("@")[0]!)));
}

export function ietfModel(): Model {
  return modelOf(ietfDocuments());
}
