// What Temporal's UI shows of a transaction. Details are kept in the worker's memory and fetched by the UI's own
// query, so changing them costs no event and no round trip.
import {
  ApplicationFailure,
  defineSignal,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
} from "@temporalio/workflow";
import { type Caption, type Ending, type Gate, UNDER_WAY_SIGNAL } from "../lib/ir/messages.js";
import type { Status } from "../lib/ir/report/report.js";
import { SEARCH_ATTRIBUTES } from "../lib/ir/search-attributes.js";

const MOST_ROWS = 50;

/** These end the workflow as failed, so that they stand out in the list. */
const TROUBLE: readonly Status[] = ["failed", "partial_failure", "cancelled", "needs_attention"];

const WAITS: Record<Gate["kind"], string> = {
  approval: "Waiting for approval",
  window: "Waiting for the maintenance window",
  pause: "Pausing between stages",
  promotion: "Waiting for an operator to promote the rollout",
  hold: "Holding after a failed stage",
};

export class Board {
  caption: Caption | undefined;
  private heading = "";
  /** By batch, the most recent last. */
  private readonly rows = new Map<string, string>();
  private isPlanning = false;

  constructor() {
    // Anyone who reaches Temporal can send this, and nothing that it carries may make the workflow throw.
    setHandler(defineSignal<[unknown, unknown]>(UNDER_WAY_SIGNAL), (devices, text) => {
      if (!this.isPlanning || typeof devices !== "string" || typeof text !== "string") return;
      this.caption = { text, devices: { "0/0": devices } };
      this.heading = "Stage 1 of 1";
      this.mark(0, 0, "under way");
    });
  }

  whilePlanning<T>(planning: Promise<T>): Promise<T> {
    this.announce("Planning, once it has its devices");
    this.isPlanning = true;
    return planning.finally(() => (this.isPlanning = false));
  }

  announce(heading: string): void {
    this.heading = heading;
    this.show();
  }

  waitAt({ kind }: Gate): void {
    this.announce(WAITS[kind]);
  }

  mark(stage: number, batch: number, state: string): void {
    const place = `${stage}/${batch}`;
    const devices = this.caption?.devices?.[place] ?? `batch ${batch + 1}`;
    this.rows.set(place, `- Stage ${stage + 1}, ${devices}: **${state}**`);
    if (this.rows.size > MOST_ROWS) this.rows.delete(this.rows.keys().next().value as string);
    this.show();
  }

  private show(): void {
    setCurrentDetails([`### ${this.heading}`, [...this.rows.values()].join("\n"), this.caption?.text].join("\n\n"));
  }

  /** The only upsert comes after the report is stored, so an attribute that the cluster lacks cannot stop a change. */
  end({ status, summary, caption, search }: Ending): Status {
    this.rows.clear();
    this.caption = caption;
    this.announce(`Finished: \`${status}\``);
    if (search)
      upsertSearchAttributes([
        { key: SEARCH_ATTRIBUTES.outcome, value: status },
        { key: SEARCH_ATTRIBUTES.principal, value: search.principal },
        ...(search.devices.length > 0 ? [{ key: SEARCH_ATTRIBUTES.device, value: [...search.devices] }] : []),
      ]);
    if (!TROUBLE.includes(status)) return status;
    const failure = ApplicationFailure.nonRetryable(summary, status);
    throw Object.assign(failure, { stack: "" });
  }
}
