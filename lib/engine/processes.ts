// Recognises and ends processes. A pid alone will not do: the system reuses them.
import { type ChildProcess, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export interface ProcessId {
  readonly pid: number;
  /** When it started, in the system's own terms. */
  readonly started: string;
}

interface ProcessState {
  readonly started: string;
  /** The main thread's state, as the first letter of ps's STAT column. */
  readonly state: string;
  /** It is past saving, but may still hold its ports and files. */
  readonly dying: boolean;
}

const POLL_MS = 10;
const PF_EXITING = 0x4;
const SIGKILL_BIT = 1 << 8;

const inspect = process.platform === "linux" ? inspectWithProc : inspectWithPs;

export function identify(pid: number | undefined): ProcessId | undefined {
  const found = pid === undefined ? undefined : inspect(pid);
  return pid !== undefined && found ? { pid, started: found.started } : undefined;
}

export function isAlive(id: ProcessId | undefined): id is ProcessId {
  return stateOf(id)?.dying === false;
}

export function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Whether its main thread is computing, or waiting for a processor or a disk. */
export function isWorking(id: ProcessId): boolean {
  return /[RDU]/.test(stateOf(id)?.state ?? "");
}

/** Asks the process to end, kills it after `graceMs`, and returns once it is gone. */
export async function terminate(id: ProcessId | undefined, graceMs: number): Promise<void> {
  signal(id, "SIGTERM");
  signal(id, "SIGCONT");
  for (let waited = 0; stateOf(id); waited += POLL_MS) {
    if (waited >= graceMs) signal(id, "SIGKILL");
    await sleep(POLL_MS);
  }
}

function signal(id: ProcessId | undefined, name: NodeJS.Signals): void {
  try {
    if (isAlive(id)) process.kill(id.pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

function stateOf(id: ProcessId | undefined): ProcessState | undefined {
  const found = id && inspect(id.pid);
  return found?.started === id?.started ? found : undefined;
}

let bootId: string | undefined;

/** The fields are those of proc_pid_stat(5), from the third on. */
function inspectWithProc(pid: number): ProcessState | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  } catch {
    return undefined;
  }
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const { 0: state = "", 6: flags, 17: threads, 19: startTicks, 28: pendingSignals } = fields;
  if (/[ZX]/.test(state) && Number(threads) <= 1) return undefined;
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
  const dying = (Number(flags) & PF_EXITING) !== 0 || (Number(pendingSignals) & SIGKILL_BIT) !== 0;
  return { started: `${bootId} ${startTicks}`, state, dying };
}

export function inspectWithPs(pid: number): ProcessState | undefined {
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  const [, state, started] = /^\s*([^Z\s])\S*\s+(.*\S)/.exec(stdout) ?? [];
  return state && started ? { started, state, dying: false } : undefined;
}
