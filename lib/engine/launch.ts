// Starts a supervisor, and tells whether a running one is still the one that we would start.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../config/config.js";
import type { Device } from "../config/device-settings.js";
import { stampOf } from "../config/sources.js";
import type { EngineFolder, EngineRecord } from "./folder.js";

/** What an engine reads only when it starts. */
export interface Launch {
  readonly config: string;
  readonly worker: string;
  readonly build: string;
  readonly program: string | null;
  readonly namespace: string;
  readonly task_queue: string;
  readonly idle_timeout: number;
  readonly retention_days: number;
}

/** Child processes run the built code, also when this module runs from source. */
const DIST = new URL(import.meta.url.endsWith(".ts") ? "../../dist/" : "../../", import.meta.url);
const SUPERVISOR = fileURLToPath(new URL("lib/engine/supervisor.js", DIST));
const WORKER = fileURLToPath(new URL("worker/main.js", DIST));

/** Where a supervisor's own output goes. It has none unless it crashes. */
export const CRASH_LOG = "supervisor-crash.log";

const variablesOf = new WeakMap<Config, string[]>();

function launchFor(config: Config): Launch {
  const { program = null, namespace, task_queue } = config.temporal;
  // Every build and every installation writes the worker's file anew.
  const build = stampOf(WORKER);
  return { config: config.file, worker: WORKER, build, program, namespace, task_queue, ...config.engine };
}

/** Whether the engine has older code or settings than ours, or lacks a password variable that we could give it. */
export function isOutdated(record: EngineRecord, config: Config): boolean {
  if (!isDeepStrictEqual(record.launch, launchFor(config))) return true;
  return passwordVariables(config).some((name) => name in process.env && !record.variables.includes(name));
}

function passwordVariables(config: Config): string[] {
  return variablesOf.getOrInsertComputed(config, () => [
    ...new Set([...config.devices.values()].flatMap(variablesNamedBy)),
  ]);
}

function variablesNamedBy(device: Device): string[] {
  return [device.password_env, device.passphrase_env, device.jump_password_env].filter((name) => name !== undefined);
}

/** If another supervisor has the folder, this one exits at once with status 0. */
export function spawnSupervisor(config: Config, folder: EngineFolder, program: string): ChildProcess {
  const crashLog = openSync(folder.file(CRASH_LOG), "w", 0o600);
  const child = spawn(process.execPath, [SUPERVISOR, config.state, program, JSON.stringify(launchFor(config))], {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "ignore", crashLog],
  });
  closeSync(crashLog);
  child.unref();
  return child;
}
