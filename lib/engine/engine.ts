// The embedded engine as commands see it: one Temporal server and one worker per state folder, kept by a supervisor.
import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";
import { EngineFolder, type EngineRecord } from "./folder.js";
import { CRASH_LOG, isOutdated, spawnSupervisor } from "./launch.js";
import { lastWords } from "./log.js";
import { type Endpoints, endpoints } from "./ports.js";
import { hasEnded, isAlive, terminate } from "./processes.js";

const POLL_MS = 20;
/** Longer than the supervisor waits for its two children, so that their own causes are reported first. */
const START_MS = 150_000;
/** The worker says that it is idle up to a second late. */
const RIVAL_MS = 3000;
const STOP_MS = 8000;

export interface EngineStatus {
  readonly temporal: { readonly pid: number } & Endpoints;
  readonly worker: { readonly pid: number };
}

export interface Engine extends Endpoints {
  readonly doorbell?: number;
}

type Progress = (line: string) => void;

const starting = new Map<string, Promise<Engine>>();

/** Starts the engine unless it runs, and resolves once Temporal and the worker serve. Each call counts as use. */
export async function ensureEngine(config: Config, onProgress: Progress = () => {}): Promise<Engine> {
  refuseIfNotEmbedded(config);
  const key = `${config.state}\0${config.file}`;
  const pending = starting.get(key) ?? awaitEngine(config, onProgress).finally(() => starting.delete(key));
  starting.set(key, pending);
  return pending;
}

/** The engine's processes, if both serve. */
export async function engineStatus(config: Config): Promise<EngineStatus | undefined> {
  const record = liveRecord(new EngineFolder(config.state));
  return record && statusOf(record);
}

/** For an engine that has no status: what its supervisor is at, if there is one. */
export function engineTrouble(config: Config): string | undefined {
  const record = liveRecord(new EngineFolder(config.state));
  return record && (failureOf(record)?.message ?? `The engine is ${record.leaving ? "stopping" : "starting"}.`);
}

/** Ends the engine, or what a killed supervisor left of it, and returns once all of it is gone. */
export async function stopEngine(config: Config): Promise<void> {
  const folder = new EngineFolder(config.state);
  const record = folder.readRecord();
  if (record) await stop(folder, record);
}

async function awaitEngine(config: Config, onProgress: Progress): Promise<Engine> {
  const folder = new EngineFolder(config.state);
  const calledAt = Date.now();
  let ours: ChildProcess | undefined;
  for (let waited = 0; waited < START_MS; waited += POLL_MS, await sleep(POLL_MS)) {
    folder.markUse();
    const record = liveRecord(folder);
    if (!record) {
      if (!ours || hasEnded(ours)) ours = await start(config, folder, ours, onProgress);
      continue;
    }
    // Ours lost a race. If it is still loading, it must not take over after the winner has been stopped.
    if (ours?.pid !== record.supervisor?.pid) ours?.kill();
    const [status, failure] = [statusOf(record), failureOf(record)];
    if (record.leaving || !(status || failure)) continue;
    if (failure && failure.at >= calledAt) throw new UserError(failure.message);
    if (failure || mayReplace(record, config)) await stop(folder, record);
    else if (record.launch.config !== config.file) refuseRival(record, config, waited);
    else if (status) return { address: status.temporal.address, ui: status.temporal.ui, doorbell: record.doorbell };
  }
  throw new UserError(
    `The engine did not start within ${START_MS / 1000} s. See the logs in ${folder.path}, ` +
      `run "naim engine stop" and try again.`,
  );
}

async function start(
  config: Config,
  folder: EngineFolder,
  previous: ChildProcess | undefined,
  onProgress: Progress,
): Promise<ChildProcess> {
  if (previous?.exitCode) {
    const cause = lastWords(readFileSync(folder.file(CRASH_LOG), "utf8"));
    throw new UserError(`The engine cannot start in ${folder.path}:${cause}\nPut that right and try again.`);
  }
  const { ensureTemporalProgram } = await import("./program.js");
  const program = await ensureTemporalProgram(config.temporal.program, onProgress);
  if (!previous) onProgress("Starting the engine");
  return spawnSupervisor(config, folder, program);
}

async function stop(folder: EngineFolder, { supervisor, ...seen }: EngineRecord): Promise<void> {
  await terminate(supervisor, STOP_MS);
  // It may have started other children since, and another supervisor may have followed it.
  const last = folder.readRecord();
  const { temporal, worker } = last && last.supervisor?.pid === supervisor?.pid ? last : seen;
  await Promise.all([terminate(worker.process, 0), terminate(temporal.process, 0)]);
}

/** Work in hand is left to finish, unless the configuration that it needs is gone. */
function mayReplace(record: EngineRecord, config: Config): boolean {
  return isOutdated(record, config) && (!record.busy || !existsSync(record.launch.config));
}

/** The worker would look up our device names in the other file's inventory. */
function refuseRival(record: EngineRecord, config: Config, waited: number): void {
  if (waited < RIVAL_MS) return;
  throw new UserError(
    `The engine in ${config.state} is busy with changes for ${record.launch.config}. ` +
      `Wait for them to finish, or give ${config.file} a "state" folder of its own.`,
  );
}

function refuseIfNotEmbedded({ temporal, file }: Config): void {
  if (temporal.address) {
    throw new UserError(`There is no embedded engine, because ${file} sets temporal.address. Remove that to use one.`);
  }
  if (process.platform === "win32") {
    throw new UserError("The embedded engine needs Linux or macOS. Run naim in WSL, or set temporal.address.");
  }
}

function liveRecord(folder: EngineFolder): EngineRecord | undefined {
  const record = folder.readRecord();
  return isAlive(record?.supervisor) ? record : undefined;
}

function statusOf({ temporal, worker, ports, leaving }: EngineRecord): EngineStatus | undefined {
  if (leaving || !ports || !temporal.ready || !worker.ready) return undefined;
  if (!isAlive(temporal.process) || !isAlive(worker.process)) return undefined;
  return { temporal: { pid: temporal.process.pid, ...endpoints(ports) }, worker: { pid: worker.process.pid } };
}

function failureOf(record: EngineRecord): EngineRecord["worker"]["failure"] {
  return record.temporal.failure ?? record.worker.failure;
}
