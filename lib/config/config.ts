// Finds, reads and checks naim.yaml.
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { checkSettings } from "./check.js";
import type { Device } from "./device-settings.js";
import { groupMembers, resolveDevice } from "./inventory.js";
import { parseData } from "./parse-data.js";
import { readText } from "./read-file.js";
import type { Settings } from "./schema.js";
import { UserError } from "./user-error.js";
import { errorAt } from "./yaml.js";

/** The settings with their defaults. Every path is absolute. */
export interface Config {
  readonly file: string;
  readonly state: string;
  readonly devices: ReadonlyMap<string, Device>;
  /** The names of each group's devices. */
  readonly groups: ReadonlyMap<string, readonly string[]>;
  readonly annotations: readonly string[];
  readonly access: Readonly<Settings["access"]>;
  readonly approval: Readonly<Settings["approval"]>;
  readonly http: Readonly<Settings["http"]>;
  readonly temporal: Readonly<Settings["temporal"]>;
  readonly saga: Readonly<Settings["saga"]>;
  readonly engine: Readonly<Settings["engine"]>;
}

/** Reads `file`, else NAIM_CONFIG, else naim.yaml in the current folder, else in the user's config folder. */
export function loadConfig(file?: string): Config {
  const path = requireConfig(file);
  const text = readText(path);
  const data = parseData(text, path) ?? {};
  const problems = checkSettings(data);
  if (problems.length > 0) throw errorAt(text, path, problems);
  // One file has one name, by whichever link its folder was reached.
  return resolveSettings(data as Settings, join(realpathSync(dirname(path)), basename(path)));
}

/** A function that returns the configuration as the file has it now, and throws while the file is broken. */
export function watchConfig(file?: string): () => Config {
  let path: string | undefined;
  let loaded: { stamp: string; config: Config } | undefined;
  return () => {
    path ??= requireConfig(file);
    const stamp = stampOf(path);
    if (loaded?.stamp !== stamp) loaded = { stamp, config: loadConfig(path) };
    return loaded.config;
  };
}

/** A text that changes whenever the file is written, replaced or removed. */
export function stampOf(file: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "";
  }
}

/** The file that `loadConfig` would read, if there is one. */
export function findConfig(file?: string): string | undefined {
  const named = file || process.env.NAIM_CONFIG;
  return named ? absolutePath(named, ".") : usualPlaces().find((place) => existsSync(place));
}

function requireConfig(file: string | undefined): string {
  const found = findConfig(file);
  if (found) return found;
  const places = usualPlaces().join(" or ");
  throw new UserError(`There is no configuration at ${places}. Write one, or name it with --config or NAIM_CONFIG.`);
}

function usualPlaces(): string[] {
  return [".", envPaths("naim", { suffix: "" }).config].map((folder) => resolve(folder, "naim.yaml"));
}

function absolutePath(path: string, folder: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : resolve(folder, path);
}

function resolveSettings(settings: Settings, file: string): Config {
  const absolute = (path: string): string => absolutePath(path, dirname(file));
  const devices = new Map<string, Device>();
  for (const [name, own] of Object.entries(settings.devices)) {
    devices.set(name, resolveDevice(name, own ?? {}, settings.defaults, absolute));
  }
  const { access, approval, http, temporal, saga, engine } = settings;
  return {
    file,
    state: absolute(settings.state),
    devices,
    groups: groupMembers(devices.values()),
    annotations: settings.annotations.map(absolute),
    access,
    approval:
      approval.policy && approval.policy !== "none" ? { ...approval, policy: absolute(approval.policy) } : approval,
    http: http?.tls
      ? { ...http, tls: { cert_file: absolute(http.tls.cert_file), key_file: absolute(http.tls.key_file) } }
      : http,
    temporal: temporal.program ? { ...temporal, program: absolute(temporal.program) } : temporal,
    saga,
    engine,
  };
}
