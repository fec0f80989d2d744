// The report comes from the journal alone, so it says what is known and no more.
import type { Model } from "../../model/schema.js";
import { type IrError, isRefusal, listNames, mergeErrors } from "../errors.js";
import { type Entry, mayHaveActed } from "../journal.js";
import { maskPath } from "../mask.js";
import { type CallWork, invokes, type WriteWork } from "../plan/unit.js";
import type { Request } from "../request/request.js";
import type { Plan, StepHeading, Transaction } from "../transaction.js";
import { alike, type Report, type Status, STEP_STATUSES, stepName, type StepReport } from "./report.js";
import { callResult, type DeviceResult, leftBy, writeResults } from "./results.js";
import { summarize } from "./summary.js";

export interface Records {
  readonly transaction: Transaction;
  readonly plan: Plan | undefined;
  readonly entries: readonly Entry[];
  readonly open: (hash: string) => Model;
}

const isRead = ({ unit }: Entry): boolean => unit.role === "call" && !invokes(unit.call);

/** A device that cannot be read is named, but does not fail the others. */
export const isMissedRead = (entry: Entry): boolean =>
  isRead(entry) && entry.unit.checks.length === 0 && isDeviceFault(entry.journal.error);

const isDeviceFault = (error: IrError | undefined): boolean =>
  error !== undefined && error.error_type !== "cancelled" && error.error_type !== "timeout";

/** Whether every step has run, passed its checks and been saved. */
export function isComplete({ transaction, plan, entries }: Omit<Records, "open">): boolean {
  if (!plan || transaction.state.errors?.length) return false;
  return entries.every((entry) => {
    const { unit, journal } = entry;
    if (unit.role === "compensation" || isMissedRead(entry)) return true;
    const isChecked = journal.verified || !plan.outline.stages[unit.stage]?.verify;
    return (
      journal.state === "done" &&
      !journal.error &&
      isChecked &&
      (unit.role !== "write" || !unit.needsSave || journal.saved)
    );
  });
}

/** Tells whether all the declared compensation for an entry's step has run. */
function compensationTest(entries: readonly Entry[]): (entry: Entry) => boolean {
  const verdicts = new Map<string, boolean>();
  for (const { unit, journal } of entries) {
    for (const device of unit.role === "compensation" ? unit.triggers : []) {
      const key = `${unit.operations[0]} ${device}`;
      verdicts.set(key, (verdicts.get(key) ?? true) && journal.state === "done" && !journal.left?.length);
    }
  }
  return ({ unit }) => verdicts.get(`${unit.operations[0]} ${unit.device}`) ?? false;
}

function stepOf(
  { operation, target }: StepHeading,
  results: readonly [string, DeviceResult][],
  refused: IrError | undefined,
): StepReport {
  const statuses = new Set(results.map(([, { status }]) => status));
  if (statuses.has("read")) statuses.delete("failed");
  const status = STEP_STATUSES.find((each) => statuses.has(each)) ?? (refused ? "failed" : "skipped");
  const error = results.find(([, result]) => result.error)?.[1].error ?? refused?.message;
  return { status, operation, target, ...(error && { error }), results: alike(results) };
}

function detailsOf(
  steps: readonly StepHeading[],
  results: ReadonlyMap<number, [string, DeviceResult][]>,
  errors: readonly IrError[],
): Report["details"] {
  const firstErrors = new Map(errors.toReversed().map((error) => [/^\/\d+/.exec(error.field_path)?.[0] ?? "", error]));
  return Object.fromEntries(
    steps.map((step, index) => [
      stepName(index),
      stepOf(step, results.get(index) ?? [], results.size > 0 ? undefined : firstErrors.get(step.pointer)),
    ]),
  );
}

function resultsOf(
  { entries, open }: Records,
  isCompensated: (entry: Entry) => boolean,
  finished: boolean,
): Map<number, [string, DeviceResult][]> {
  const results = new Map<number, [string, DeviceResult][]>();
  const add = (operation: number, device: string, result: DeviceResult): unknown =>
    results.getOrInsert(operation, []).push([device, result]);
  for (const entry of entries) {
    const { role, device, model, operations } = entry.unit;
    if (role === "call")
      add(operations[0] ?? 0, device, callResult(entry as Entry<CallWork>, isCompensated(entry), finished));
    if (role === "write")
      for (const [operation, result] of writeResults(open(model), entry as Entry<WriteWork>, finished))
        add(operation, device, result);
  }
  return results;
}

function failedStatus(errors: readonly IrError[], acted: boolean): Status {
  if (errors.some(({ error_type }) => error_type === "cancelled")) return "cancelled";
  if (acted) return "partial_failure";
  return errors.some(isRefusal) ? "rejected" : "failed";
}

export function warningsOf(notes: readonly { readonly device: string; readonly text: string }[]): string[] {
  return alike(notes.map(({ device, text }) => [device, { text }] as const)).map(
    ({ devices, text }) => `${listNames(devices)}: ${text}`,
  );
}

/** With `finished`, the status is the final one; otherwise it is the transaction's own. */
export function buildReport(records: Records, finished: boolean): Report {
  const { transaction, plan, entries, open } = records;
  const complete = isComplete(records);
  const isCompensated = compensationTest(entries);
  const unitErrors = entries.flatMap(({ unit, journal: { error } }) =>
    error ? [{ ...error, devices: [unit.device] }] : [],
  );
  const errors = mergeErrors([...unitErrors, ...(transaction.state.errors ?? [])]);
  const leftovers =
    complete || !finished
      ? []
      : entries.flatMap((entry) =>
          leftBy(() => open(entry.unit.model), entry, isCompensated(entry)).map(
            (left) => [entry.unit.device, left] as const,
          ),
        );
  const acted = entries.some(({ journal }) => mayHaveActed(journal));
  const succeeded = complete && (entries.length === 0 || !entries.every(isMissedRead));
  const outcome = succeeded ? "success" : leftovers.length > 0 ? "needs_attention" : failedStatus(errors, acted);
  const notes = entries.flatMap(({ unit, journal }) =>
    (journal.warnings ?? []).map((text) => ({ device: unit.device, text })),
  );
  const body = {
    transaction_id: transaction.id,
    status: finished ? outcome : transaction.status,
    details: detailsOf(plan?.steps ?? [], resultsOf(records, isCompensated, finished), errors),
    errors,
    warnings: [...(plan?.warnings ?? []), ...warningsOf(notes)],
    ...(leftovers.length > 0 && { left: alike(leftovers) }),
  };
  const { transaction_id, status, ...rest } = body;
  return { transaction_id, status, summary: summarize(body, transaction), ...rest };
}

/** None if some operations could not be read, since the steps would then be misnumbered. */
export function headingsOf({ operations, source }: Request, models: readonly Model[]): StepHeading[] {
  if (operations.length !== [source].flat().length) return [];
  return operations.map(({ ir, pointer }) => ({
    operation: ir.operation,
    target: maskPath(models, ir.target),
    pointer,
  }));
}

/** The report of a request that did not get as far as a plan. */
export function unplanned(
  id: string,
  steps: readonly StepHeading[],
  errors: readonly IrError[],
  warnings: readonly string[],
): Report {
  const body = { status: failedStatus(errors, false), details: detailsOf(steps, new Map(), errors), errors, warnings };
  return { transaction_id: id, ...body, summary: summarize({ transaction_id: id, ...body }, { id, state: {} }) };
}
