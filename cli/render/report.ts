// A report or a preview for a person. The verdict comes last, where the eye rests.
import type { Preview } from "../../lib/ir/report/preview.js";
import type { Left, Result, Status, StepReport, StepStatus } from "../../lib/ir/report/report.js";
import { indent, type Line, paint, type Span, type Tone } from "../terminal/lines.js";
import { deviceNames, diffLines, jsonLines } from "./diff.js";
import { problemLines } from "./problems.js";

const TONES: Record<Status | StepStatus, Tone> = {
  running: "yellow",
  awaiting_approval: "yellow",
  success: "green",
  previewed: "cyan",
  rejected: "red",
  failed: "red",
  partial_failure: "red",
  cancelled: "yellow",
  needs_attention: "red",
  unknown: "red",
  pending: "yellow",
  applied: "green",
  compensated: "yellow",
  read: "green",
  unchanged: "dim",
  skipped: "dim",
};

export const statusWord = (status: Status | StepStatus): Span => paint(TONES[status], status);

const stepLabel = (step: string): string => step.replace("_", " ");

function resultLines({ devices, status, delta = [], data, output }: Result): Line[] {
  const value = data === undefined ? output : data;
  return [
    [statusWord(status), " on ", deviceNames(devices)],
    ...indent([...diffLines(delta), ...(value === undefined ? [] : value === null ? ["(no data)"] : jsonLines(value))]),
  ];
}

function stepLines([step, { operation, target, results }]: [string, StepReport]): Line[] {
  if (results.length === 0) return [];
  return [paint("bold", `${stepLabel(step)}: ${operation} ${target}`), ...indent(results.flatMap(resultLines))];
}

function leftLines({ devices, reason, path, before = null, after = null, order }: Left): Line[] {
  return [[deviceNames(devices), `: ${reason}`], ...indent(path ? diffLines([{ path, before, after, order }]) : [])];
}

function section(title: string, lines: readonly Line[] = []): Line[] {
  return lines.length > 0 ? [paint("bold", title), ...indent(lines)] : [];
}

function rows<Row extends { readonly devices: readonly string[] }>(
  all: readonly Row[] | undefined,
  text: (row: Row) => string,
): Line[] {
  return (all ?? []).map((row) => [deviceNames(row.devices), `: ${text(row)}`]);
}

/** What a person must know before saying yes. */
function planLines({ targets, values, delta, preconditions, side_effects }: Preview): Line[] {
  // The delta says what becomes of a write's values, but nothing else shows the input of an rpc.
  const written = new Set(delta?.map(({ step }) => step));
  return [
    ...section(
      "Steps",
      rows(targets, ({ step, operation, target }) => `${stepLabel(step)}, ${operation} ${target}`),
    ),
    ...section(
      "Values",
      rows(
        values?.filter(({ step }) => !written.has(step)),
        (row) => `${stepLabel(row.step)}, ${JSON.stringify(row.values)}`,
      ),
    ),
    ...section(
      "Checks",
      rows(preconditions, ({ check, at, status }) => `${check} (${at}): ${status.replaceAll("_", " ")}`),
    ),
    ...section(
      "Side effects",
      rows(side_effects, ({ effect }) => effect),
    ),
    ...section(
      "Changes",
      delta?.flatMap(({ devices, changes }) =>
        changes.length > 0 ? [deviceNames(devices), ...indent(diffLines(changes))] : [],
      ),
    ),
  ];
}

function methodLines({ datastore, messages, compensation, limitations }: Preview): Line[] {
  return [
    ...section(
      "Datastore",
      rows(datastore, (row) => [row.datastore, row.safety_net].filter(Boolean).join("; safety net: ")),
    ),
    ...section(
      "Messages",
      messages?.flatMap(({ devices, stage, summary, wire }) => [
        [deviceNames(devices), `: stage ${stage}, ${summary}`],
        ...indent(wire?.split("\n") ?? []),
      ]),
    ),
    ...section(
      "If it fails",
      rows(compensation, ({ summary }) => summary),
    ),
    ...section(
      "Limits",
      limitations?.map((limit) => paint("dim", limit)),
    ),
  ];
}

/** `brief` leaves out how a previewed change would be carried out. */
export function reportLines(report: Preview, brief = false): Line[] {
  const { transaction_id, status, summary, details, left, workflow_url } = report;
  return [
    ...(workflow_url && status !== "previewed" ? [paint("dim", workflow_url)] : []),
    ...planLines(report),
    ...(brief ? [] : methodLines(report)),
    ...Object.entries(details).flatMap(stepLines),
    ...section("Left", left?.flatMap(leftLines)),
    ...problemLines(report),
    status === "previewed" ? summary : [statusWord(status), paint("dim", ` ${transaction_id}`), ` ${summary}`],
  ];
}
