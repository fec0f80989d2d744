// Who may do what, what needs a person, and how fast writes may come.
import { closed, seconds, section, text, texts } from "./schema-parts.js";

const rule = {
  ...closed,
  properties: {
    operations: {
      type: "array",
      items: { enum: ["read", "write", "create", "update", "replace", "delete", "rpc", "action"] },
      description: "Default: all.",
    },
    devices: { ...texts, description: "Names and group:NAME. Default: all." },
    paths: {
      type: "array",
      items: { type: "string", pattern: "^/", description: "an absolute path, with or without keys" },
      description: "Each stands for its whole subtree. Default: all.",
    },
  },
} as const;

const role = {
  ...closed,
  properties: {
    allow: { type: "array", items: rule, default: [] },
    deny: { type: "array", items: rule, default: [], description: "Wins over allow, also that of another role." },
    all_transactions: { type: "boolean", default: false, description: "See and undo other callers' transactions." },
    wire: { type: "boolean", default: false, description: "Dry runs show the exact messages." },
    secrets: { ...texts, description: "The stored secrets that it may use. Default: none." },
  },
} as const;

const principal = {
  ...closed,
  required: ["roles"],
  properties: {
    roles: texts,
    token_sha256: {
      type: "array",
      items: { type: "string", pattern: "^[0-9a-fA-F]{64}$", description: "a SHA-256 hash in hexadecimal" },
      description: "The hashes of its API tokens, for HTTP.",
    },
  },
} as const;

export const accessSchema = {
  ...section,
  properties: {
    read_only: { type: "boolean", default: false, description: "Refuse every write, rpc and action." },
    stdio_principal: { ...text, default: "agent", description: "Whom naim serve acts for on standard input." },
    principals: { type: "object", default: {}, additionalProperties: principal },
    roles: { type: "object", default: {}, additionalProperties: role },
    writes_per_minute: {
      ...section,
      description: "Transactions that write. Five minutes' worth may come at once.",
      properties: {
        principal: { type: "integer", minimum: 1, default: 600 },
        device: { type: "integer", minimum: 1, default: 60 },
      },
    },
  },
} as const;

export const approvalSchema = {
  ...section,
  properties: {
    policy: { ...text, description: 'A policy file in place of the default one, or "none".' },
    expiry: { ...seconds, minimum: 1, default: 86_400, description: "Seconds for which a request waits." },
    two_person: { type: "boolean", default: false, description: "Two different approvers must agree." },
    approvers: { type: "object", additionalProperties: text, description: "Public keys by name." },
    webhook_url_env: { ...text, description: "The environment variable that holds a URL to announce to." },
    webhook_url: { type: "string", pattern: "^https?://", description: "an http or https URL" },
  },
} as const;
