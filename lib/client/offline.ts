// All that can be said of a request from the stored models and the caller's roles.
import { authorizeBinding, authorizeDevices } from "../ir/access/authorize.js";
import { type Binding, bindRequest } from "../ir/bind/request.js";
import { type IrError, mergeErrors } from "../ir/errors.js";
import { distinctModels, type Fleet } from "../ir/fleet.js";
import { maskRequest } from "../ir/mask.js";
import { headingsOf, unplanned } from "../ir/report/build.js";
import type { Report } from "../ir/report/report.js";
import { devicesOf, intentsOf, type Request } from "../ir/request/request.js";
import type { Backend } from "./backend.js";
import { knownFleet, syncedFleet } from "./models.js";
import { newId } from "./submit.js";

/** Refusals are not rate limited, so each may add only so much to the audit trail. */
const MOST_AUDITED = { characters: 20_000, errors: 20 };

export interface Checked {
  readonly fleet: Fleet;
  readonly binding: Binding;
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
}

/** With `fetchModels`, a device that is used for the first time is synced. Otherwise it is left to the worker. */
export async function checkOffline(backend: Backend, request: Request, fetchModels: boolean): Promise<Checked> {
  const rights = backend.rights();
  const devices = devicesOf(intentsOf(request.operations), rights.inventory()).filter((device) => rights.knows(device));
  const { fleet, errors: unsynced } = fetchModels
    ? await syncedFleet(backend, devices)
    : { fleet: await knownFleet(backend, devices), errors: [] };
  const binding = bindRequest(request, fleet);
  const barred = authorizeDevices(request, rights);
  const refusals = barred.length > 0 ? barred : authorizeBinding(binding, fleet, rights);
  return {
    fleet,
    binding,
    errors: mergeErrors([...refusals, ...binding.errors, ...unsynced]),
    warnings: binding.warnings,
  };
}

export async function refuse(
  backend: Backend,
  request: Request,
  { fleet, errors, warnings }: Checked,
): Promise<Report> {
  const models = distinctModels(fleet);
  const report = unplanned(request.id ?? newId(), headingsOf(request, models), mergeErrors(errors), warnings);
  const masked = maskRequest(models, request.source ?? null);
  const text = JSON.stringify(masked);
  const operation_ir = text.length > MOST_AUDITED.characters ? `${text.slice(0, MOST_AUDITED.characters)}…` : masked;
  await backend.audit(
    "refusal",
    { operation_ir, errors: report.errors.slice(0, MOST_AUDITED.errors) },
    report.transaction_id,
  );
  return report;
}
