// The saga: one workflow per transaction, which ends with every device changed or every device as it was.
//
//   1 Plan      validate, take the leases, store the before-image
//   2 Approve   if policy says so; also wait for the window, and between the stages of a rollout
//   3 Apply     lock, check, edit, commit confirmed, read back        ┐
//   4 Verify    `after` checks and a fresh login                      │ per stage; each step ends on
//   5 Confirm   confirm, read back, unlock                            ┘ all devices before the next begins
//   6 Undo      last stage first
//
// A small and quick change goes through 3 to 5 inside the activity of 1: see activities/saga/run-through.ts.
import { CancellationScope, continueAsNew, workflowInfo } from "@temporalio/workflow";
import {
  type Ending,
  type Gate,
  type Outcome,
  type Outline,
  type Progress,
  type StageOutline,
  stepsOf,
  type Task,
  type TransactionInput,
} from "../lib/ir/messages.js";
import type { Status } from "../lib/ir/report/report.js";
import { local, step } from "./activities.js";
import { Board } from "./board.js";
import { Gates } from "./gates.js";

/** The steps that run by batch, and what the UI says of a batch during and after each. */
const STEPS = {
  call: ["calling", "called"],
  apply: ["applying", "applied"],
  verify: ["verifying", "verified"],
  confirm: ["confirming", "confirmed"],
  save: ["saving", "saved"],
  undo: ["undoing", "undone"],
  compensate: ["compensating", "compensated"],
} as const;

type Step = keyof typeof STEPS;

/** Temporal refuses a summary above 400 bytes. */
const MOST_SUMMARY = 120;

class Saga {
  readonly board = new Board();
  readonly gates: Gates;
  /** The start of a stage that the plan activity has begun: its time limit counts from there. */
  private begun: number | undefined;

  constructor(private readonly key: string) {
    this.gates = new Gates(key, this.board);
  }

  /** Steps 1 and 2. With no progress, there is nothing left to run. */
  async plan(): Promise<{ progress?: Progress; ending?: Ending }> {
    let since = Date.now();
    for (;;) {
      const planning = await this.board.whilePlanning(step("plan", "Plan, and run if small", this.key, since));
      if (planning.next === "run" || planning.next === "finish") return planning;
      if (planning.next === "wait") {
        this.board.caption = planning.caption;
        if (!(await this.gates.pass(planning.gate))) return {};
        since = Date.now();
      }
    }
  }

  private async runBatch(name: Step, task: Task): Promise<Outcome> {
    const { stage, batch } = task;
    const [during, after] = STEPS[name];
    const devices = this.board.caption?.devices?.[`${stage}/${batch}`]?.replaceAll("`", "") ?? `batch ${batch + 1}`;
    this.board.mark(stage, batch, during);
    const summary = `Stage ${stage + 1}: ${devices}`.slice(0, MOST_SUMMARY);
    const outcome = await step(name, summary, task);
    this.board.mark(stage, batch, outcome === "done" ? after : `${outcome} while ${during}`);
    return outcome;
  }

  /** Returns a function that runs a step on every batch of a stage, and waits for them all. */
  private batches(
    stage: number,
    { batches, allowance }: Pick<StageOutline, "batches" | "allowance">,
  ): (name: Step) => Promise<Outcome> {
    const since = this.begun ?? Date.now();
    this.begun = undefined;
    return async (name) => {
      const outcomes = await Promise.all(
        Array.from({ length: batches }, (_, batch) =>
          this.runBatch(name, { key: this.key, stage, batch, since, allowance }),
        ),
      );
      return (
        outcomes.find((outcome) => outcome === "failed") ?? outcomes.find((outcome) => outcome === "lapsed") ?? "done"
      );
    };
  }

  /** Steps 3 to 5. A device that has rolled back by itself, after a reboot or an outage, goes through them again. */
  private async runStage(index: number, stage: StageOutline, total: number): Promise<boolean> {
    this.board.announce(`Stage ${index + 1} of ${total}`);
    const onAll = this.batches(index, stage);
    let outcome: Outcome = "done";
    do {
      for (const name of stepsOf(stage)) if ((outcome = await onAll(name)) !== "done") break;
    } while (outcome === "lapsed");
    return outcome === "done";
  }

  /** Step 6 for one stage. Returns whether nothing is left of it. */
  private async undoStage(index: number, stage: StageOutline): Promise<boolean> {
    this.board.announce(`Undoing stage ${index + 1}`);
    const undone = stage.kind === "write" ? await this.batches(index, stage)("undo") : "done";
    const compensated = stage.compensation ? await this.batches(index, { ...stage, batches: 1 })("compensate") : "done";
    return undone === "done" && compensated === "done";
  }

  private async wait(gate: Omit<Gate, "since">): Promise<boolean> {
    return (await this.gates.pass({ ...gate, since: Date.now() })) && this.gates.lease(false);
  }

  private async forward(index: number, stage: StageOutline, { hold, stages }: Outline): Promise<boolean> {
    const { pause } = stage;
    const gate =
      pause === "approval"
        ? { kind: "promotion" as const }
        : { kind: "pause" as const, until: Date.now() + (pause ?? 0) * 1000 };
    if (pause && !(await this.wait({ ...gate, stage: index }))) return false;
    while (!(await this.runStage(index, stage, stages.length))) {
      const mayHold = hold && stage.kind === "write" && (await this.undoStage(index, stage));
      if (!mayHold || !(await this.wait({ kind: "hold", stage: index }))) return false;
    }
    return true;
  }

  /** One history cannot hold thousands of stages. */
  private async checkpoint(progress: Progress): Promise<void> {
    const input = { key: this.key, progress: { ...progress, caption: this.board.caption } };
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof transaction>(input);
  }

  async run({ outline, stage: first, undoing, caption, since }: Progress): Promise<void> {
    this.begun = since;
    this.board.caption = caption ?? this.board.caption;
    let index = first;
    if (!undoing) {
      for (let stage; (stage = outline.stages[index]) && (await this.forward(index, stage, outline));) {
        await this.checkpoint({ outline, stage: ++index, undoing });
      }
      const isThrough = index === outline.stages.length;
      if (isThrough && (await this.batches(index, { batches: outline.saves, allowance: 0 })("save")) === "done") return;
    }
    await this.gates.lease(true);
    for (index = Math.min(index, outline.stages.length - 1); index >= 0; index--) {
      await this.checkpoint({ outline, stage: index, undoing: true });
      await this.undoStage(index, outline.stages[index] as StageOutline);
    }
  }
}

export async function transaction({ key, progress }: TransactionInput): Promise<Status> {
  const saga = new Saga(key);
  // Cancelling the workflow must not cut a step short. It asks the transaction to stop, as `naim cancel` does.
  void CancellationScope.current().cancelRequested.catch(() =>
    CancellationScope.nonCancellable(() => local.cancel(key).then(() => saga.gates.wake())),
  );
  return CancellationScope.nonCancellable(async () => {
    // Anyone who reaches Temporal can start a workflow, but only this one can continue itself.
    const { continuedFromExecutionRunId, attempt, cronSchedule } = workflowInfo();
    const isContinued = continuedFromExecutionRunId !== undefined && attempt === 1 && !cronSchedule;
    const start = isContinued && progress ? { progress } : await saga.plan();
    if (start.progress) await saga.run(start.progress);
    return saga.board.end(
      start.ending ?? (await local.finish.executeWithOptions({ summary: "Store the report" }, [key])),
    );
  });
}
