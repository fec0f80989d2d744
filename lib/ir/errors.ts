// Structured errors: each says where the request is wrong and what would be right.

/** The request cannot run as it stands. The first six are the draft's. */
const REFUSALS = [
  "missing_required_field",
  "invalid_target",
  "constraint_violation",
  "unresolved_dynamic_reference",
  "precondition_failed",
  "unsupported_extension",
  "invalid_request",
  "unknown_field",
  "unknown_device",
  "unsupported_datastore",
  "limit_exceeded",
  "transaction_id_conflict",
  "not_approved",
  "not_authorized",
  "rate_limited",
  "frozen",
] as const;

/** The request was sound, and something else went wrong. */
type Failure =
  | "device_unreachable"
  | "login_failed"
  | "host_key_rejected"
  | "device_busy"
  | "device_refused"
  | "device_unsupported"
  | "device_in_doubt"
  | "model_unavailable"
  | "drift"
  | "verification_failed"
  | "outcome_unknown"
  | "timeout"
  | "cancelled"
  | "internal_error";

export type ErrorType = (typeof REFUSALS)[number] | Failure;

export interface IrError {
  readonly error_type: ErrorType;
  /** A JSON Pointer into `operation_ir`. */
  readonly field_path: string;
  readonly message: string;
  readonly expected: string;
  /** The devices on which it arose, where that matters. */
  readonly devices?: readonly string[];
  /** The view that describes the node. */
  readonly view?: string;
  readonly retry_after_seconds?: number;
}

export function irError(error_type: ErrorType, field_path: string, message: string, expected: string): IrError {
  return { error_type, field_path, message, expected };
}

export function isRefusal({ error_type }: IrError): boolean {
  return (REFUSALS as readonly string[]).includes(error_type);
}

/** Carries an IrError out of code that cannot go on. */
export class IrFault extends Error {
  override readonly name = "IrFault";

  constructor(readonly error: IrError) {
    super(error.message);
  }
}

export function fail(...parts: Parameters<typeof irError>): never {
  throw new IrFault(irError(...parts));
}

/** Runs `step`, and adds its fault to `errors` so that the caller can go on and find the others. */
export function collecting<T>(errors: IrError[], step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof IrFault)) throw error;
    errors.push(error.error);
    return undefined;
  }
}

/** RFC 6901. */
export function pointer(base: string, ...tokens: readonly (string | number)[]): string {
  return tokens.reduce<string>(
    (path, token) => `${path}/${String(token).replaceAll("~", "~0").replaceAll("/", "~1")}`,
    base,
  );
}

/** Lists each error once, with all the devices that share it. */
export function mergeErrors(errors: readonly IrError[]): IrError[] {
  const merged = new Map<string, { error: IrError; devices: Set<string> }>();
  for (const error of errors) {
    const key = JSON.stringify([error.error_type, error.field_path, error.message]);
    const entry = merged.getOrInsertComputed(key, () => ({ error, devices: new Set() }));
    for (const device of error.devices ?? []) entry.devices.add(device);
  }
  return Array.from(merged.values(), ({ error, devices }) =>
    devices.size > 0 ? { ...error, devices: [...devices] } : error,
  );
}

/** Names for a sentence: a fleet of thousands must not fill it. */
export function listNames(names: readonly string[], most = 5): string {
  return names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");
}
