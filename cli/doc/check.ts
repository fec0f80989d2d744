import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../lib/config/user-error.js";
import { loadAnnotations } from "../../lib/model/annotations/load.js";
import { readAnnotationFile } from "../../lib/model/annotations/read-file.js";
import { DOCUMENT_FORMAT } from "../../lib/model/document/document.js";
import { documentFiles, isFolder, readDocuments, withNeighbours } from "../../lib/model/document/folder.js";
import { fromMarkdown } from "../../lib/model/document/markdown/read.js";
import { readDocument, readText } from "../../lib/model/document/read-document.js";
import { checkDocuments, type Findings } from "../../lib/yang/check-documents.js";
import { markFailed, print } from "../output.js";

/** A fault of form is thrown; faults of meaning are listed together. */
export function check(path: string, json: boolean): void {
  const { errors, warnings } = isFolder(path) ? checkFolder(path) : checkFile(path);
  print(json, { valid: errors.length === 0, errors, warnings }, ({ valid }) =>
    [
      ...warnings.map((warning) => `warning: ${warning}`),
      ...errors.map((error) => `error: ${error}`),
      `${path} is ${valid ? "valid" : "not valid"}.`,
    ].join("\n"),
  );
  if (errors.length > 0) markFailed();
}

function checkFolder(folder: string): Findings {
  if (documentFiles(folder).length > 0) return checkDocuments(readDocuments(folder));
  if (!readdirSync(folder, { recursive: true, encoding: "utf8" }).some((file) => /\.(json|ya?ml)$/i.test(file))) {
    throw new UserError(`${folder} holds no Documents or annotation files. For YANG, run "naim doc import" first.`);
  }
  loadAnnotations([folder]);
  return { errors: [], warnings: [] };
}

/** A Document is checked with those beside it, since it may use their types or augment their nodes. */
function checkFile(file: string): Findings {
  if (/\.yang$/i.test(file)) throw new UserError(`${file} is YANG. "naim doc import" checks a folder of it.`);
  if (/\.md$/i.test(file)) return checkDocuments(withNeighbours(fromMarkdown(readText(file), file), dirname(file)));
  if (file.endsWith(".naim.json") || readText(file).includes(`"${DOCUMENT_FORMAT}"`)) {
    return checkDocuments(withNeighbours(readDocument(file), dirname(file)));
  }
  readAnnotationFile(file);
  return { errors: [], warnings: [] };
}
