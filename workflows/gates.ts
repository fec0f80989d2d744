// Waits for a window, a pause or a person. The store says when they end; a signal only prompts a look.
import { condition, defineSignal, setHandler } from "@temporalio/workflow";
import { type Gate, WAKE_SIGNAL } from "../lib/ir/messages.js";
import { steps } from "./activities.js";

export class Gates {
  private woken = false;

  constructor(private readonly key: string) {
    setHandler(defineSignal(WAKE_SIGNAL), () => this.wake());
  }

  wake(): void {
    this.woken = true;
  }

  /** False if the transaction was stopped while it waited. */
  async pass(gate: Gate): Promise<boolean> {
    for (;;) {
      this.woken = false;
      const seen = await steps.lookAtGate(this.key, gate);
      if (seen.state !== "shut") return seen.state === "open";
      if (seen.lookAt === undefined) await condition(() => this.woken);
      else await condition(() => this.woken, Math.max(1, seen.lookAt - Date.now()));
    }
  }

  /** False if the transaction was stopped while it queued. */
  async lease(undoing: boolean): Promise<boolean> {
    for (;;) {
      const state = await steps.lease(this.key, undoing);
      if (state !== "queued") return state === "held";
    }
  }
}
