// Validation-Reflection-Retry (draft-feng-nmop-naim-mcp, "Hallucination Mitigation"): when an agent's corrections
// keep failing, it is handed a question for its user.
import { createHash } from "node:crypto";
import type { Caller } from "../../lib/ir/access/caller.js";
import { type ErrorType, type IrError, isRefusal } from "../../lib/ir/errors.js";
import { clip } from "../../lib/model/view/text.js";

export const MOST_CORRECTIONS = 3;
const FORGET_MS = 15 * 60 * 1000;
const MOST_INTENTS = 1000;
/** No correction would help with these. */
const NOT_MISTAKES: readonly ErrorType[] = ["rate_limited", "frozen", "not_approved"];

/** What a request is about. Hashes, since a request can be large. */
interface Subject {
  readonly targets: string;
  readonly devices: string;
}

/** Lacks the parts of its subject that were refused, since a correction may change those. */
interface Intent extends Partial<Subject> {
  readonly caller: string;
  readonly refusals: number;
  readonly at: number;
}

type Loose = { readonly target?: unknown; readonly context?: { readonly device?: unknown } } | null | undefined;

function operationsOf(operationIr: unknown): Loose[] {
  try {
    return [typeof operationIr === "string" ? JSON.parse(operationIr) : operationIr].flat();
  } catch {
    return [];
  }
}

function hashOf(values: readonly unknown[]): string {
  const texts = values.flat().filter((value) => typeof value === "string");
  return createHash("sha256")
    .update([...new Set(texts)].join("\n"))
    .digest("base64");
}

function subjectOf(operations: readonly Loose[]): Subject {
  return {
    targets: hashOf(operations.map((each) => each?.target)),
    devices: hashOf(operations.map((each) => each?.context?.device)),
  };
}

function soundParts({ targets, devices }: Subject, errors: readonly IrError[]): Partial<Subject> {
  const blames = (member: RegExp): boolean =>
    errors.some(({ field_path }) => field_path === "" || member.test(field_path));
  return {
    ...(!blames(/^(\/\d+)?\/target$/) && { targets }),
    ...(!blames(/^(\/\d+)?\/(context\/)?device\b/) && { devices }),
  };
}

function ask({ error_type, field_path }: IrError, where: string): string {
  if (error_type === "unknown_device" || field_path.endsWith("/context/device")) return "Which device do you mean?";
  if (error_type === "invalid_target") return "Which setting or entry do you mean?";
  if (error_type === "precondition_failed")
    return `Should the change to ${where} wait, or is this condition not needed?`;
  const field = /\/values\/(.+)/.exec(field_path)?.[1];
  return field ? `What should ${field} be for ${where}?` : `How do you want to go on with ${where}?`;
}

function questionAbout(error: IrError, operations: readonly Loose[]): string {
  const target = operations[Number(/^\/(\d+)/.exec(error.field_path)?.[1] ?? 0)]?.target;
  const question = ask(error, typeof target === "string" ? clip(target, 300) : "this request");
  return `${clip(error.message, 500).replace(/\.$/, "")}. Expected: ${clip(error.expected, 500).replace(/\.$/, "")}. ${question}`;
}

export class Corrections {
  /** The latest first. */
  private intents: Intent[] = [];

  /** Takes note of how a request fared. Returns the question once it and three corrections have been refused. */
  note({ kind, name }: Caller, operationIr: unknown, errors: readonly IrError[]): string | undefined {
    const refusals = errors.filter((error) => isRefusal(error) && !NOT_MISTAKES.includes(error.error_type));
    if (!refusals[0] && this.intents.length === 0) return undefined;
    const [caller, operations, now] = [`${kind} ${name}`, operationsOf(operationIr), Date.now()];
    const subject = subjectOf(operations);
    const recent = this.intents.filter(({ at }) => now - at < FORGET_MS).slice(0, MOST_INTENTS);
    const earlier = recent.find(
      ({ targets = subject.targets, devices = subject.devices, ...intent }) =>
        intent.caller === caller && targets === subject.targets && devices === subject.devices,
    );
    this.intents = recent.filter((intent) => intent !== earlier);
    if (!refusals[0]) return undefined;
    const intent = { caller, ...soundParts(subject, refusals), refusals: (earlier?.refusals ?? 0) + 1, at: now };
    this.intents.unshift(intent);
    return intent.refusals > MOST_CORRECTIONS ? questionAbout(refusals[0], operations) : undefined;
  }
}
