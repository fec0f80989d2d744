// context.device: names, groups and exclusions, resolved against the inventory.
import { nearest } from "../../model/nearest.js";
import { fail, listNames } from "../errors.js";

export interface Inventory {
  readonly devices: ReadonlyMap<string, unknown>;
  readonly groups: ReadonlyMap<string, readonly string[]>;
}

function candidates(inventory: Inventory, word: string): string {
  const all = [...inventory.devices.keys(), ...Array.from(inventory.groups.keys(), (group) => `group:${group}`)];
  const close = inventory.groups.has(word) ? [`group:${word}`] : nearest(word, all);
  if (all.length === 0) return "a device in the configuration, which has none yet";
  return `one of: ${listNames(close.length > 0 ? close : all, 20)}`;
}

export function requireDevice(inventory: Inventory, name: string, at: string): string {
  if (inventory.devices.has(name)) return name;
  return fail("unknown_device", at, `There is no device "${name}"`, candidates(inventory, name));
}

function expand(inventory: Inventory, term: string, at: string): readonly string[] {
  if (!term.startsWith("group:")) return [requireDevice(inventory, term, at)];
  const group = term.slice("group:".length);
  return (
    inventory.groups.get(group) ??
    fail("unknown_device", at, `There is no group "${group}"`, candidates(inventory, term))
  );
}

export function resolveDevices(
  inventory: Inventory,
  selector: string | readonly string[] | undefined,
  at: string,
): string[] {
  if (selector === undefined) {
    if (inventory.devices.size === 1) return [...inventory.devices.keys()];
    fail("missing_required_field", at, "context.device must say which devices are meant", candidates(inventory, ""));
  }
  const [named, leftOut] = [new Set<string>(), new Set<string>()];
  [selector].flat().forEach((term, position) => {
    const here = typeof selector === "string" ? at : `${at}/${position}`;
    for (const device of expand(inventory, term.replace(/^!/, ""), here))
      (term.startsWith("!") ? leftOut : named).add(device);
  });
  const devices = [...named].filter((device) => !leftOut.has(device));
  if (devices.length === 0)
    fail("unknown_device", at, "No device is selected", "at least one name or group that is not left out");
  return devices;
}
