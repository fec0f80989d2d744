// The JSON Schema of naim.yaml: the validator, the defaults and the types all come from it.
import type { FromSchema } from "json-schema-to-ts";
import { accessSchema, approvalSchema } from "./access-settings.js";
import { deviceSettingsSchema } from "./device-settings.js";
import { httpSchema } from "./http-settings.js";
import { closed, name, seconds, section, text } from "./schema-parts.js";
import { storeSchema } from "./store-settings.js";

const device = {
  ...deviceSettingsSchema,
  properties: { ...deviceSettingsSchema.properties, groups: { type: "array", items: name } },
} as const;

export const configSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "naim.yaml",
  type: "object",
  additionalProperties: false,
  properties: {
    state: { ...text, default: ".naim", description: "The folder for naim's own data." },
    defaults: { ...device, default: {}, description: "Settings for every device that does not have its own." },
    devices: {
      type: "object",
      default: {},
      propertyNames: name,
      additionalProperties: { ...device, type: ["object", "null"] },
    },
    inventory: {
      type: "array",
      default: [],
      description: "Ansible inventories and CSV files whose devices are included.",
      items: {
        ...closed,
        type: ["string", "object"],
        required: ["file"],
        properties: {
          file: text,
          only: { type: "array", minItems: 1, items: name, description: "Only these groups." },
        },
      },
    },
    annotations: { type: "array", items: text, default: [], description: "Folders of your own annotations." },
    access: accessSchema,
    approval: approvalSchema,
    http: httpSchema,
    store: storeSchema,
    temporal: {
      ...section,
      properties: {
        address: {
          type: "string",
          pattern: "^[^\\s/@]+$",
          description: "HOST:PORT of an outside Temporal server, with no scheme, or the word environment",
        },
        namespace: { ...name, default: "default" },
        ui: { type: "string", pattern: "^https?://[^\\s@?#]+$", description: "the http or https URL of its UI" },
        task_queue: { ...text, default: "naim" },
        program: { ...text, description: "The path of the temporal program, for the embedded engine." },
      },
    },
    saga: {
      ...section,
      properties: {
        confirm_timeout: {
          ...seconds,
          type: "integer",
          minimum: 1,
          default: 120,
          description: "Seconds after which a device rolls back a commit that was not confirmed.",
        },
        lock_wait: { ...seconds, default: 10, description: "Seconds to wait for someone else's lock." },
        connect_wait: {
          ...seconds,
          default: 5,
          description: "Seconds to retry an unreachable device before anything was written.",
        },
        recovery_wait: {
          ...seconds,
          default: 60,
          description: "Seconds to retry an unreachable device once something was written.",
        },
        timeout: { ...seconds, minimum: 1, default: 600, description: "The default for context.timeout." },
        batch: { type: "integer", minimum: 1, default: 100, description: "Devices per activity." },
      },
    },
    engine: {
      ...section,
      properties: {
        idle_timeout: {
          ...seconds,
          minimum: 1,
          default: 1800,
          description: "Seconds without use after which the embedded engine leaves.",
        },
        retention_days: {
          type: "integer",
          minimum: 1,
          maximum: 3650,
          default: 90,
          description: "Days for which the embedded engine keeps a finished workflow's history.",
        },
      },
    },
  },
} as const;

/** The file's content, with defaults filled in. */
export type Settings = FromSchema<typeof configSchema>;
