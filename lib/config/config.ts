// Finds, reads and checks naim.yaml.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { checkSettings } from "./check.js";
import type { Device } from "./device-settings.js";
import { withIncluded } from "./included/include.js";
import { groupMembers, resolveDevice } from "./inventory.js";
import { parseData } from "./parse-data.js";
import { absolutePath } from "./paths.js";
import type { Settings } from "./schema.js";
import { Sources } from "./sources.js";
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
  readonly store: Readonly<Settings["store"]>;
  readonly temporal: Readonly<Settings["temporal"]>;
  readonly saga: Readonly<Settings["saga"]>;
  readonly engine: Readonly<Settings["engine"]>;
}

/** Reads `file`, else NAIM_CONFIG, else naim.yaml in the current folder, else in the user's config folder. */
export function loadConfig(file?: string, sources = new Sources()): Config {
  const path = requireConfig(file);
  return parseConfig(sources.text(path), path, sources);
}

/** The configuration that `path` would be if it held `text`. */
export function parseConfig(text: string, path: string, sources = new Sources()): Config {
  const data = parseData(text, path) ?? {};
  const problems = checkSettings(data);
  if (problems.length > 0) throw errorAt(text, path, problems);
  // One file has one name, by whichever link its folder was reached.
  return resolveSettings(data as Settings, join(realpathSync(dirname(path)), basename(path)), sources);
}

/** A function that returns the configuration as its files have it now, and throws while one is broken. */
export function watchConfig(file?: string): () => Config {
  let path: string | undefined;
  let loaded: { sources: Sources; config: Config } | undefined;
  return () => {
    path ??= requireConfig(file);
    if (!loaded?.sources.areUnchanged()) {
      const sources = new Sources();
      loaded = { sources, config: loadConfig(path, sources) };
    }
    return loaded.config;
  };
}

/** The file that `loadConfig` would read, if there is one. */
export function findConfig(file?: string): string | undefined {
  const named = file || process.env.NAIM_CONFIG;
  return named ? absolutePath(named, ".") : usualPlaces().find((place) => existsSync(place));
}

export function requireConfig(file: string | undefined): string {
  const found = findConfig(file);
  if (found) return found;
  const places = usualPlaces().join(" or ");
  throw new UserError(
    `There is no configuration at ${places}. Write one with "naim init", or name it with --config or NAIM_CONFIG.`,
  );
}

function usualPlaces(): string[] {
  return [".", envPaths("naim", { suffix: "" }).config].map((folder) => resolve(folder, "naim.yaml"));
}

function resolveSettings(settings: Settings, file: string, sources: Sources): Config {
  const absolute = (path: string): string => absolutePath(path, dirname(file));
  const devices = new Map<string, Device>();
  for (const [name, own] of withIncluded(settings, file, sources)) {
    devices.set(name, resolveDevice(name, own, settings.defaults, absolute));
  }
  const { access, approval, http, store, temporal, saga, engine } = settings;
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
    store: {
      ...store,
      ...(store.url_file && { url_file: absolute(store.url_file) }),
      ...(store.keys_file && { keys_file: absolute(store.keys_file) }),
    },
    temporal: temporal.program ? { ...temporal, program: absolute(temporal.program) } : temporal,
    saga,
    engine,
  };
}
