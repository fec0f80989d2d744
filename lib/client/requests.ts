// Validates, previews and executes Operation IR.
import { isDeepStrictEqual } from "node:util";
import { type Binding, bindRequest } from "../ir/bind/request.js";
import { type IrError, irError, mergeErrors } from "../ir/errors.js";
import type { Fleet } from "../ir/fleet.js";
import { headingsOf, unplanned } from "../ir/report/build.js";
import { LIMITATIONS, type Preview, requestParts } from "../ir/report/preview.js";
import { devicesOf, intentsOf, onlyReads, readRequest, type Request } from "../ir/request/request.js";
import type { Backend } from "./backend.js";
import { knownFleet, syncedFleet } from "./models.js";
import { awaitReport, type Wait } from "./reports.js";
import { newId, submit } from "./submit.js";

export interface Validation {
  readonly valid: boolean;
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
  readonly preconditions: "satisfied" | "failed" | "not_checked";
}

const OFFLINE =
  "Checked against the model alone. Expressions, and constraints that involve the device's data, are checked in a dry run.";

const devicesIn = (backend: Backend, request: Request): string[] =>
  devicesOf(intentsOf(request.operations), backend.config());

function refuse(request: Request, errors: readonly IrError[], warnings: readonly string[] = []): Preview {
  return unplanned(request.id ?? newId(), headingsOf(request), mergeErrors(errors), warnings);
}

/** Against the models of all its devices, which are fetched if they are used for the first time. */
async function checkOffline(backend: Backend, request: Request): Promise<Pick<Binding, "errors" | "warnings">> {
  const { fleet, errors: unsynced } = await syncedFleet(backend, devicesIn(backend, request));
  const { errors, warnings } = bindRequest(request, fleet);
  return { errors: mergeErrors([...errors, ...unsynced]), warnings };
}

/** Refuses at once what the known models rule out. The worker checks everything again. */
async function refusalOf(backend: Backend, request: Request): Promise<Preview | undefined> {
  const { errors, warnings } =
    request.errors.length > 0
      ? await checkOffline(backend, request)
      : bindRequest(request, await knownFleet(backend, devicesIn(backend, request)));
  return errors.length > 0 ? refuse(request, errors, warnings) : undefined;
}

async function preview(backend: Backend, request: Request, wait: Wait, wire?: boolean): Promise<Preview> {
  const refusal = await refusalOf(backend, request);
  if (refusal) return refusal;
  const key = await submit(backend, { operationIr: request.source, dryRun: true, wire }, { passing: true });
  return awaitReport(backend, key, wait);
}

function previewed(request: Request, summary: string, warnings: readonly string[]): Preview {
  return { transaction_id: request.id ?? newId(), status: "previewed", summary, details: {}, errors: [], warnings };
}

async function validateOnly(backend: Backend, request: Request): Promise<Preview> {
  const { errors, warnings } = await checkOffline(backend, request);
  return errors.length > 0
    ? refuse(request, errors, warnings)
    : previewed(request, `Valid; nothing was written. ${OFFLINE}`, warnings);
}

function missingModels(devices: readonly string[], fleet: Fleet): IrError[] {
  const error = irError(
    "model_unavailable",
    "",
    "The device's model has not been fetched yet",
    'the mode "dry-run", which fetches it',
  );
  return devices.filter((device) => !fleet.facts.has(device)).map((device) => ({ ...error, devices: [device] }));
}

async function planOnly(backend: Backend, request: Request): Promise<Preview> {
  const devices = devicesIn(backend, request);
  const fleet = await knownFleet(backend, devices);
  const binding = bindRequest(request, fleet);
  const errors = [...binding.errors, ...missingModels(devices, fleet)];
  if (errors.length > 0) return refuse(request, errors, binding.warnings);
  const order = request.levels.map((level) => level.map(({ index }) => index + 1).join(" + ")).join(", then ");
  const summary = `Plan only; no device was contacted.${request.levels.length > 1 && order.length < 200 ? ` Steps: ${order}.` : ""}`;
  return {
    ...previewed(request, summary, binding.warnings),
    ...requestParts(request, binding, fleet),
    limitations: LIMITATIONS.planOnly,
  };
}

/** The first result again, if the content is the same. */
async function repeat(backend: Backend, request: Request, key: string, wait: Wait): Promise<Preview> {
  const order = await (await backend.store()).transactions.order(key);
  const asStored: unknown = JSON.parse(JSON.stringify([request.source].flat()));
  if (order && "operationIr" in order && isDeepStrictEqual([order.operationIr].flat(), asStored))
    return awaitReport(backend, key, wait);
  const at = `${request.operations.find(({ ir }) => ir.context?.transaction_id)?.pointer ?? ""}/context/transaction_id`;
  return refuse(request, [
    irError("transaction_id_conflict", at, "This id was used for a request with other content", "a new id, or none"),
  ]);
}

async function apply(backend: Backend, request: Request, wait: Wait): Promise<Preview> {
  const { id, source } = request;
  const earlier = id === undefined ? undefined : await (await backend.store()).transactions.claimant(id);
  if (earlier) return repeat(backend, request, earlier, wait);
  const refusal = await refusalOf(backend, request);
  if (refusal) return refusal;
  const key = await submit(
    backend,
    { operationIr: source, dryRun: false },
    { ...request, passing: onlyReads(request) },
  );
  // Another caller may have claimed the id in the meantime.
  return id === undefined ? awaitReport(backend, key, wait) : repeat(backend, request, key, wait);
}

export function execute(backend: Backend, operationIr: unknown, wait: Wait = {}): Promise<Preview> {
  const request = readRequest(operationIr, backend.config());
  const run = { apply, "dry-run": preview, "plan-only": planOnly, "validate-only": validateOnly }[request.mode];
  return run(backend, request, wait);
}

/** Never writes, whatever the request's execution mode. */
export function dryRun(
  backend: Backend,
  operationIr: unknown,
  options: Wait & { wire?: boolean } = {},
): Promise<Preview> {
  return preview(backend, readRequest(operationIr, backend.config()), options, options.wire);
}

/** Offline, unless `checkPreconditions`: then the devices are read, as in a dry run. */
export async function validate(
  backend: Backend,
  operationIr: unknown,
  checkPreconditions = false,
): Promise<Validation> {
  const request = readRequest(operationIr, backend.config());
  if (!checkPreconditions) {
    const { errors, warnings } = await checkOffline(backend, request);
    return { valid: errors.length === 0, errors, warnings, preconditions: "not_checked" };
  }
  const { errors, warnings, preconditions: checks } = await preview(backend, request, {});
  const hard = checks?.filter(({ soft, at, status }) => !soft && at === "before" && status !== "ask_the_user");
  const has = (status: string): boolean => hard?.some((check) => check.status === status) ?? false;
  const preconditions = has("failed") ? "failed" : !hard || has("planned") ? "not_checked" : "satisfied";
  return { valid: errors.length === 0, errors, warnings, preconditions };
}
