import type { FromSchema } from "json-schema-to-ts";

const texts = { type: "array", items: { type: "string", minLength: 1 } } as const;

export const policySchema = {
  type: "object",
  additionalProperties: false,
  required: ["version", "rules"],
  properties: {
    version: { const: 1 },
    roots: texts,
    rules: {
      type: "array",
      items: {
        type: "object",
        additionalProperties: false,
        required: ["reason"],
        properties: {
          reason: { type: "string" },
          operations: { type: "array", items: { enum: ["write", "rpc", "action"] } },
          names: texts,
          keys: texts,
          risk: { enum: ["normal", "high"] },
          whole_tree: { const: true },
          unrestorable: { const: true },
          more_devices_than: { type: "integer", minimum: 0 },
        },
      },
    },
  },
} as const;

export type Policy = FromSchema<typeof policySchema>;
