// Lays each device's settings over the defaults, and collects the groups.
import { type Device, type DeviceSettings, devicePathSettings } from "./device-settings.js";

const LOGIN_METHODS = ["key_file", "password_env", "password_file"] as const;

export function resolveDevice(
  name: string,
  own: DeviceSettings,
  defaults: DeviceSettings,
  absolute: (path: string) => string,
): Device {
  const inherited = { ...defaults };
  // Otherwise a device with its own key would also be offered the fleet's password.
  if (LOGIN_METHODS.some((method) => own[method] !== undefined)) {
    for (const method of LOGIN_METHODS) delete inherited[method];
  }
  const settings = { ...inherited, ...own };
  for (const key of devicePathSettings) {
    const path = settings[key];
    if (path !== undefined) settings[key] = absolute(path);
  }
  return { ...settings, name, groups: [...new Set(settings.groups)] };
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
