// The two things that can be planned: a request, and the inverse of a finished transaction.
// The worker trusts no caller, so it reads, validates and authorizes each again.
import { authorizeBinding, authorizeDevices, authorizePlan, permissionFor } from "../../lib/ir/access/authorize.js";
import type { Caller } from "../../lib/ir/access/caller.js";
import { ownerOf, Rights } from "../../lib/ir/access/rights.js";
import { bindRequest } from "../../lib/ir/bind/request.js";
import { fail, type IrError } from "../../lib/ir/errors.js";
import { distinctModels, type Fleet } from "../../lib/ir/fleet.js";
import { maskRequest } from "../../lib/ir/mask.js";
import { commitsOf, inverseNeeds, planInverse } from "../../lib/ir/plan/inverse.js";
import { needsOf } from "../../lib/ir/plan/needs.js";
import { Planner } from "../../lib/ir/plan/planner.js";
import type { Layout } from "../../lib/ir/plan/stages.js";
import { invokes } from "../../lib/ir/plan/unit.js";
import { headingsOf, warningsOf } from "../../lib/ir/report/build.js";
import { type PreviewParts, requestParts } from "../../lib/ir/report/preview.js";
import { devicesOf, intentsOf, onlyReads, readRequest, type Request } from "../../lib/ir/request/request.js";
import { isRead } from "../../lib/ir/schema.js";
import type { Order, StepHeading } from "../../lib/ir/transaction.js";
import type { Dependencies } from "../dependencies.js";
import type { Survey } from "./survey.js";

export interface Draft {
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
  readonly fleet?: Fleet;
  readonly preview?: () => Partial<PreviewParts>;
}

export interface Drafter {
  /** What is wrong before any device is asked. */
  readonly errors: readonly IrError[];
  /** The order as received, with its secrets hidden. */
  readonly forAudit: unknown;
  readonly steps: readonly StepHeading[];
  readonly leases: readonly string[];
  readonly notBefore?: number;
  readonly hold: boolean;
  /** Whether a dry run shows the exact messages. */
  readonly wire: boolean;
  draft(survey: Survey, layout: Layout): Promise<Draft>;
}

/** The devices that the transaction cannot do without. The others are only read, and are named if they fail. */
function essentialDevices(request: Request, fleet: Fleet): Set<string> {
  const essential = intentsOf(request.operations).filter(
    ({ ir }) => !isRead(ir.operation) || ir.precondition_state || ir.constraints,
  );
  return new Set(devicesOf(essential, fleet));
}

async function draftRequest(
  request: Request,
  known: Fleet,
  rights: Rights,
  survey: Survey,
  layout: Layout,
): Promise<Draft> {
  const devices = devicesOf(intentsOf(request.operations), known);
  const fleet = await survey.refresh(known, devices);
  const essential = essentialDevices(request, fleet);
  const reached = new Map([...fleet.facts].filter(([device]) => essential.has(device) || !survey.failures.has(device)));
  const binding = bindRequest(request, { ...fleet, facts: reached });
  const errors = [...binding.errors, ...authorizeBinding(binding, fleet, rights), ...survey.errorsOf(essential)];
  if (errors.length > 0) return { errors, warnings: binding.warnings };
  await survey.breathe();
  const snapshot = await survey.snapshot(needsOf(request, binding, fleet), fleet);
  const unread = survey.errorsOf(essential);
  if (unread.length > 0) return { errors: unread, warnings: binding.warnings };
  const planner = new Planner(request, binding, fleet, snapshot, survey.failures);
  for (const _ of planner.plan(layout)) await survey.breathe();
  const trespasses = authorizePlan(layout.units, fleet, rights, (index) =>
    permissionFor(request.operations[index]?.ir.operation ?? "get"),
  );
  if (trespasses.length > 0) return { errors: trespasses, warnings: binding.warnings };
  const faults = [...planner.errors, ...survey.unwritable(layout.units, fleet)];
  return {
    errors: faults.length > 0 ? faults : await survey.irreversible(layout.units, fleet),
    warnings: [...binding.warnings, ...warningsOf(planner.warnings)],
    fleet,
    preview: () => requestParts(request, binding, fleet, (operation, device) => planner.observed(operation, device)),
  };
}

async function requestDrafter(
  { config, store }: Dependencies,
  operationIr: unknown,
  rights: Rights,
): Promise<Omit<Drafter, "wire">> {
  const inventory = rights.inventory();
  const request = readRequest(operationIr, inventory);
  const devices = devicesOf(intentsOf(request.operations), inventory);
  const secrets = [...(await store.secrets.all())].filter(([name]) => rights.mayUseSecret(name));
  const known = { ...(await store.models.fleet(config(), devices)), ...inventory, rights, secrets: new Map(secrets) };
  const models = distinctModels(known);
  return {
    errors: [...request.errors, ...authorizeDevices(request, rights)],
    forAudit: { operation_ir: maskRequest(models, operationIr) },
    steps: headingsOf(request, models),
    leases: onlyReads(request) ? [] : devices,
    notBefore: request.notBefore,
    hold: request.rollout?.on_failure === "hold",
    draft: (survey, layout) => draftRequest(request, known, rights, survey, layout),
  };
}

async function inverseDrafter(
  { store, config }: Dependencies,
  key: string,
  rights: Rights,
): Promise<Omit<Drafter, "wire">> {
  const [original, plan, entries] = await Promise.all([
    store.transactions.find("key", key),
    store.transactions.plan(key),
    store.units.entries(key),
  ]);
  if (original?.status !== "success" || !rights.maySee(ownerOf(original.state.caller))) {
    fail("not_authorized", "", "There is no such transaction to take back", "a successful transaction of your own");
  }
  const commits = commitsOf(entries);
  const devices = [...new Set(commits.map(({ unit }) => unit.device))];
  const hasCalls = entries.some(({ unit }) => unit.role === "call" && invokes(unit.call));
  const warnings = hasCalls
    ? ["The transaction's rpcs and actions cannot be taken back; only its configuration is."]
    : [];
  return {
    errors: [],
    forAudit: { undo: original.id },
    steps: (plan?.steps ?? []).map((step) => ({ ...step, operation: `undo ${step.operation}` })),
    leases: devices,
    hold: false,
    async draft(survey, layout) {
      const fleet = await survey.refresh({ ...(await store.models.fleet(config(), devices)), rights }, devices);
      // Before anything is read, since a refusal for changed data shows that data.
      const trespasses = authorizePlan(
        commits.map(({ unit }) => unit),
        fleet,
        rights,
      );
      const snapshot =
        trespasses.length + survey.failures.size === 0
          ? await survey.snapshot(inverseNeeds(commits, fleet), fleet)
          : undefined;
      const errors =
        snapshot && survey.failures.size === 0
          ? planInverse(commits, fleet, snapshot, layout)
          : [...trespasses, ...survey.errorsOf(devices)];
      if (errors.length > 0) return { errors, warnings, fleet };
      const faults = [...authorizePlan(layout.units, fleet, rights), ...survey.unwritable(layout.units, fleet)];
      return { errors: faults, warnings, fleet };
    },
  };
}

export async function drafterFor(dependencies: Dependencies, order: Order, caller: Caller): Promise<Drafter> {
  const rights = new Rights(dependencies.config(), caller);
  const drafter =
    "inverseOf" in order
      ? await inverseDrafter(dependencies, order.inverseOf, rights)
      : await requestDrafter(dependencies, order.operationIr, rights);
  // An operator asks for the messages. A role that is granted them always has them.
  return { ...drafter, wire: rights.has("wire") && (order.wire ?? caller.kind !== "operator") };
}
