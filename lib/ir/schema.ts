// The JSON Schema of Operation IR: the MCP resource, the validator and the types all come from it.
import type { FromSchema } from "json-schema-to-ts";

export const SCHEMA_URI = "naim://schema/operation-ir";

const seconds = { type: "number", minimum: 0, maximum: 31_536_000 } as const;
const name = { type: "string", minLength: 1 } as const;
const stepId = { type: ["string", "number"] } as const;
const instant = { type: "string", description: "An RFC 3339 time with its offset: 2030-01-31T22:00:00Z." } as const;

const context = {
  type: "object",
  additionalProperties: false,
  properties: {
    device: {
      type: ["string", "array"],
      items: name,
      description: "A name, group:NAME, !NAME to leave one out, or an array of those. Optional with a single device.",
    },
    module: { ...name, description: "The module of the target's first segment, if the target does not name it." },
    datastore: {
      ...name,
      description:
        "running, candidate, startup, intended, system, operational, factory-default or a vendor's. Best left out.",
    },
    transaction_id: {
      type: "string",
      pattern: "^[^\\p{C}]{1,200}$",
      description: "The idempotency key: up to 200 printable characters. The same id and content is carried out once.",
    },
    timeout: { ...seconds, exclusiveMinimum: 0, description: "Seconds after which the transaction is undone." },
    execution_mode: { enum: ["apply", "dry-run", "plan-only", "validate-only"] },
    context_completeness: {
      enum: ["full", "partial", "skeleton"],
      description: "The label of the view that you worked from. It relaxes no check.",
    },
    rollout: {
      type: "object",
      additionalProperties: false,
      description: "Changes the devices a few at a time.",
      properties: {
        canary: {
          type: ["integer", "string", "array"],
          minimum: 1,
          items: name,
          description: "How many devices go first, or which.",
        },
        batch: { type: "integer", minimum: 1, description: "How many devices go in each later stage." },
        pause: {
          ...seconds,
          type: ["number", "string"],
          pattern: "^approval$",
          description: 'Seconds between stages, or "approval" to wait for a person.',
        },
        on_failure: {
          enum: ["undo", "hold"],
          description: "hold undoes only the failed stage, then waits for a person.",
        },
      },
    },
    not_before: instant,
    not_after: instant,
  },
} as const;

const constraint = {
  type: "object",
  additionalProperties: false,
  required: ["check"],
  properties: {
    check: {
      type: "object",
      minProperties: 1,
      description: 'An expression {"$expr": …}, or paths with their expected values.',
    },
    description: { type: "string" },
    at: { enum: ["before", "after"], description: "Default: before. A false after check undoes the change." },
    soft: { type: "boolean", description: "Only warn." },
    within: { ...seconds, maximum: 3600, description: "Seconds for which an after check is polled." },
  },
} as const;

const common = {
  target: {
    type: "string",
    description: "An absolute path with list keys: /ietf-interfaces:interfaces/interface[name='eth0'].",
  },
  values: {
    description:
      "The target's children as RFC 7951 JSON, the value of a leaf, or the input of an rpc or action. A leaf's value may be " +
      '{"$expr": {"op": "-", "args": [{"ref": "/path", "device": "r2"}, 4]}}, ' +
      "with op one of == != < <= > >= and or not + - * / % exists count. " +
      'A secret leaf may be {"$secret": NAME}, for a secret that the operator has stored.',
  },
  insert: {
    type: ["string", "object"],
    pattern: "^(first|last)$",
    additionalProperties: false,
    properties: { before: {}, after: {} },
    minProperties: 1,
    maxProperties: 1,
    description: 'Where an entry of a user-ordered list goes: "first", "last", {"before": KEY} or {"after": KEY}.',
  },
  description: { type: "string", description: "Why, for the people who read the report." },
  context,
  precondition_state: {
    type: "object",
    description: "Path to expected value, checked on the device first. null means absent; an expression must be true.",
  },
} as const;

const compensation = {
  type: "object",
  additionalProperties: false,
  required: ["operation", "target"],
  properties: { operation: { enum: ["create", "update", "replace", "delete", "rpc", "action"] }, ...common },
} as const;

export const operationSchema = {
  type: "object",
  additionalProperties: false,
  required: ["operation", "target"],
  properties: {
    operation: {
      enum: ["create", "update", "replace", "delete", "get", "get-config", "rpc", "action"],
      description:
        "create needs the target absent, and delete needs it present. update merges; every list entry in its target must exist.",
    },
    ...common,
    filter: {
      type: "object",
      additionalProperties: false,
      minProperties: 1,
      maxProperties: 1,
      description: "For reads: exactly one of subtree, xpath and fields.",
      properties: {
        subtree: {
          type: ["object", "array"],
          description: "Shaped like values: {} selects a node, a value must match.",
        },
        xpath: {
          ...name,
          description: "XPath 1.0, absolute or relative to the target, with module names as prefixes.",
        },
        fields: {
          type: ["string", "array"],
          items: name,
          description: 'Paths below the target: ["name", "ipv4/mtu"].',
        },
      },
    },
    order: {
      type: ["number", "object"],
      additionalProperties: false,
      properties: { id: stepId, after: { type: "array", items: stepId } },
      description:
        "Lower numbers run first; or {id, after: [ids]}. Operations of equal order are one commit per device.",
    },
    constraints: { type: "array", items: constraint },
    compensation: {
      type: "array",
      items: compensation,
      description: "Run if the step is undone. What the step wrote is restored without it.",
    },
  },
} as const;

/** One operation, or an array of them that succeeds or is undone as a whole. */
export const operationIrSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  $id: SCHEMA_URI,
  title: "NAIM Operation IR",
  description: "One operation, or an array of operations that succeeds or is undone as a whole.",
  definitions: { operation: operationSchema },
  oneOf: [
    { $ref: "#/definitions/operation" },
    { type: "array", minItems: 1, items: { $ref: "#/definitions/operation" } },
  ],
} as const;

export type OperationIr = FromSchema<typeof operationSchema>;
export type OperationKind = OperationIr["operation"];
export type Context = FromSchema<typeof context>;
export type ExecutionMode = NonNullable<Context["execution_mode"]>;
export type Rollout = NonNullable<Context["rollout"]>;

export type WriteKind = "create" | "update" | "replace" | "delete";

export const isRead = (kind: OperationKind): kind is "get" | "get-config" => kind === "get" || kind === "get-config";
export const isInvocation = (kind: OperationKind): kind is "rpc" | "action" => kind === "rpc" || kind === "action";
export const isWrite = (kind: OperationKind): kind is WriteKind => !isRead(kind) && !isInvocation(kind);
