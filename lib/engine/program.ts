// Finds the temporal program, or installs it once into the user's cache.
import { execFile } from "node:child_process";
import { accessSync, constants, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import envPaths from "env-paths";
import { UserError } from "../config/user-error.js";
import { downloadTemporal } from "./download.js";
import { lastWords } from "./log.js";

/** The version that naim is tested with. It has Temporal server 1.31. */
const VERSION = "1.7.0";
const DOWNLOAD_INDEX = `https://temporal.download/cli/v${VERSION}`;
const CONDA_PROGRAMS = ["micromamba", "mamba", "conda"];
const INSTALL_MS = 20 * 60_000;

const NEXT_STEP =
  "Check the network and try again, or install it yourself (https://docs.temporal.io/cli) " +
  "and put it on PATH or name it with temporal.program in the configuration.";

type Progress = (line: string) => void;

/** The program's path: the one in the setting, else the one on PATH, else the cached one. */
export async function ensureTemporalProgram(
  setting: string | undefined,
  onProgress: Progress,
  downloadIndex = DOWNLOAD_INDEX,
): Promise<string> {
  if (setting && !isProgram(setting)) {
    throw new UserError(
      `temporal.program names ${setting}, which is missing or cannot be run. ` +
        "Correct the setting, or remove it to have naim install Temporal.",
    );
  }
  const cache = envPaths("naim", { suffix: "" }).cache;
  const program = setting ?? onPath("temporal") ?? join(cache, `temporal-${VERSION}`);
  try {
    if (!isProgram(program)) await installOnce(program, downloadIndex, onProgress);
  } catch (error) {
    throw new UserError(`The temporal program is missing, and installing it failed:${causeOf(error)}\n${NEXT_STEP}`);
  }
  return program;
}

async function installOnce(program: string, downloadIndex: string, onProgress: Progress): Promise<void> {
  const scratch = `${program}.partial`;
  mkdirSync(dirname(program), { recursive: true });
  const unlock = await waitForLock(`${program}.lock`, onProgress);
  const started = performance.now();
  const seconds = (): number => Math.round((performance.now() - started) / 1000);
  const reminder = setInterval(() => onProgress(`Still installing Temporal (${seconds()} s)`), 10_000);
  try {
    if (isProgram(program)) return;
    rmSync(scratch, { recursive: true, force: true });
    const fetched = await fetchProgram(scratch, downloadIndex, onProgress);
    await promisify(execFile)(fetched, ["--version"], { timeout: 60_000 });
    // The program is one self-contained file, and gets its name only once it is known to run.
    renameSync(fetched, program);
    onProgress(`Installed Temporal as ${program}`);
  } finally {
    clearInterval(reminder);
    rmSync(scratch, { recursive: true, force: true });
    unlock();
  }
}

async function waitForLock(file: string, onProgress: Progress): Promise<() => void> {
  const { tryLock } = await import("./lock.js");
  let unlock = tryLock(file);
  if (!unlock) onProgress("Waiting for another naim process that is installing Temporal");
  for (; !unlock; unlock = tryLock(file)) await sleep(200);
  return unlock;
}

async function fetchProgram(folder: string, downloadIndex: string, onProgress: Progress): Promise<string> {
  const conda = CONDA_PROGRAMS.map(onPath).find(Boolean);
  if (!conda) return downloadTemporal(downloadIndex, folder, AbortSignal.timeout(INSTALL_MS), onProgress);
  onProgress(`Installing Temporal ${VERSION} from conda-forge with ${conda}; this is needed only once`);
  const flags = ["--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
  await promisify(execFile)(conda, ["create", ...flags, `temporalio-cli=${VERSION}`], { timeout: INSTALL_MS });
  return join(folder, "bin", "temporal");
}

function causeOf(error: unknown): string {
  const { message, cause } = error as Error;
  return lastWords(cause instanceof Error ? `${message}: ${cause.message}` : message);
}

/** A relative entry of PATH would run a program from whichever folder the user happens to be in. */
function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
