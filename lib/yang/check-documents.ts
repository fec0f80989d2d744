// Checks that a set of well-formed Documents makes a sound model.
import type { NaimDocument } from "../model/document/document.js";
import { sourceOf } from "../model/document/folder.js";
import { LinkedModel } from "../model/document/linked-model.js";
import type { LinkedNode } from "../model/document/linked-node.js";
import { ownTypes } from "../model/types/yang-type.js";
import { leafrefTarget } from "../model/types/leafref.js";
import { parseText } from "../model/types/value.js";
import { compileYang } from "./compile.js";
import { generateYang } from "./generate/generate.js";
import type { Problem } from "./report.js";

export interface Findings {
  /** What makes the model unusable. */
  readonly errors: string[];
  /** What naim cannot check or ignores. */
  readonly warnings: string[];
}

/** YANG's rules are written once, in the compiler, so the Documents are put through it as YANG. */
export function checkDocuments(documents: readonly NaimDocument[]): Findings {
  const { problems, warnings } = compileYang(generateYang(documents));
  const describe = ({ module, message }: Problem): string => `${module}: ${message}`;
  const recorded = documents.flatMap((it) => it.warnings?.map((warning) => `${it.name}: ${warning}`) ?? []);
  const isRecorded = ({ message }: Problem): boolean => recorded.some((warning) => warning.endsWith(message));
  const findings = {
    errors: problems.map(describe),
    warnings: [...recorded, ...warnings.filter((warning) => !isRecorded(warning)).map(describe)],
  };
  if (problems.length === 0) checkTree(new LinkedModel(sourceOf(documents)).root, findings.warnings);
  return findings;
}

function checkTree(node: LinkedNode, warnings: string[]): void {
  if (node.kind === "list" && node.config && node.keys.length === 0) {
    warnings.push(`${node.path}: it is configuration but has no key, so its entries cannot be addressed`);
  }
  checkLeaf(node, warnings);
  for (const child of node.dataChildren) checkTree(child, warnings);
}

function checkLeaf(node: LinkedNode, warnings: string[]): void {
  if (!node.type) return;
  const dangling = ownTypes(node.type).flatMap((it) =>
    it.base === "leafref" && !leafrefTarget(node, it.path) ? it.path : [],
  );
  for (const path of dangling) warnings.push(`${node.path}: its leafref path ${path} leads to no leaf`);
  for (const text of dangling.length > 0 ? [] : node.defaults) {
    if (!parseText(node, text).ok)
      warnings.push(`${node.path}: its default "${text}" does not fit its type and is ignored`);
  }
}
