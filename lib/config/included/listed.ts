// A device as another tool's file lists it.
import { deviceSettingsSchema } from "../device-settings.js";

export const MAX_DEVICES = 100_000;

export interface Listed {
  readonly name: string;
  /** FILE or FILE:LINE, for messages. */
  readonly place: string;
  /** Not checked yet. */
  readonly settings: Record<string, unknown> & { readonly groups: readonly string[] };
}

const SETTINGS = new Map<string, object>(Object.entries(deviceSettingsSchema.properties));
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

export const SETTING_NAMES = [...SETTINGS.keys()];

/** CSV, INI and the command line have only text. Whatever does not fit is left for the schema to refuse. */
export function typedSetting(setting: string, value: unknown): unknown {
  const schema: { type?: unknown; enum?: unknown } = SETTINGS.get(setting) ?? {};
  if (typeof value !== "string") return value;
  if (schema.enum) return value.toLowerCase();
  if (schema.type === "boolean") return BOOLEANS.get(value.toLowerCase()) ?? value;
  if (schema.type === "integer" || schema.type === "number") return /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return value;
}
