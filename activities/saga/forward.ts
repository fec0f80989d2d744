// The steps that take a batch forward, and the frame that they share.
import type { ForwardStep, Outcome, Task } from "../../lib/ir/messages.js";
import type { AnyWork } from "../../lib/ir/plan/unit.js";
import type { Dependencies } from "../dependencies.js";
import { Halted } from "../device/failure.js";
import { apply } from "./apply.js";
import { attemptStep, byDevice, type Step, type Terms, worstOf } from "./batch.js";
import { call } from "./call.js";
import { isCommit } from "./commit-state.js";
import { confirm } from "./confirm.js";
import type { Run } from "./run.js";
import { save } from "./save.js";
import { findUnfinished, untilStopped } from "./stop.js";
import { verify } from "./verify.js";

/** How often a slow step looks whether another device, in any batch, has failed the stage. */
const LOOK_MS = 2000;

type BatchStep = (runs: readonly Run[]) => Promise<Outcome[]>;

/** A device's first failure ends its share. */
function inOrder<W extends AnyWork>(step: Step<W>): BatchStep {
  return (runs) =>
    byDevice(runs as Run<W>[], async (own) => {
      for (const run of own) {
        const outcome = await attemptStep(run, step);
        if (outcome !== "done") return outcome;
      }
      return "done";
    });
}

const STEPS: Record<ForwardStep, BatchStep> = {
  call: inOrder(call),
  apply: inOrder(apply),
  verify: inOrder(verify),
  confirm: inOrder(confirm),
  save: (runs) =>
    byDevice(
      runs.filter(isCommit).filter(({ unit }) => unit.needsSave),
      save,
    ),
};

/** Runs a step on the units that `take` gives, for as long as the transaction may go forward. */
export async function goForward(
  dependencies: Dependencies,
  name: ForwardStep,
  { key, stage, since, allowance }: Task,
  take: (terms: Terms) => Promise<Run[]> | Run[],
): Promise<Outcome> {
  const transaction = await findUnfinished(dependencies, key);
  // Only a forged workflow would ask for a stage that still waits for a person.
  if (!transaction || stage >= (transaction.state.promotion ?? Infinity)) return "failed";
  const defaultDeadline = since + (dependencies.config().saga.timeout + allowance) * 1000;
  return untilStopped(dependencies, transaction, defaultDeadline, async (signal, abort) => {
    const runs = await take({ transaction, allowance, signal });
    const look = async (): Promise<void> => {
      if (await dependencies.store.units.hasFailure(key, stage)) abort(new Halted());
    };
    // Only among writes: a read that fails does not fail the others.
    const timer = runs[0]?.unit.role === "write" ? setInterval(() => void look().catch(() => {}), LOOK_MS) : undefined;
    try {
      return worstOf(await STEPS[name](runs.filter(({ unit }) => unit.role !== "compensation")));
    } finally {
      clearInterval(timer);
    }
  });
}
