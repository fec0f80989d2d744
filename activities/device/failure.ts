// Turns whatever went wrong on a device into an error for the report.
import { isExposed } from "../../lib/config/user-error.js";
import { DeviceError, type DeviceErrorKind } from "../../lib/devices/device-error.js";
import { AccessError } from "../../lib/ir/access/rights.js";
import { type ErrorType, type IrError, irError, IrFault } from "../../lib/ir/errors.js";
import { StoreError } from "../../lib/store/store-error.js";
import { log } from "../../lib/telemetry/log.js";

/** A later attempt has taken over, so this one must do nothing more. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}

/** Another device has failed the stage, so going on is pointless. The report names that device's error alone. */
export class Halted extends IrFault {
  constructor() {
    super(irError("cancelled", "", "Another device has failed", ""));
  }
}

const KINDS: Record<DeviceErrorKind, [ErrorType, expected: string]> = {
  unreachable: ["device_unreachable", "a device that answers; try again once it does"],
  lost: ["device_unreachable", "a device that answers; try again once it does"],
  busy: ["device_busy", "a datastore that nobody else is editing; try again later"],
  refused: ["device_refused", "a change that the device accepts"],
  login: ["login_failed", "working credentials, which the operator sets"],
  "host-key": ["host_key_rejected", "a host key that the operator trusts"],
  unsupported: ["device_unsupported", "a request that the device can carry out"],
};

export const isDeviceError = (error: unknown, ...kinds: DeviceErrorKind[]): error is DeviceError =>
  error instanceof DeviceError && kinds.includes(error.kind);

/** Throws again what must end the activity: Temporal then retries it. */
export function failureOf(error: unknown, pointer: string): IrError {
  if (error instanceof Superseded || error instanceof StoreError) throw error;
  if (error instanceof IrFault) return error.error;
  if (error instanceof DeviceError) return irError(KINDS[error.kind][0], pointer, error.message, KINDS[error.kind][1]);
  if (error instanceof AccessError)
    return irError("not_authorized", pointer, error.message, "a correction by the operator");
  if (isExposed(error)) return irError("model_unavailable", pointer, error.message, "a correction by the operator");
  // A fault of our own would fail every retry, so the change is undone instead.
  log.error({ error }, "naim itself failed");
  return irError(
    "internal_error",
    pointer,
    "naim itself failed; the worker's log has the details",
    "a report to naim's maintainers",
  );
}
