// How to reach one device. Credentials are only named here.
import type { FromSchema } from "json-schema-to-ts";

const command = { type: "array", minItems: 1, items: { type: "string" } } as const;
const seconds = { type: "number", exclusiveMinimum: 0, maximum: 86_400 } as const;

/** What a vendor's profile can say, and so what the inventory can say instead. */
const overridesSchema = {
  type: "object",
  additionalProperties: false,
  description: "Corrections to what the device announces and what its profile says.",
  properties: {
    base: { const: "1.0", description: "Offer only NETCONF 1.0." },
    candidate: { type: "boolean" },
    writable_running: { type: "boolean" },
    confirmed_commit: { enum: ["persist", "session", "none"] },
    confirm_in_minutes: { type: "boolean", description: "The confirm timer counts whole minutes." },
    startup: { type: "boolean", description: "Running must be saved to survive a reboot." },
    rollback_on_error: { type: "boolean" },
    lock: { type: "boolean", description: "False writes without a lock." },
    get_data: { type: "boolean", description: "Read operational state with NMDA's get-data." },
    with_defaults: { type: "boolean", description: "False never sends the with-defaults parameter." },
    actions: { type: "boolean" },
    insert: { type: "boolean", description: "False orders a list by replacing the node that holds it." },
    anydata: { type: "boolean", description: "False refuses to write anydata and anyxml." },
    apostrophe_in_key: { type: "boolean", description: "False refuses to write a list key with an apostrophe." },
    yang_patch: { type: "boolean", description: "RESTCONF: whether YANG Patch works." },
    etags: { type: "boolean", description: "RESTCONF: false never sends If-Match." },
    element_prefix: { type: "boolean", description: "Write NETCONF's own elements as nc:name." },
    hello_pause: { type: "number", minimum: 0, maximum: 60, description: "Seconds between hello and the first rpc." },
  },
} as const;

const credentialsSchema = {
  username: { type: "string", minLength: 1 },
  key_file: { type: "string", description: "A private SSH key." },
  passphrase_env: { type: "string", description: "The environment variable that holds the key's passphrase." },
  passphrase_file: { type: "string", description: "A file that holds the key's passphrase." },
  passphrase_command: { ...command, description: "A program and its arguments; it prints the key's passphrase." },
  ssh_agent: { type: "boolean", description: "Use SSH_AUTH_SOCK. Default: only if no key or password is set." },
  password_env: { type: "string", description: "The environment variable that holds the password." },
  password_file: { type: "string", description: "A file that holds the password." },
  password_command: { ...command, description: "A program and its arguments; it prints the password." },
  password_method: { enum: ["password", "keyboard-interactive"], description: "Default: what the device offers." },
  code_command: { ...command, description: "A program and its arguments; it prints a one-time code." },
  token_env: { type: "string", description: "RESTCONF: the environment variable that holds a bearer token." },
  token_file: { type: "string", description: "RESTCONF: a file that holds a bearer token." },
  token_command: { ...command, description: "RESTCONF: a program and its arguments; it prints a bearer token." },
  cert_file: { type: "string", description: "RESTCONF: a client certificate, as PEM." },
  cert_key_file: { type: "string", description: "Its private key. Default: cert_file." },
} as const;

export const credentialSettings = Object.keys(credentialsSchema) as (keyof typeof credentialsSchema)[];

const writeCredentialsSchema = {
  type: "object",
  additionalProperties: false,
  description: "The login for writes, rpcs and actions. The device's own is then used for reads.",
  properties: {
    ...credentialsSchema,
    subtrees: {
      type: "array",
      minItems: 1,
      items: { type: "string", pattern: "^/[\\w.-]+:[\\w.-]+(/[\\w.:-]+)*$" },
      description: "Paths without keys, such as /ietf-interfaces:interfaces. Default: everything.",
    },
  },
} as const;

export const deviceSettingsSchema = {
  type: "object",
  additionalProperties: false,
  properties: {
    host: { type: "string", minLength: 1, description: "Name or address. Default: the device's name." },
    port: { type: "integer", minimum: 1, maximum: 65535, description: "Default: 830, or 443 for RESTCONF." },
    protocol: { enum: ["netconf", "restconf"], description: "Default: netconf." },
    ...credentialsSchema,
    write_credentials: { type: "array", items: writeCredentialsSchema },
    ca_file: { type: "string", description: "RESTCONF: the trusted certificates, as PEM. Default: public CAs." },
    server_name: { type: "string", minLength: 1, description: "RESTCONF: the name in its certificate. Default: host." },
    restconf_root: { type: "string", pattern: "^/[!-~]*$", description: "Default: what the device announces." },
    known_hosts: { type: "string", description: "Default: ~/.ssh/known_hosts." },
    ssh_config: { type: "string", description: "An OpenSSH client configuration, for what is not set here." },
    jump: { type: "string", minLength: 1, description: "Jump hosts, as for ssh -J: [user@]host[:port], with commas." },
    jump_key_file: { type: "string", description: "Default: key_file." },
    jump_password_env: { type: "string" },
    jump_password_file: { type: "string" },
    jump_password_command: command,
    jump_code_command: command,
    legacy_algorithms: { type: "boolean", description: "Also offer SHA-1 key exchange and host keys, and CBC." },
    connect_timeout: { ...seconds, description: "Seconds for each of connecting, login and hello. Default: 20." },
    rpc_timeout: { ...seconds, description: "Seconds to wait for a reply. Default: 120." },
    keepalive: { type: "number", minimum: 0, maximum: 3600, description: "Seconds; 0 sends none. Default: 15." },
    max_reply_mb: { type: "number", exclusiveMinimum: 0, maximum: 500, description: "Default: 128." },
    profile: {
      enum: ["standard", "netconfd", "junos", "iosxe", "iosxr", "nxos", "sros", "eos", "huawei", "h3c"],
      description: "Default: detected from the hello.",
    },
    overrides: overridesSchema,
    yang_dir: { type: "string", description: "A folder of YANG, for a device without get-schema." },
    groups: { type: "array", items: { type: "string", minLength: 1 } },
  },
} as const;

export type DeviceSettings = FromSchema<typeof deviceSettingsSchema>;

/** The settings that are paths, and so start at the configuration file. */
export const devicePathSettings = [
  "key_file",
  "passphrase_file",
  "password_file",
  "token_file",
  "cert_file",
  "cert_key_file",
  "ca_file",
  "known_hosts",
  "ssh_config",
  "jump_key_file",
  "jump_password_file",
  "yang_dir",
] as const;

/** A device's own settings over the defaults, with absolute paths. */
export type Device = DeviceSettings & { readonly name: string; readonly groups: readonly string[] };
