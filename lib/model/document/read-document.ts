// Reads a Document that a person may have written or changed, and checks its form.
import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import type { ErrorObject, ValidateFunction } from "ajv";
import { DOCUMENT_FORMAT, DOCUMENT_VERSION, DocumentError, type NaimDocument } from "./document.js";
import { DOCUMENT_SCHEMA } from "./json-schema.js";
import { MAX_DEPTH, MAX_FILE_BYTES } from "./limits.js";
import { sizeFault, sizeOf } from "./size.js";

// ajv loads on first use, since a folder that is as import wrote it needs no check.
const require = createRequire(import.meta.url);
let validate: ValidateFunction<NaimDocument> | undefined;

export function readText(file: string): string {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats?.isFile()) throw new DocumentError(`${file} is not a file. Check its path.`);
  if (stats.size > MAX_FILE_BYTES) {
    throw new DocumentError(`${file} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split or remove it.`);
  }
  return new TextDecoder().decode(readFileSync(file));
}

export function readDocument(file: string): NaimDocument {
  const text = readText(file);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (cause) {
    throw new DocumentError(`${file} is not JSON: ${(cause as Error).message}. Correct it or import again.`, { cause });
  }
  return checkDocument(content, file);
}

export function checkDocument(content: unknown, file: string): NaimDocument {
  const refusal = (reason: string): DocumentError =>
    new DocumentError(`${file} is not a valid NAIM Document: ${reason}. Correct it, or import its YANG again.`);
  const { format, version } = (content ?? {}) as Record<string, unknown>;
  if (format !== DOCUMENT_FORMAT) throw refusal(`it lacks "format": "${DOCUMENT_FORMAT}"`);
  if (version !== DOCUMENT_VERSION) throw refusal(`this naim reads only version ${DOCUMENT_VERSION}`);
  // A level of nodes is an array and an object, and a type adds levels of its own.
  if (isDeeperThan(content, 4 * MAX_DEPTH)) throw refusal("it is nested too deeply");
  const { Ajv } = require("ajv") as typeof import("ajv");
  validate ??= new Ajv({ strict: false, validateSchema: false }).compile<NaimDocument>(DOCUMENT_SCHEMA);
  if (!validate(content)) throw refusal(explain(content, validate.errors![0]!));
  const fault = documentSizeFault(content);
  if (fault) throw refusal(`it ${fault}`);
  return content;
}

function documentSizeFault(document: NaimDocument): string | undefined {
  const { children = [], augments = [], groupings = [] } = document;
  const byName = new Map(groupings.map((grouping) => [grouping.name, grouping]));
  if (byName.size < groupings.length) return "has two groupings of one name";
  let missing: string | undefined;
  const size = sizeOf([...children, ...augments.flatMap((augment) => augment.children)], (item) => {
    if (item.kind !== "uses") return item.children;
    if (!byName.has(item.name)) missing = `uses the grouping "${item.name}" but lacks it`;
    return byName.get(item.name)?.children;
  });
  return missing ?? sizeFault(size);
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
}

/** Names the place by the names on the way to it, since positions mean little to a reader. */
function explain(content: unknown, error: ErrorObject): string {
  const place: string[] = [];
  let value = content;
  for (const step of error.instancePath.split("/").slice(1)) {
    const inList = Array.isArray(value);
    value = (value as Record<string, unknown>)[step];
    const { name, target } = (value ?? {}) as Record<string, unknown>;
    const label = inList ? (name ?? target) : undefined;
    if (step !== "children") place.push(typeof label === "string" ? label : step);
  }
  const { additionalProperty, allowedValues } = error.params as {
    additionalProperty?: string;
    allowedValues?: unknown[];
  };
  const fault =
    additionalProperty === undefined
      ? `${error.message}${allowedValues ? `: ${allowedValues.join(", ")}` : ""}`
      : `has the unknown member ${JSON.stringify(additionalProperty)}`;
  return `${place.join(" > ") || "it"} ${fault}`;
}
