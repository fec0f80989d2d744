// The format of an annotation file, as a JSON Schema.
import type { Annotation } from "../annotation.js";

export interface AnnotationFile {
  readonly "naim-annotations": 1;
  /** By `SchemaNode.path`. */
  readonly nodes: Readonly<Record<string, Annotation>>;
}

const text = { type: "string", minLength: 1 };
const operation = { enum: ["create", "update", "replace", "delete"] };
const operations = { type: "array", items: operation, minItems: 1 };

function object(properties: object, required: readonly string[] = []): object {
  return { type: "object", properties, required, additionalProperties: false };
}

const NAME = "[A-Za-z_][\\w.-]*";
export const NODE_PATH = `^/${NAME}:${NAME}(/(${NAME}:)?${NAME})*$`;

const annotation = object({
  description: text,
  preconditions: {
    type: "array",
    items: object({ description: text, operations, state: { type: "object", minProperties: 1 } }, ["description"]),
  },
  sideEffects: { type: "array", items: object({ description: text, operations }, ["description"]) },
  reversedBy: object({ create: operation, update: operation, replace: operation, delete: operation }),
  examples: { type: "array" },
  visibility: text,
  risk: { enum: ["harmless", "normal", "high"] },
  secret: { type: "boolean" },
});

export const ANNOTATION_FILE_SCHEMA = object(
  {
    "naim-annotations": { enum: [1] },
    nodes: { type: "object", propertyNames: { pattern: NODE_PATH }, additionalProperties: annotation },
  },
  ["naim-annotations", "nodes"],
);
