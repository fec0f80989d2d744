// Knows whether the cluster has naim's search attributes, and adds them where it may.
import type { Workflows } from "../lib/client/workflows.js";
import { log } from "../lib/telemetry/log.js";

/** Each look is a query to the visibility store. */
const LOOK_MS = { present: 30_000, absent: 5000 };

export class SearchAttributes {
  present = false;
  private lookAt = 0;
  private hasAdded = false;

  constructor(private readonly workflows: Workflows) {}

  async look(): Promise<void> {
    if (Date.now() < this.lookAt) return;
    this.lookAt = Date.now() + LOOK_MS.absent;
    this.present = await this.workflows.isSearchable();
    if (this.present) this.lookAt = Date.now() + LOOK_MS.present;
    if (this.present || this.hasAdded) return;
    this.hasAdded = true;
    await this.workflows.addSearchAttributes().catch((error: unknown) => {
      log.warn({ error }, "The search attributes cannot be added. Changes run without them; see docs/deployment.md");
    });
  }
}
