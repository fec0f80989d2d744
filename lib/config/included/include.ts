// The devices of the files that `inventory` names.
import { dirname } from "node:path";
import { checkSettings } from "../check.js";
import type { DeviceSettings } from "../device-settings.js";
import { inherit, withAbsolutePaths } from "../inventory.js";
import { absolutePath } from "../paths.js";
import type { Settings } from "../schema.js";
import type { Sources } from "../sources.js";
import { UserError } from "../user-error.js";
import { readAnsible } from "./ansible.js";
import { readCsv } from "./csv.js";
import type { Listed } from "./listed.js";

const MAX_SHOWN = 20;

function readFile(file: string, only: readonly string[] | undefined, sources: Sources): Listed[] {
  const isWanted = (groups: readonly string[]): boolean => !only || only.some((group) => groups.includes(group));
  const listed = /\.[ct]sv$/i.test(file)
    ? readCsv(sources.text(file), file).filter(({ settings }) => isWanted(settings.groups))
    : readAnsible(file, sources, isWanted);
  const empty = only?.find((group) => !listed.some(({ settings }) => settings.groups.includes(group)));
  if (empty) throw new UserError(`${file} has no device in the group ${empty}. Correct "only" in the configuration.`);
  return listed;
}

/** The same checks as for naim.yaml. Its own devices come first, so that a clash is reported in the included file. */
function check(listed: ReadonlyMap<string, Listed>, { defaults, devices }: Settings, file: string): void {
  const included = Array.from(listed.values(), ({ name, settings }) => [name, settings]);
  const problems = checkSettings({ defaults, devices: { ...devices, ...Object.fromEntries(included) } });
  const lines = problems.map(({ path, message }) => `${listed.get(path[1] ?? "")?.place ?? file}: ${message}`);
  if (lines.length > MAX_SHOWN) lines.splice(MAX_SHOWN, Infinity, `… and ${lines.length - MAX_SHOWN} more.`);
  if (lines.length > 0) throw new UserError(lines.join("\n"));
}

/** An entry in naim.yaml adds to the included device of the same name. */
export function withIncluded(settings: Settings, file: string, sources: Sources): Map<string, DeviceSettings> {
  const devices = new Map(Object.entries(settings.devices).map(([name, own]) => [name, own ?? {}]));
  const listed = new Map<string, Listed & { folder: string }>();
  for (const entry of settings.inventory) {
    const { file: name, only } = typeof entry === "string" ? { file: entry, only: undefined } : entry;
    const path = absolutePath(name, dirname(file));
    for (const device of readFile(path, only, sources)) {
      const earlier = listed.get(device.name);
      if (earlier)
        throw new UserError(`${device.place}: ${device.name} is also at ${earlier.place}. Keep one of them.`);
      listed.set(device.name, { ...device, folder: dirname(path) });
    }
  }
  if (listed.size > 0) check(listed, settings, file);
  for (const { name, settings: theirs, folder } of listed.values()) {
    const own = devices.get(name) ?? {};
    const base = withAbsolutePaths(theirs as DeviceSettings, (path) => absolutePath(path, folder));
    const groups = [...theirs.groups, ...(own.groups ?? [])];
    devices.set(name, { ...inherit(own, base), groups: groups.length > 0 ? groups : settings.defaults.groups });
  }
  return devices;
}
