// Lays each device's settings over the defaults, and collects the groups.
import { type Device, type DeviceSettings, devicePathSettings } from "./device-settings.js";

/**
 * A device that has one setting of a row inherits none of that row. Otherwise one with a key of its own
 * would also be sent the fleet's password.
 */
const ALTERNATIVES = [
  [
    "key_file",
    "ssh_agent",
    "password_env",
    "password_file",
    "password_command",
    "token_env",
    "token_file",
    "token_command",
    "cert_file",
    "cert_key_file",
  ],
  ["passphrase_env", "passphrase_file", "passphrase_command"],
  ["jump_key_file", "jump_password_env", "jump_password_file", "jump_password_command"],
] as const;

const COMMANDS = [
  "passphrase_command",
  "password_command",
  "token_command",
  "code_command",
  "jump_password_command",
  "jump_code_command",
] as const;

type Resolver = (path: string) => string;

export function resolveDevice(name: string, own: DeviceSettings, defaults: DeviceSettings, absolute: Resolver): Device {
  const settings = withAbsolutePaths(inherit(own, defaults), absolute);
  return { ...settings, name, groups: [...new Set(settings.groups)] };
}

export function withAbsolutePaths(given: DeviceSettings, absolute: Resolver): DeviceSettings {
  const settings = { ...given };
  if (settings.write_credentials)
    settings.write_credentials = settings.write_credentials.map((each) => withAbsolutePaths(each, absolute));
  for (const key of devicePathSettings) {
    const path = settings[key];
    if (path !== undefined) settings[key] = absolute(path);
  }
  for (const key of COMMANDS) {
    // As in a shell, a program with no slash in its name is looked up on PATH.
    const [program, ...words] = settings[key] ?? [];
    if (program?.includes("/")) settings[key] = [absolute(program), ...words];
  }
  return settings;
}

export function inherit(own: DeviceSettings, defaults: DeviceSettings): DeviceSettings {
  const inherited = { ...defaults };
  for (const row of ALTERNATIVES) {
    if (row.some((key) => own[key])) for (const key of row) delete inherited[key];
  }
  const settings = { ...inherited, ...own };
  if (own.overrides) settings.overrides = { ...defaults.overrides, ...own.overrides };
  return settings;
}

export function groupMembers(devices: Iterable<Device>): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const device of devices) {
    for (const group of device.groups) {
      const members = groups.get(group) ?? [];
      members.push(device.name);
      groups.set(group, members);
    }
  }
  return groups;
}
