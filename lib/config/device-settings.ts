// How to reach one device. Credentials are only named here.
import type { FromSchema } from "json-schema-to-ts";

export const deviceSettingsSchema = {
  type: "object",
  additionalProperties: false,
  properties: {
    host: { type: "string", minLength: 1, description: "Name or address. Default: the device's name." },
    port: { type: "integer", minimum: 1, maximum: 65535, description: "Default: 830." },
    username: { type: "string", minLength: 1 },
    key_file: { type: "string", description: "A private SSH key." },
    password_env: { type: "string", description: "The environment variable that holds the password." },
    password_file: { type: "string", description: "A file that holds the password." },
    known_hosts: { type: "string", description: "Default: ~/.ssh/known_hosts." },
    yang_dir: { type: "string", description: "A folder of YANG, for a device without get-schema." },
    groups: { type: "array", items: { type: "string", minLength: 1 } },
  },
} as const;

export type DeviceSettings = FromSchema<typeof deviceSettingsSchema>;

/** The settings that are paths, and so start at the configuration file. */
export const devicePathSettings = ["key_file", "password_file", "known_hosts", "yang_dir"] as const;

/** A device's own settings over the defaults, with absolute paths. */
export type Device = DeviceSettings & { readonly name: string; readonly groups: readonly string[] };
