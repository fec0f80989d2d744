// A report in a sentence or two.
import { listNames } from "../errors.js";
import { resolutionOf, type Transaction } from "../transaction.js";
import { count, type Report, type StepStatus } from "./report.js";

type Body = Omit<Report, "summary">;
type Standing = Pick<Transaction, "id" | "stop" | "command"> & { readonly state: Partial<Transaction["state"]> };

function devicesWith({ details }: Body, status: StepStatus): string[] {
  const results = Object.values(details).flatMap((step) => step.results);
  return [...new Set(results.filter((result) => result.status === status).flatMap(({ devices }) => devices))];
}

const named = (devices: readonly string[]): string =>
  devices.length > 3 ? count(devices.length, "device") : devices.join(", ");

function cause({ errors }: Pick<Report, "errors">): string {
  const [first] = errors;
  if (!first) return "";
  const more = errors.length > 1 ? ` (and ${count(errors.length - 1, "more error")})` : "";
  return ` ${first.devices ? `${listNames(first.devices, 3)}: ` : ""}${first.message.replace(/\.$/, "")}${more}.`;
}

function success(report: Body): string {
  const [applied, read] = [devicesWith(report, "applied"), devicesWith(report, "read")];
  const already = new Set(devicesWith(report, "unchanged"));
  for (const device of applied) already.delete(device);
  const unread = devicesWith(report, "failed");
  const sentences = [
    applied.length > 0 &&
      `${report.details.step_1?.operation.startsWith("undo ") ? "Taken back" : "Applied"} on ${named(applied)}.`,
    already.size > 0 && `Nothing to change on ${named([...already])}, so nothing was committed there.`,
    read.length > 0 && `Read ${named(read)}.`,
    unread.length > 0 && `Could not read ${listNames(unread)}.`,
  ];
  return sentences.filter(Boolean).join(" ") || "There was nothing to do.";
}

export function describeWait({ id, state }: Standing): string {
  const { kind, stage = 0, until } = state.gate ?? {};
  const time = new Date(until ?? 0).toISOString();
  const signed = state.approvers?.length ? ` Approved so far by ${listNames(state.approvers)}.` : "";
  const choice = `An operator goes on with "naim approve ${id}", or undoes all of it with "naim cancel ${id}".${signed}`;
  if (kind === "hold") return `Stage ${stage + 1} failed and was undone; the earlier stages stand. ${choice}`;
  if (kind === "promotion") return `The rollout waits before stage ${stage + 1}. ${choice}`;
  if (kind !== "approval")
    return `Waiting for ${kind === "window" ? "the maintenance window" : `stage ${stage + 1}`}, until ${time}.`;
  const reasons = (state.reasons ?? []).map((reason) => `${reason}. `).join("");
  return `Nothing is written until a person approves. ${reasons}An operator must run "naim approve ${id}" or "naim reject ${id}" by ${time}.${signed}`;
}

function running(report: Body, transaction: Standing): string {
  const { state, stop } = transaction;
  if (state.gate) return describeWait(transaction) + cause(report);
  if (state.behind?.length)
    return `Waiting for ${listNames(state.behind.map((rival) => `${rival.id} on ${rival.device}`))}.`;
  if (stop || report.errors.length > 0) return `Being undone.${cause(report)}`;
  const [done, pending] = [devicesWith(report, "applied").length, devicesWith(report, "pending").length];
  return pending > 0 ? `Running: applied on ${count(done, "device")}, ${pending} to go.` : "Running.";
}

export function summarize(report: Body, transaction: Standing): string {
  switch (report.status) {
    case "success":
      return success(report);
    case "rejected":
      return `Rejected; nothing was written.${cause(report)}`;
    case "failed":
      return `Failed; nothing took effect.${cause(report)}`;
    case "partial_failure":
      return `Failed, and all that had taken effect was undone.${cause(report)}`;
    case "cancelled":
      return `Stopped, and every device is as it was.${cause(report)}`;
    case "needs_attention": {
      const where = listNames([...new Set(report.left?.flatMap(({ devices }) => devices))]);
      const next =
        resolutionOf(transaction) === "accept"
          ? "An operator has accepted that."
          : `An operator should run "naim resolve ${transaction.id}".`;
      return `Not everything is as it was on ${where}: see "left". ${next}${cause(report)}`;
    }
    default:
      return running(report, transaction);
  }
}
