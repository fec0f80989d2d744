// What each unit's journal says about the steps that it carries out.
import { riskOf } from "../../model/annotations/risk.js";
import { nodeAt } from "../../model/data/path.js";
import type { Model } from "../../model/schema.js";
import { confineChange } from "../access/territory.js";
import { type Entry, type Journal, type Leftover, mayHaveActed } from "../journal.js";
import { type CallWork, invokes, type WriteWork } from "../plan/unit.js";
import { deltaOf, isNews, showPath } from "./delta.js";
import type { Delta, Left, Result, StepStatus } from "./report.js";

export type DeviceResult = Omit<Result, "devices">;

/** Being stopped is not the step's own failure. */
function failureOf({ error }: Journal): string | undefined {
  return error && error.error_type !== "cancelled" && error.error_type !== "timeout" ? error.message : undefined;
}

function writeStatus(journal: Journal, changes: boolean, finished: boolean): StepStatus {
  if (journal.inDoubt) return "unknown";
  if (failureOf(journal)) return "failed";
  if (journal.state === "done" || journal.left?.length) return changes ? "applied" : "unchanged";
  if (journal.state === "undone" && journal.tookEffect) return changes ? "compensated" : "unchanged";
  return finished ? "skipped" : "pending";
}

/** By operation. A change that several cause is shown with the first. */
export function deltasOf(model: Model, { unit, journal }: Entry<WriteWork>): Map<number, Delta[]> {
  const deltas = new Map<number, Delta[]>();
  unit.changes.forEach((planned, index) => {
    if (!isNews(model, planned)) return;
    const causes = unit.causes[index] ?? [];
    for (const operation of causes) if (!deltas.has(operation)) deltas.set(operation, []);
    const stored = journal.readBack && journal.tookEffect ? journal.changes?.[index] : undefined;
    // A secret that the device does not show was still written.
    const shown = stored?.after === undefined ? planned : confineChange(model, unit.territory, stored);
    deltas.get(causes[0] ?? -1)?.push(deltaOf(model, shown));
  });
  return new Map([...deltas].sort(([a], [b]) => a - b));
}

export function* writeResults(
  model: Model,
  entry: Entry<WriteWork>,
  finished: boolean,
): Generator<[number, DeviceResult]> {
  const { unit, journal } = entry;
  const deltas = deltasOf(model, entry);
  const error = failureOf(journal);
  for (const operation of unit.operations) {
    const status = writeStatus(journal, deltas.has(operation), finished);
    const delta = status === "skipped" || status === "failed" ? undefined : deltas.get(operation);
    yield [operation, { status, datastore: unit.datastore, ...(delta && { delta }), ...(error && { error }) }];
  }
}

export function callResult({ unit, journal }: Entry<CallWork>, compensated: boolean, finished: boolean): DeviceResult {
  const error = failureOf(journal);
  if (journal.state === "sending") return { status: finished ? "unknown" : "pending", ...(error && { error }) };
  if (error) return { status: "failed", error };
  if (journal.state !== "done") return { status: finished ? "skipped" : "pending" };
  if (!invokes(unit.call)) return { status: "read", datastore: unit.call.datastore, data: journal.result ?? null };
  return { status: compensated ? "compensated" : "applied", output: journal.result ?? {} };
}

/** Only an undo shows that a write which has begun is gone. */
function neverUndone(unit: WriteWork, { state, changes = unit.changes }: Journal): Leftover[] {
  if (state === "planned" || state === "undone") return [];
  return changes.map((change) => ({ reason: "The change was not undone, so it may still be there", change }));
}

/** What a transaction that did not complete has left behind in this unit. */
export function leftBy(model: () => Model, { unit, journal }: Entry, compensated: boolean): Omit<Left, "devices">[] {
  if (unit.role === "call" && invokes(unit.call) && mayHaveActed(journal)) {
    const path = showPath(model(), unit.call.path);
    if (journal.state === "sending")
      return [{ path, reason: `The ${unit.call.kind} was sent, and it is unknown whether it ran` }];
    const matters = !compensated && riskOf(nodeAt(model(), unit.call.path)) !== "harmless";
    return matters ? [{ path, reason: `The ${unit.call.kind} ran, and cannot be taken back` }] : [];
  }
  const left = journal.left?.length || unit.role !== "write" ? (journal.left ?? []) : neverUndone(unit, journal);
  const territory = unit.role === "write" ? unit.territory : undefined;
  return left.map(({ reason, change }) => ({
    reason,
    ...(change && deltaOf(model(), confineChange(model(), territory, change))),
  }));
}
