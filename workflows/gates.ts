// Waits for a window, a pause or a person. The store says when they end; a signal only prompts a look.
import { condition, defineSignal, setHandler } from "@temporalio/workflow";
import { type Gate, WAKE_SIGNAL } from "../lib/ir/messages.js";
import { step } from "./activities.js";
import type { Board } from "./board.js";

export class Gates {
  private woken = false;

  constructor(
    private readonly key: string,
    private readonly board: Board,
  ) {
    setHandler(defineSignal(WAKE_SIGNAL), () => this.wake());
  }

  wake(): void {
    this.woken = true;
  }

  /** False if the transaction was stopped while it waited. */
  async pass(gate: Gate): Promise<boolean> {
    this.board.waitAt(gate);
    for (;;) {
      this.woken = false;
      const seen = await step("lookAtGate", `Wait: ${gate.kind}`, this.key, gate);
      if (seen.state !== "shut") return seen.state === "open";
      if (seen.lookAt === undefined) await condition(() => this.woken);
      else await condition(() => this.woken, Math.max(1, seen.lookAt - Date.now()));
    }
  }

  /** False if the transaction was stopped while it queued. */
  async lease(undoing: boolean): Promise<boolean> {
    this.board.announce("Waiting for its devices");
    for (;;) {
      const state = await step("lease", "Queue for the devices", this.key, undoing);
      if (state !== "queued") return state === "held";
    }
  }
}
