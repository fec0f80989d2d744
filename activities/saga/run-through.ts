// Each activity costs several times what a step on a quick device does. So a plan of one stage and one batch goes on
// to its steps in the activity that made it. They are the workflow's own steps, on the same journal: if one is slow,
// fails or is cut short, the workflow goes on from there.
import { type Entry, UNTOUCHED } from "../../lib/ir/journal.js";
import { type ForwardStep, type Outcome, type Planning, stepsOf, type Task } from "../../lib/ir/messages.js";
import type { Dependencies } from "../dependencies.js";
import { currentFence, measured } from "../heartbeat.js";
import { runsOf } from "./batch.js";
import { finish } from "./finish.js";
import { goForward } from "./forward.js";
import type { Planned } from "./plan.js";

/**
 * No step begins later than this after the activity was scheduled. Temporal gives up on an attempt only after twice as
 * long, so a plan that runs through is stored before another attempt can look for it. And by then nobody notices what
 * activities cost.
 */
const QUICK_MS = 2000;

export async function runThrough(
  dependencies: Dependencies,
  key: string,
  { progress, plan, units }: Planned,
): Promise<Planning> {
  const { stages, saves, hold } = plan.outline;
  const [stage] = stages;
  if (stage?.batches !== 1 || stages.length > 1 || stage.pause || hold) return { next: "run", progress };
  const task: Task = { key, stage: 0, batch: 0, since: Date.now(), allowance: stage.allowance };
  // The plan was stored under this attempt's fence, so nobody else has written to the journal unless it is overtaken.
  let entries: readonly Entry[] = units.map((unit) => ({ unit, journal: UNTOUCHED }));
  const run = (name: ForwardStep): Promise<Outcome> =>
    goForward(dependencies, name, task, (terms) => (entries = runsOf(dependencies, key, entries, terms)));
  const timeLeft = (): number => currentFence() + QUICK_MS - Date.now();
  const { caption } = progress;
  const timer = caption && setTimeout(() => dependencies.showUnderWay(key, caption), Math.max(0, timeLeft()));
  try {
    for (const name of [...stepsOf(stage), ...(saves > 0 ? ["save" as const] : [])]) {
      const outcome = timeLeft() > 0 ? await measured(name, () => run(name)) : undefined;
      if (outcome !== "done")
        return { next: "run", progress: { ...progress, since: task.since, undoing: outcome === "failed" } };
    }
  } finally {
    clearTimeout(timer);
  }
  return { next: "finish", ending: await finish(dependencies, key, { plan, entries }) };
}
