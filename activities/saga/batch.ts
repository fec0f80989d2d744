// Runs one step of the saga on a batch of units: devices side by side, and one device's units in order.
import type { Outcome, Task } from "../../lib/ir/messages.js";
import type { AnyWork } from "../../lib/ir/plan/unit.js";
import { isMissedRead } from "../../lib/ir/report/build.js";
import type { Selection } from "../../lib/store/units.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf, Halted } from "../device/failure.js";
import { paced } from "../device/pace.js";
import { currentFence } from "../heartbeat.js";
import { type Attempt, Run } from "./run.js";
import { findUnfinished, untilStopped } from "./stop.js";

/** A request that is merely slow may finish, so that the undo has its session and its lock. */
const GRACE_MS = 2000;
/** How often a slow step looks whether another device, in any batch, has failed the stage. */
const LOOK_MS = 2000;

export type Step<W extends AnyWork> = (run: Run<W>) => Promise<Outcome | void>;

export async function claimRuns(
  dependencies: Dependencies,
  key: string,
  selection: Selection,
  options: { allowance?: number; signal?: AbortSignal } = {},
): Promise<Run[]> {
  const config = dependencies.config();
  const fence = currentFence();
  const confirmTimeout = config.saga.confirm_timeout + (options.allowance ?? 0);
  const entries = await dependencies.store.units.claim(key, selection, fence);
  const attempt: Attempt = {
    dependencies,
    config,
    open: dependencies.store.models.opener(config),
    key,
    transaction: await dependencies.store.transactions.find("key", key),
    fence,
    confirmTimeout,
    signal: options.signal,
    isOvertaken: () => dependencies.store.units.isOvertaken(key, entries[0]?.unit.id ?? 0, fence),
  };
  return entries.map((entry) => new Run(attempt, entry));
}

/** Waits for every device before it throws, so that nothing goes on behind a retry's back. */
export async function byDevice<R extends Run, T>(runs: readonly R[], work: (runs: R[]) => Promise<T>): Promise<T[]> {
  const devices = new Map<string, R[]>();
  for (const run of runs) if (!devices.get(run.unit.device)?.push(run)) devices.set(run.unit.device, [run]);
  const results = await Promise.allSettled(
    Array.from(devices.values(), (own) => paced(() => work(own)).finally(() => own.forEach((run) => run.close()))),
  );
  return results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** A failure goes into the unit's journal, where the report finds it. */
export async function attemptStep<W extends AnyWork>(run: Run<W>, step: Step<W>): Promise<Outcome> {
  const { signal } = run.attempt;
  let timer: NodeJS.Timeout | undefined;
  // Hanging up on an rpc would only make its outcome unknown.
  const interrupt = (): unknown =>
    (timer = setTimeout(() => run.journal.state === "sending" || void run.hangUp(), GRACE_MS));
  signal?.addEventListener("abort", interrupt);
  try {
    if (!run.journal.error && run.journal.state !== "undone") return (await step(run)) ?? "done";
  } catch (error) {
    await run.record(error instanceof Halted ? {} : { error: failureOf(error, run.unit.pointer) });
  } finally {
    signal?.removeEventListener("abort", interrupt);
    clearTimeout(timer);
  }
  return isMissedRead(run as Run) ? "done" : "failed";
}

export function worstOf(outcomes: readonly Outcome[]): Outcome {
  return outcomes.includes("failed") ? "failed" : outcomes.includes("lapsed") ? "lapsed" : "done";
}

/** Claims the units, and runs `work` on them for as long as the transaction may go forward. */
export async function goForward(
  dependencies: Dependencies,
  task: Task,
  selection: Selection,
  work: (runs: Run[]) => Promise<Outcome[]>,
): Promise<Outcome> {
  const transaction = await findUnfinished(dependencies, task.key);
  // Only a forged workflow would ask for a stage that still waits for a person.
  if (!transaction || task.stage >= (transaction.state.promotion ?? Infinity)) return "failed";
  const defaultDeadline = task.since + (dependencies.config().saga.timeout + task.allowance) * 1000;
  return untilStopped(dependencies, transaction, defaultDeadline, async (signal, abort) => {
    const runs = await claimRuns(dependencies, task.key, selection, { allowance: task.allowance, signal });
    const look = async (): Promise<void> => {
      if (await dependencies.store.units.hasFailure(task.key, task.stage)) abort(new Halted());
    };
    // Only among writes: a read that fails does not fail the others.
    const timer = runs[0]?.unit.role === "write" ? setInterval(() => void look().catch(() => {}), LOOK_MS) : undefined;
    try {
      return worstOf(await work(runs.filter(({ unit }) => unit.role !== "compensation")));
    } finally {
      clearInterval(timer);
    }
  });
}

/** One forward step on one batch. A device's first failure ends its share. */
export function forwardStep<W extends AnyWork>(
  dependencies: Dependencies,
  task: Task,
  step: Step<W>,
): Promise<Outcome> {
  return goForward(dependencies, task, { stage: task.stage, batch: task.batch }, (runs) =>
    byDevice(runs as Run<W>[], async (own) => {
      for (const run of own) {
        const outcome = await attemptStep(run, step);
        if (outcome !== "done") return outcome;
      }
      return "done";
    }),
  );
}
