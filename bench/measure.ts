// Timing, and the table that the figures go into.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median, in milliseconds. `before` is not timed. */
export async function medianOf(
  runs: number,
  work: (run: number) => unknown,
  options: { warmUp?: number; before?: () => unknown } = {},
): Promise<number> {
  const times = [];
  for (let run = -(options.warmUp ?? 0); run < runs; run++) {
    await options.before?.();
    const time = await timed(() => work(run));
    if (run >= 0) times.push(time);
  }
  return median(times);
}

export async function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  return (await promisify(execFile)(program, args, { env: { ...process.env, ...env }, maxBuffer: 1 << 30 })).stdout;
}

/** Resident memory in MiB, now or at its peak. Linux only. */
export function memoryOf(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Math.round(
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024,
  );
}

export const ms = (time: number): string => `${time < 10 ? time.toFixed(1) : Math.round(time).toLocaleString("en")} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

export function row(work: string, naim: string, beside = "", target?: { text: string; met: boolean }): void {
  console.log(
    `| ${work} | ${naim} | ${beside} | ${target ? `${target.text}: ${target.met ? "met" : "MISSED"}` : ""} |`,
  );
}

export const atLeast = (ratio: number, goal: number): { text: string; met: boolean } => ({
  text: `${times(ratio)}, goal ${goal}× or more`,
  met: ratio >= goal,
});
export const atMost = (ratio: number, goal: number): { text: string; met: boolean } => ({
  text: `${times(ratio)}, goal ${goal}× or less`,
  met: ratio <= goal,
});
export const under = (time: number, goal: number): { text: string; met: boolean } => ({
  text: `goal under ${ms(goal)}`,
  met: time < goal,
});
