// A device's errors as one message. NETCONF and RESTCONF share their fields.
import { DeviceError, type DeviceErrorKind, type RpcError } from "./device-error.js";

const MAX_SHOWN = 10;
const MAX_TEXT = 1000;

export function isWarning(error: RpcError): boolean {
  return error.severity.toLowerCase() === "warning";
}

/** One line, with no control characters. */
export function describeRpcError({ message, tag, path, info = {} }: RpcError): string {
  const details = message ? [] : Object.entries(info).map(([name, value]) => `${name} ${value}`);
  const notes = [message && tag, ...details, path && `at ${path}`].filter(Boolean).join(", ");
  const text = `${message ?? tag ?? "no reason given"}${notes && ` (${notes})`}`;
  return plainLine(text);
}

export function plainLine(text: string): string {
  return text.slice(0, MAX_TEXT).replace(/[\s\p{Cc}]+/gu, " ");
}

export function refusal(operation: string, all: readonly RpcError[]): DeviceError {
  const errors = all.filter((error) => !isWarning(error));
  const more = errors.length > MAX_SHOWN ? `; and ${errors.length - MAX_SHOWN} more` : "";
  const reasons = errors.slice(0, MAX_SHOWN).map(describeRpcError).join("; ");
  return new DeviceError(kindOf(operation, errors), `The device refused ${operation}: ${reasons}${more}.`, all);
}

function kindOf(operation: string, errors: readonly RpcError[]): DeviceErrorKind {
  // A lock on a candidate with uncommitted edits is refused with any of these, or with no tag at all.
  const dirty = operation === "lock" ? ["resource-denied", "operation-failed", undefined] : [];
  return errors.every(({ tag }) => ["lock-denied", "in-use", ...dirty].includes(tag)) ? "busy" : "refused";
}

/** For a request that a device need not support. A passing fault is still an error, to be tried again. */
export async function unlessRefused<Result>(request: Promise<Result>): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof DeviceError && error.kind === "refused") return undefined;
    throw error;
  }
}
