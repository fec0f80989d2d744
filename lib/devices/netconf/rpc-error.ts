// The rpc-error elements of a reply (RFC 6241 section 4.3).
import { childNamed, childText, type XmlElement } from "../../model/xml/element.js";
import { DeviceError, type DeviceErrorKind, type RpcError } from "../device-error.js";

const MAX_SHOWN = 10;
const MAX_TEXT = 1000;

/** Found by local name and at any depth, since devices nest them and misplace their namespace. Data is not searched. */
export function rpcErrorsIn(parent: XmlElement): RpcError[] {
  return parent.children.flatMap((child) => {
    if (child.name === "rpc-error") return [readRpcError(child)];
    return child.name === "data" ? [] : rpcErrorsIn(child);
  });
}

function readRpcError(error: XmlElement): RpcError {
  const info = childNamed(error, "error-info");
  const fields = {
    type: childText(error, "error-type"),
    tag: childText(error, "error-tag"),
    appTag: childText(error, "error-app-tag"),
    path: childText(error, "error-path"),
    message: childText(error, "error-message"),
    info: info && readInfo(info),
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(present), severity: childText(error, "error-severity") ?? "error" };
}

/** The innermost elements by name, with the texts of namesakes joined. */
function readInfo(info: XmlElement): Record<string, string> {
  const found = new Map<string, string>();
  const visit = ({ name, text, children }: XmlElement): void => {
    if (children.length > 0) return children.forEach(visit);
    if (name !== "error-info" || text.trim())
      found.set(name, (found.has(name) ? `${found.get(name)}, ` : "") + text.trim());
  };
  visit(info);
  return Object.fromEntries(found);
}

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
