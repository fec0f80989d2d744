// Reads and checks one of the operator's annotation files.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { ErrorObject, ValidateFunction } from "ajv";
import { ANNOTATION_FILE_SCHEMA, type AnnotationFile } from "./file-schema.js";

export class AnnotationError extends Error {
  override readonly name = "AnnotationError";
  readonly expose = true;
}

// yaml and ajv load on first use: they would double the start-up time of those who have no files of their own.
const require = createRequire(import.meta.url);
let validate: ValidateFunction<AnnotationFile> | undefined;

export function readAnnotationFile(file: string): AnnotationFile {
  const content = parse(file);
  const { Ajv } = require("ajv") as typeof import("ajv");
  validate ??= new Ajv({ allErrors: true, verbose: true, meta: false, validateSchema: false }).compile<AnnotationFile>(
    ANNOTATION_FILE_SCHEMA,
  );
  if (validate(content)) return content;
  const problems = validate.errors!.filter(({ keyword }) => keyword !== "propertyNames").map(explain);
  throw new AnnotationError(
    `${file} is not a valid annotation file:\n${problems.map((line) => `  ${line}\n`).join("")}` +
      "Correct it, or move it out of the folder. docs/annotations.md describes the format.",
  );
}

/** JSON is read as YAML too, which refuses a path that is given twice. */
function parse(file: string): unknown {
  const yaml = require("yaml") as typeof import("yaml");
  try {
    return yaml.parse(new TextDecoder().decode(readFileSync(file)), { merge: true });
  } catch (cause) {
    throw new AnnotationError(`Cannot read the annotation file ${file}: ${(cause as Error).message}`, { cause });
  }
}

function explain(error: ErrorObject): string {
  if (error.propertyName !== undefined) {
    return `${JSON.stringify(error.propertyName)} must be a path with no keys that starts with its module, such as /ietf-interfaces:interfaces/interface`;
  }
  const place = error.instancePath.split("/").slice(1).join(" > ").replaceAll("~1", "/") || "the file";
  if (error.keyword === "enum") return `${place} must be one of: ${(error.schema as unknown[]).join(", ")}`;
  if (error.keyword !== "additionalProperties") return `${place} ${error.message}`;
  const known = Object.keys(error.parentSchema!["properties"] as object).join(", ");
  return `${place} has the unknown member ${JSON.stringify(error.params["additionalProperty"])}; it may have ${known}`;
}
