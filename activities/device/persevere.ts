import { setTimeout as sleep } from "node:timers/promises";
import { isDeviceError } from "./failure.js";

const FIRST_DELAY_MS = 20;
/** Over a second, since some devices run their timers only when no session has spoken for that long. */
const LONGEST_DELAY_MS = 1500;

/** Seconds for which each kind of passing fault is retried, from its first occurrence. */
export interface Patience {
  readonly busy: number;
  readonly away: () => number;
}

/** Sleeps, or throws the signal's reason. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Runs `step` again after a lost connection or a held lock. A refusal or a failed login ends it at once. */
export async function persevere<T>(patience: Patience, step: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const since: { busy?: number; away?: number } = {};
  for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
    try {
      return await step();
    } catch (error) {
      if (!isDeviceError(error, "busy", "lost", "unreachable")) throw error;
      const fault = error.kind === "busy" ? "busy" : "away";
      const budget = fault === "busy" ? patience.busy : patience.away();
      const remaining = (since[fault] ??= Date.now()) + budget * 1000 - Date.now();
      signal?.throwIfAborted();
      if (remaining <= 0) throw error;
      await pause(Math.min(delay, remaining), signal);
    }
  }
}
