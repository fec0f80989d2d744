// The two things that can be planned: a request, and the inverse of a finished transaction.
import { setImmediate as nextTurn } from "node:timers/promises";
import { bindRequest } from "../../lib/ir/bind/request.js";
import type { IrError } from "../../lib/ir/errors.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import { commitsOf, inverseNeeds, planInverse } from "../../lib/ir/plan/inverse.js";
import { needsOf } from "../../lib/ir/plan/needs.js";
import { Planner } from "../../lib/ir/plan/planner.js";
import type { Layout } from "../../lib/ir/plan/stages.js";
import { invokes } from "../../lib/ir/plan/unit.js";
import { headingsOf, warningsOf } from "../../lib/ir/report/build.js";
import { type PreviewParts, requestParts } from "../../lib/ir/report/preview.js";
import { devicesOf, intentsOf, onlyReads, readRequest, type Request } from "../../lib/ir/request/request.js";
import { isRead } from "../../lib/ir/schema.js";
import type { StepHeading } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import type { Survey } from "./survey.js";

const TURN_MS = 50;

export interface Draft {
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
  readonly fleet?: Fleet;
  readonly preview?: () => Partial<PreviewParts>;
}

export interface Drafter {
  readonly steps: readonly StepHeading[];
  readonly leases: readonly string[];
  readonly notBefore?: number;
  readonly hold: boolean;
  draft(survey: Survey, layout: Layout): Promise<Draft>;
}

/** The devices that the transaction cannot do without. The others are only read, and are named if they fail. */
function essentialDevices(request: Request, fleet: Fleet): string[] {
  const essential = intentsOf(request.operations).filter(
    ({ ir }) => !isRead(ir.operation) || ir.precondition_state || ir.constraints,
  );
  return devicesOf(essential, fleet);
}

async function draftRequest(
  request: Request,
  devices: readonly string[],
  survey: Survey,
  layout: Layout,
): Promise<Draft> {
  if (request.errors.length > 0) return { errors: request.errors, warnings: [] };
  const fleet = await survey.fleet(devices);
  const essential = essentialDevices(request, fleet);
  const reached = (device: string): boolean => essential.includes(device) || !survey.failures.has(device);
  const binding = bindRequest(
    request,
    survey.failures.size > 0
      ? { ...fleet, facts: new Map([...fleet.facts].filter(([device]) => reached(device))) }
      : fleet,
  );
  const errors = [...binding.errors, ...survey.errorsOf(essential)];
  if (errors.length > 0) return { errors, warnings: binding.warnings };
  const snapshot = await survey.snapshot(needsOf(request, binding, fleet), fleet);
  if (survey.errorsOf(essential).length > 0) return { errors: survey.errorsOf(essential), warnings: binding.warnings };
  const planner = new Planner(request, binding, fleet, snapshot, survey.failures);
  let turnEnds = Date.now() + TURN_MS;
  for (const _ of planner.plan(layout)) if (Date.now() > turnEnds) turnEnds = await nextTurn(Date.now() + TURN_MS);
  return {
    errors: planner.errors,
    warnings: [...binding.warnings, ...warningsOf(planner.warnings)],
    fleet,
    preview: () => requestParts(request, binding, fleet, (operation, device) => planner.observed(operation, device)),
  };
}

/** The worker trusts no caller, so it reads and validates the request again. */
export function requestDrafter({ config }: Dependencies, operationIr: unknown): Drafter {
  const request = readRequest(operationIr, config());
  const devices = devicesOf(intentsOf(request.operations), config());
  return {
    steps: headingsOf(request),
    leases: onlyReads(request) ? [] : devices,
    notBefore: request.notBefore,
    hold: request.rollout?.on_failure === "hold",
    draft: (survey, layout) => draftRequest(request, devices, survey, layout),
  };
}

export async function inverseDrafter({ store }: Dependencies, original: string): Promise<Drafter> {
  const [plan, entries] = await Promise.all([store.transactions.plan(original), store.units.entries(original)]);
  const commits = commitsOf(entries);
  const devices = [...new Set(commits.map(({ unit }) => unit.device))];
  const hasCalls = entries.some(({ unit }) => unit.role === "call" && invokes(unit.call));
  const warnings = hasCalls
    ? ["The transaction's rpcs and actions cannot be taken back; only its configuration is."]
    : [];
  return {
    steps: (plan?.steps ?? []).map((step) => ({ ...step, operation: `undo ${step.operation}` })),
    leases: devices,
    hold: false,
    async draft(survey, layout) {
      const fleet = await survey.fleet(devices);
      const snapshot =
        survey.failures.size === 0 ? await survey.snapshot(inverseNeeds(commits, fleet), fleet) : undefined;
      const errors =
        snapshot && survey.failures.size === 0
          ? planInverse(commits, fleet, snapshot, layout)
          : survey.errorsOf(devices);
      return { errors, warnings, fleet };
    },
  };
}
