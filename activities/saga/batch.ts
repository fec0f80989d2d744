// Runs one step of the saga on a batch of units: devices side by side, and one device's units in order.
import type { Entry } from "../../lib/ir/journal.js";
import type { Outcome } from "../../lib/ir/messages.js";
import type { AnyWork } from "../../lib/ir/plan/unit.js";
import { isMissedRead } from "../../lib/ir/report/build.js";
import type { Selection } from "../../lib/store/units.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf, Halted } from "../device/failure.js";
import { paced } from "../device/pace.js";
import { currentFence } from "../heartbeat.js";
import { type Attempt, Run } from "./run.js";

/** A request that is merely slow may finish, so that the undo has its session and its lock. */
const GRACE_MS = 2000;

export type Step<W extends AnyWork> = (run: Run<W>) => Promise<Outcome | void>;

export type Terms = Pick<Attempt, "transaction" | "allowance" | "signal">;

/** `entries` must be this attempt's already. */
export function runsOf(dependencies: Dependencies, key: string, entries: readonly Entry[], terms: Terms): Run[] {
  const config = dependencies.config();
  const fence = currentFence();
  const first = entries[0]?.unit.id ?? 0;
  const attempt: Attempt = {
    ...terms,
    dependencies,
    config,
    open: dependencies.store.models.opener(config),
    key,
    fence,
    isOvertaken: () => dependencies.store.units.isOvertaken(key, first, fence),
  };
  return entries.map((entry) => new Run(attempt, entry));
}

export async function claimRuns(
  dependencies: Dependencies,
  key: string,
  selection: Selection,
  terms?: Terms,
): Promise<Run[]> {
  const { units, transactions } = dependencies.store;
  const entries = await units.claim(key, selection, currentFence());
  return runsOf(
    dependencies,
    key,
    entries,
    terms ?? { transaction: await transactions.find("key", key), allowance: 0 },
  );
}

/** Waits for every device before it throws, so that nothing goes on behind a retry's back. */
export async function byDevice<R extends Run, T>(runs: readonly R[], work: (runs: R[]) => Promise<T>): Promise<T[]> {
  const devices = Map.groupBy(runs, ({ unit }) => unit.device);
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
