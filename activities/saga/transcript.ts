// A unit's messages on their way to the audit trail, and the secrets that must not go there or into a report.
import type { Exchange, Session } from "../../lib/devices/session.js";
import { ownerOf } from "../../lib/ir/access/rights.js";
import type { Journal } from "../../lib/ir/journal.js";
import { scrub, secretsIn, secretsOf } from "../../lib/ir/scrub.js";
import type { Change } from "../../lib/model/data/diff.js";
import type { Run } from "./run.js";

/** Messages of these states go with the next entry, which is never long in coming. */
const PASSING: readonly Journal["state"][] = ["planned", "editing", "confirming"];

export class Transcript {
  private readonly exchanges: Exchange[] = [];
  private readonly unplanned: Change[] = [];

  constructor(private readonly run: Pick<Run, "attempt" | "unit" | "model">) {}

  collect(session: Session | undefined): void {
    for (const exchange of session?.takeTranscript() ?? []) this.exchanges.push(exchange);
  }

  /** For a write that is worked out from what the device has, and so can hold secrets that the unit lacks. */
  conceal(changes: readonly Change[]): void {
    for (const change of changes) this.unplanned.push(change);
  }

  private secrets({ changes = [] }: Journal): string[] {
    const { unit } = this.run;
    if (unit.role === "call" && unit.unreadable) return [];
    return [...secretsOf(this.run.model, unit), ...secretsIn(this.run.model, [...changes, ...this.unplanned])];
  }

  /** A device's own words may repeat a value that it was sent. */
  scrubbed(journal: Journal): Journal {
    const { error, warnings = [], left, result } = journal;
    const secrets = error || result || warnings.length > 0 || left?.length ? this.secrets(journal) : [];
    if (secrets.length === 0) return journal;
    return {
      ...journal,
      error: error && { ...error, message: scrub(error.message, secrets) },
      result: scrub(result, secrets),
      warnings: scrub(warnings, secrets),
      left: left?.map((each) => ({ ...each, reason: scrub(each.reason, secrets) })),
    };
  }

  /** Goes to disk together with the journal, so a trail that cannot be written stops the write that would follow. */
  async flush(journal: Journal): Promise<void> {
    if (this.exchanges.length === 0 || (PASSING.includes(journal.state) && !journal.error)) return;
    const { dependencies, transaction } = this.run.attempt;
    const details = scrub(this.exchanges.splice(0), this.secrets(journal));
    const who = { transaction_id: transaction?.id, principal: transaction && ownerOf(transaction.state.caller) };
    await dependencies.store.audit.append({ kind: "messages", ...who, device: this.run.unit.device, details });
  }
}
