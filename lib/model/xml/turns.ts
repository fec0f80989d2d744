// Long work on a large reply, done in steps so that timers and I/O go on between them.
import { setImmediate as nextTurn } from "node:timers/promises";

const ITEMS_PER_TURN = 10_000;

export type Steps<Result> = Generator<undefined, Result, undefined>;

export class Pace {
  #items = 0;

  /** Counts one item of work. */
  isTimeToPause(): boolean {
    return ++this.#items % ITEMS_PER_TURN === 0;
  }
}

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

export async function inTurns<Result>(steps: Steps<Result>): Promise<Result> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await nextTurn();
  }
}
