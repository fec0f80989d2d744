// Validates, previews and executes Operation IR.
import { isDeepStrictEqual } from "node:util";
import { ownerOf } from "../ir/access/rights.js";
import { type IrError, irError } from "../ir/errors.js";
import type { Fleet } from "../ir/fleet.js";
import { LIMITATIONS, type Preview, requestParts } from "../ir/report/preview.js";
import { devicesOf, intentsOf, onlyReads, readRequest, type Request } from "../ir/request/request.js";
import type { Backend } from "./backend.js";
import { catchUp } from "./models.js";
import { type Checked, checkOffline, refuse } from "./offline.js";
import { type Awaitable, awaitReport, type Wait } from "./reports.js";
import { newId, submit } from "./submit.js";

export interface Validation {
  readonly valid: boolean;
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
  readonly preconditions: "satisfied" | "failed" | "not_checked";
}

const OFFLINE =
  "Checked against the model alone. Expressions, and constraints that involve the device's data, are checked in a dry run.";

const read = (backend: Backend, operationIr: unknown): Request =>
  readRequest(operationIr, backend.rights().inventory());

/** The errors that a stored model gives when the device has gained a module or a datastore since. */
const PERHAPS_STALE: readonly IrError["error_type"][] = ["invalid_target", "unknown_field", "unsupported_datastore"];

/** The worker checks everything again; this only spares the caller the wait. */
async function screen(backend: Backend, request: Request): Promise<Checked> {
  const known = await checkOffline(backend, request, request.errors.length > 0);
  const mayBeStale =
    known.errors.length > 0 && known.errors.every(({ error_type }) => PERHAPS_STALE.includes(error_type));
  return mayBeStale && (await catchUp(backend, known.fleet)) ? checkOffline(backend, request, false) : known;
}

async function preview(backend: Backend, request: Request, wait: Wait, wire?: boolean): Promise<Preview> {
  const known = await screen(backend, request);
  if (known.errors.length > 0) return refuse(backend, request, known);
  const submitted = await submit(
    backend,
    { operationIr: request.source, dryRun: true, wire },
    { writes: false, operations: request.operations },
  );
  return awaitReport(backend, submitted, wait);
}

function previewed(request: Request, summary: string, warnings: readonly string[]): Preview {
  return { transaction_id: request.id ?? newId(), status: "previewed", summary, details: {}, errors: [], warnings };
}

async function validateOnly(backend: Backend, request: Request): Promise<Preview> {
  const checked = await checkOffline(backend, request, true);
  if (checked.errors.length > 0) return refuse(backend, request, checked);
  return previewed(request, `Valid; nothing was written. ${OFFLINE}`, checked.warnings);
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
  const checked = await checkOffline(backend, request, false);
  const { fleet, binding } = checked;
  const errors = [...checked.errors, ...missingModels(devicesOf(intentsOf(request.operations), fleet), fleet)];
  if (errors.length > 0) return refuse(backend, request, { ...checked, errors });
  const order = request.levels.map((level) => level.map(({ index }) => index + 1).join(" + ")).join(", then ");
  const summary = `Plan only; no device was contacted.${request.levels.length > 1 && order.length < 200 ? ` Steps: ${order}.` : ""}`;
  return {
    ...previewed(request, summary, binding.warnings),
    ...requestParts(request, binding, fleet),
    limitations: LIMITATIONS.planOnly,
  };
}

/** The first result again, if the content is the same. */
async function repeat(backend: Backend, request: Request, claimant: Awaitable, wait: Wait): Promise<Preview> {
  const { key } = claimant;
  const { transactions } = await backend.store();
  const earlier = await transactions.find("key", key);
  const order =
    earlier && backend.rights().maySee(ownerOf(earlier.state.caller)) ? await transactions.order(key) : undefined;
  const asStored: unknown = JSON.parse(JSON.stringify([request.source].flat()));
  if (order && "operationIr" in order && isDeepStrictEqual([order.operationIr].flat(), asStored))
    return awaitReport(backend, claimant, wait);
  const at = `${request.operations.find(({ ir }) => ir.context?.transaction_id)?.pointer ?? ""}/context/transaction_id`;
  const conflict = irError("transaction_id_conflict", at, "This id was used for another request", "a new id, or none");
  return refuse(backend, request, { ...(await checkOffline(backend, request, false)), errors: [conflict] });
}

async function apply(backend: Backend, request: Request, wait: Wait): Promise<Preview> {
  const { id, source } = request;
  const earlier = id === undefined ? undefined : await (await backend.store()).transactions.claimant(id);
  if (earlier) return repeat(backend, request, { key: earlier }, wait);
  const known = await screen(backend, request);
  if (known.errors.length > 0) return refuse(backend, request, known);
  const submitted = await submit(
    backend,
    { operationIr: source, dryRun: false },
    { ...request, writes: !onlyReads(request) },
  );
  // Another caller may have claimed the id in the meantime.
  return id === undefined ? awaitReport(backend, submitted, wait) : repeat(backend, request, submitted, wait);
}

export function execute(backend: Backend, operationIr: unknown, wait: Wait = {}): Promise<Preview> {
  const request = read(backend, operationIr);
  const run = { apply, "dry-run": preview, "plan-only": planOnly, "validate-only": validateOnly }[request.mode];
  return run(backend, request, wait);
}

/** Never writes, whatever the request's execution mode. */
export function dryRun(
  backend: Backend,
  operationIr: unknown,
  options: Wait & { wire?: boolean } = {},
): Promise<Preview> {
  return preview(backend, read(backend, operationIr), options, options.wire);
}

/** Offline, unless `checkPreconditions`: then the devices are read, as in a dry run. */
export async function validate(
  backend: Backend,
  operationIr: unknown,
  checkPreconditions = false,
): Promise<Validation> {
  const request = read(backend, operationIr);
  if (!checkPreconditions) {
    const { errors, warnings } = await checkOffline(backend, request, true);
    return { valid: errors.length === 0, errors, warnings, preconditions: "not_checked" };
  }
  const { errors, warnings, preconditions: checks } = await preview(backend, request, {});
  const hard = checks?.filter(({ soft, at, status }) => !soft && at === "before" && status !== "ask_the_user");
  const has = (status: string): boolean => hard?.some((check) => check.status === status) ?? false;
  const preconditions = has("failed") ? "failed" : !hard || has("planned") ? "not_checked" : "satisfied";
  return { valid: errors.length === 0, errors, warnings, preconditions };
}
