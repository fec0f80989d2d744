// The JSON Schema of a Document. The order of its properties is the canonical order, and it drives the Markdown View.
import { ANNOTATION_FILE_SCHEMA } from "../annotations/file-schema.js";
import { DOCUMENT_FORMAT, DOCUMENT_VERSION } from "./document.js";

export interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly enum?: readonly unknown[];
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: boolean | Schema;
  readonly [keyword: string]: unknown;
}

const NAME = "[A-Za-z_][\\w.-]*";
const NUMBER = "-?\\d+(\\.\\d+)?";
const INTERVAL = `${NUMBER}(\\.\\.${NUMBER})?`;
const KINDS = "container list leaf leaf-list choice case anydata anyxml rpc action input output notification uses";
const BUILT_IN = "u?int(8|16|32|64)|decimal64|string|binary|boolean|empty|enumeration|bits|identityref|leafref|union";

const text = { type: "string" };
const flag = { type: "boolean" };
const integer = { type: "integer" };
const matching = (pattern: string): Schema => ({ type: "string", pattern: `^(${pattern})$` });
const name = matching(NAME);
const qualified = matching(`${NAME}:${NAME}`);
const intervals = matching(`${INTERVAL}( \\| ${INTERVAL})*`);
const target = matching(`/${NAME}:${NAME}(/(${NAME}:)?${NAME})*`);
const ref = (definition: string): Schema => ({ $ref: `#/definitions/${definition}` });
const list = (items: Schema): Schema => ({ type: "array", items, minItems: 1 });

function object(required: readonly string[], properties: Record<string, Schema>): Schema {
  return { type: "object", properties, required, additionalProperties: false };
}

function given(member: string, values: readonly string[], consequence: Schema): Schema {
  // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
  return { if: { properties: { [member]: { enum: values } }, required: [member] }, then: consequence };
}

const described = { status: { enum: ["current", "deprecated", "obsolete"] }, description: text, reference: text };
const children = list(ref("node"));
const extensions = list(object(["name"], { name: qualified, argument: text }));
const conditional = { ifFeatures: list(text), disabled: { enum: [true] } };

const properties = {
  type: ref("type"),
  units: text,
  defaults: list(text),
  config: flag,
  mandatory: flag,
  minElements: { type: "integer", minimum: 0 },
  maxElements: { anyOf: [{ type: "integer", minimum: 1 }, { enum: ["unbounded"] }] },
  unique: list(list(matching(`(${NAME}:)?${NAME}(/(${NAME}:)?${NAME})*`))),
  must: list(object(["xpath"], { xpath: text, writtenIn: text, errorMessage: text, errorAppTag: text })),
  extensions,
};

const NEEDED_BY_TYPE = {
  decimal64: "fractionDigits",
  enumeration: "enums",
  bits: "bits",
  identityref: "bases",
  leafref: "path",
  union: "types",
};

const DEFINITIONS: Record<string, Schema> = {
  type: {
    ...object(["name"], {
      name: matching(`${BUILT_IN}|instance-identifier|${NAME}:${NAME}`),
      fractionDigits: { type: "integer", minimum: 1, maximum: 18 },
      range: intervals,
      length: intervals,
      patterns: list(object(["regex"], { regex: text, invertMatch: flag, errorMessage: text })),
      // Features can leave these two empty.
      enums: { type: "array", items: object(["name", "value"], { name: text, value: integer, description: text }) },
      bits: { type: "array", items: object(["name", "position"], { name, position: integer, description: text }) },
      bases: list(qualified),
      path: text,
      requireInstance: flag,
      types: list(ref("type")),
    }),
    allOf: Object.entries(NEEDED_BY_TYPE).map(([type, member]) => given("name", [type], { required: [member] })),
  },
  node: {
    ...object(["kind", "name"], {
      kind: { enum: KINDS.split(" ") },
      name,
      ...described,
      keys: list(name),
      orderedByUser: flag,
      presence: text,
      when: list(object(["xpath", "context"], { xpath: text, writtenIn: text, context: { enum: ["self", "parent"] } })),
      ifFeatures: list(text),
      ...properties,
      annotation: ref("annotation"),
      children,
    }),
    allOf: [
      given("kind", ["leaf", "leaf-list"], { required: ["type"] }),
      given("kind", ["uses"], { maxProperties: 2 }),
    ],
  },
  annotation: (ANNOTATION_FILE_SCHEMA as Schema).properties!["nodes"]!.additionalProperties as Schema,
};

export const DOCUMENT_SCHEMA: Schema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "NAIM Document",
  ...object(["format", "version", "name", "namespace", "prefix", "implemented"], {
    format: { enum: [DOCUMENT_FORMAT] },
    version: { enum: [DOCUMENT_VERSION] },
    name,
    belongsTo: name,
    revision: text,
    namespace: text,
    prefix: name,
    implemented: flag,
    organization: text,
    contact: text,
    description: text,
    reference: text,
    warnings: list(text),
    extensions,
    extensionDefinitions: list(object(["name"], { name, argument: name, ...described })),
    features: list(object(["name"], { name, ...conditional, ...described })),
    identities: list(object(["name"], { name, bases: list(qualified), ...conditional, ...described })),
    typedefs: list(object(["name", "type"], { name, type: ref("type"), units: text, default: text, ...described })),
    children,
    augments: list(object(["target", "children"], { target, when: text, description: text, children })),
    deviations: list(
      object(["target", "deviate"], {
        target,
        deviate: { enum: ["not-supported", "add", "replace", "delete"] },
        description: text,
        ...properties,
      }),
    ),
    groupings: list(object(["name", "children"], { name, children })),
  }),
  definitions: DEFINITIONS,
};

export const NODE_SCHEMA = DEFINITIONS["node"]!;

export function dereference(schema: Schema): Schema {
  return schema.$ref ? DEFINITIONS[schema.$ref.slice(schema.$ref.lastIndexOf("/") + 1)]! : schema;
}

/** The value with its members in the schema's order. */
export function inCanonicalOrder<Value>(value: Value, schema = DOCUMENT_SCHEMA): Value {
  const { items, properties: members } = dereference(schema);
  if (items) return (value as unknown[]).map((item) => inCanonicalOrder(item, items)) as Value;
  if (!members) return value;
  const [source, ordered] = [value, {}] as [Record<string, unknown>, Record<string, unknown>];
  for (const member in members) {
    if (source[member] !== undefined) ordered[member] = inCanonicalOrder(source[member], members[member]);
  }
  return ordered as Value;
}
