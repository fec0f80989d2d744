// The tools' arguments. Their schemas stay plain, since hosts differ in how much of JSON Schema they accept.
import type { Tool } from "@modelcontextprotocol/server";
import { Ajv, type ErrorObject } from "ajv";
import type { FromSchema } from "json-schema-to-ts";
import { UserError } from "../../lib/config/user-error.js";
import { SCHEMA_URI } from "../../lib/ir/schema.js";
import { clip } from "../../lib/model/view/text.js";

const ARGUMENTS = {
  // Some hosts refuse a list of types, others a schema with no type at all, or an array with no items.
  operation_ir: {
    anyOf: [{ type: "object" }, { type: "array", items: { type: "object" } }, { type: "string" }],
    description:
      "One operation, or an array that succeeds or is undone as a whole, or either as JSON text. Example: " +
      `{"operation":"update","target":"/ietf-interfaces:interfaces/interface[name='eth0']","values":{"enabled":false},"context":{"device":"r1"}}. ` +
      "operation is create, update, replace, delete, get, get-config, rpc or action. " +
      `Also: filter, insert, order, precondition_state, constraints, compensation; see ${SCHEMA_URI}.`,
  },
  wait_seconds: {
    type: "number",
    minimum: 0,
    maximum: 3600,
    description: 'Seconds to wait for the result before the status "running" is returned.',
  },
  check_preconditions: { type: "boolean", description: "Also read the devices and check the preconditions." },
  transaction_id: { type: "string", description: "The transaction_id of a report." },
  cursor: { type: "string", description: "The next_cursor of the page before." },
  device: { type: "string", description: "One device's name. Optional if there is only one." },
  path: { type: "string", description: "A node such as interfaces/interface, a module's name, or any naim:// link." },
  query: { type: "string", description: "Words to search for, such as: bgp hold time. A path narrows the search." },
} as const satisfies Tool["inputSchema"]["properties"];

type Name = keyof typeof ARGUMENTS;

export type Arguments = { readonly [Each in Name]?: FromSchema<(typeof ARGUMENTS)[Each]> };

export function inputSchema(required: Name[], optional: Name[] = []): Tool["inputSchema"] {
  const properties = Object.fromEntries([...required, ...optional].map((name) => [name, ARGUMENTS[name]]));
  return { type: "object", properties, ...(required.length > 0 && { required }), additionalProperties: false };
}

// Some hosts send every argument as text.
const ajv = new Ajv({ allErrors: true, coerceTypes: true, validateSchema: false });

const MOST_FAULTS = 10;

function explain({ keyword, params, instancePath, message }: ErrorObject): string {
  if (keyword === "required") return `${params.missingProperty} is required.`;
  if (keyword === "additionalProperties")
    return `There is no argument ${JSON.stringify(clip(params.additionalProperty, 100))}.`;
  return `${instancePath.slice(1)} ${message}.`;
}

export function readArguments({ name, inputSchema: schema }: Tool, given: Record<string, unknown>): Arguments {
  // Hosts that must fill in every argument send null or "" for none.
  const args = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null && value !== ""));
  // The handler has better words for what is wrong inside operation_ir.
  const checked = "operation_ir" in args ? { ...args, operation_ir: {} } : args;
  const validate = ajv.compile(schema);
  if (validate(checked)) return { ...checked, operation_ir: args.operation_ir } as Arguments;
  const faults = (validate.errors ?? []).slice(0, MOST_FAULTS).map(explain);
  const names = Object.keys(schema.properties ?? {});
  const hint = names.includes("operation_ir")
    ? " The operation, with its context.device, goes inside operation_ir."
    : "";
  throw new UserError(`${faults.join(" ")} ${name} takes: ${names.join(", ")}.${hint}`);
}
