// The dry run's eight parts (draft-feng-netconf-naim-op, "dry-run Semantics") and the delta.
import { toEdits } from "../../model/data/diff.js";
import { nodeAt } from "../../model/data/path.js";
import type { Data, Json } from "../../model/data/tree.js";
import { redact } from "../../model/annotations/secret.js";
import type { Model } from "../../model/schema.js";
import { fillIn } from "../bind/values.js";
import type { Guidance } from "../bind/guidance.js";
import type { Bound } from "../bind/operation.js";
import type { Binding } from "../bind/request.js";
import { listNames } from "../errors.js";
import type { DeviceFacts, Fleet } from "../fleet.js";
import { type Entry, UNTOUCHED } from "../journal.js";
import { datastoreFor, writes } from "../plan/needs.js";
import type { Observation } from "../plan/planner.js";
import { factsOf } from "../plan/snapshot.js";
import { type CompensationWork, invokes, type Unit, type WriteWork } from "../plan/unit.js";
import type { Request } from "../request/request.js";
import { showPath } from "./delta.js";
import { alike, count, type Delta, type Report, stepName } from "./report.js";
import { deltasOf } from "./results.js";

type Rows<T> = readonly ({ readonly devices: readonly string[] } & T)[];
type StepRows<T> = Rows<{ readonly step: string } & T>;

export interface PreviewParts {
  readonly targets: StepRows<{ operation: string; target: string }>;
  readonly values: StepRows<{ values: Json }>;
  readonly datastore: Rows<{ datastore: string; safety_net?: string }>;
  readonly preconditions: StepRows<{
    check: string;
    at: string;
    soft?: true;
    status: "satisfied" | "failed" | "planned" | "ask_the_user";
  }>;
  readonly messages: Rows<{ stage: number; summary: string; wire?: string }>;
  readonly compensation: StepRows<{ summary: string }>;
  readonly side_effects: StepRows<{ effect: string }>;
  readonly limitations: readonly string[];
  readonly delta: StepRows<{ changes: readonly Delta[] }>;
}

export type Preview = Report & Partial<PreviewParts>;

export const LIMITATIONS = {
  dryRun: [
    "This is the data as it was read just now, without a lease or a lock. It is read again when the change is applied.",
    "The devices were not asked to check the change, and may refuse it for reasons that their YANG does not state.",
    "Side effects are those that the annotations name; there may be others.",
  ],
  planOnly: [
    "No device was contacted. The delta, expressions, preconditions and constraints on other data are not known.",
  ],
} as const;

function safetyNet({ confirmedCommit }: DeviceFacts, datastore: string): string {
  if (datastore !== "candidate") return "none on the device; naim undoes by writing the inverse";
  return confirmedCommit
    ? "confirmed commit: the device rolls back by itself unless naim confirms"
    : "atomic commit; naim undoes by writing the inverse";
}

function valuesOf({ action }: Bound, computed: Data | undefined): Json | undefined {
  if (!("values" in action) || !action.values) return undefined;
  return redact(
    "input" in action ? action.input : action.node,
    computed ?? fillIn(action.values, () => "<expression>"),
  );
}

function guidance<Part extends keyof Guidance>(
  bound: Guidance,
  seen: Observation | undefined,
  part: Part,
): Guidance[Part][number][] {
  return [...bound[part], ...(seen?.removals?.[part] ?? [])];
}

/** The parts that come from the request itself. `observed` adds what reading the devices showed. */
export function requestParts(
  request: Request,
  { bound }: Binding,
  fleet: Fleet,
  observed?: (operation: number, device: string) => Observation,
): Pick<PreviewParts, "targets" | "values" | "datastore" | "preconditions" | "side_effects"> {
  const all = request.operations.flatMap((operation) =>
    Array.from(bound.get(operation) ?? [], ([device, each]) => ({
      device,
      each,
      step: stepName(operation.index),
      seen: observed?.(operation.index, device),
    })),
  );
  const rows = <T extends object>(row: (item: (typeof all)[number]) => readonly T[]): Rows<T> =>
    alike(all.flatMap((item) => row(item).map((cells) => [item.device, cells] as const)));
  return {
    targets: rows(({ step, each: { action } }) => [
      { step, operation: action.kind, target: showPath(action.node.model, action.path) },
    ]),
    values: rows(({ step, each, seen }) =>
      [valuesOf(each, seen?.values)].flatMap((values) => (values === undefined ? [] : [{ step, values }])),
    ),
    datastore: rows(({ device, each }) => {
      if (!writes(each)) return each.datastore ? [{ datastore: each.datastore }] : [];
      const datastore = datastoreFor(fleet, device, [each]);
      return [{ datastore, safety_net: safetyNet(factsOf(fleet, device), datastore) }];
    }),
    preconditions: rows<Omit<PreviewParts["preconditions"][number], "devices">>(({ step, each, seen }) => [
      ...guidance(each, seen, "checks").map((check) => ({
        step,
        check: check.description,
        at: check.at,
        ...(check.soft && { soft: true as const }),
        status: seen?.checks.get(check) ?? ("planned" as const),
      })),
      ...guidance(each, seen, "manualChecks").map((check) => ({
        step,
        check,
        at: "before",
        status: "ask_the_user" as const,
      })),
    ]),
    side_effects: rows(({ step, each, seen }) =>
      guidance(each, seen, "sideEffects").map((effect) => ({ step, effect })),
    ),
  };
}

function messageSummary(unit: Unit, fleet: Fleet): string | undefined {
  if (unit.role === "compensation") return undefined;
  const facts = factsOf(fleet, unit.device);
  if (unit.role === "call") {
    return `${unit.call.kind} ${showPath(facts.schema, unit.call.path)}${invokes(unit.call) ? ", sent at most once" : ""}`;
  }
  if (unit.changes.length === 0) return "read only: there is nothing to change";
  const isConfirmed = unit.datastore === "candidate" && facts.confirmedCommit;
  const messages = [
    `lock ${unit.datastore}`,
    "read",
    `edit ${count(toEdits(facts.schema, unit.changes).length, "node")}`,
    unit.datastore === "candidate" && (isConfirmed ? "commit confirmed" : "commit"),
    "read back",
    !unit.harmless && "log in afresh",
    isConfirmed && "confirm",
    "unlock",
    unit.needsSave && "save to startup",
  ];
  return messages.filter(Boolean).join(", ");
}

function describeRemedy(model: Model, remedy: CompensationWork["remedy"]): string {
  const node = nodeAt(model, remedy.path);
  const [holder, data] = invokes(remedy)
    ? [node.children.find(({ kind }) => kind === "input") ?? node, remedy.input]
    : [node, remedy.value];
  const values = data === undefined ? "{}" : JSON.stringify(redact(holder, data));
  return `${remedy.kind} ${showPath(model, remedy.path)}${values === "{}" ? "" : ` with ${values}`}`;
}

function* compensationSummaries(
  unit: Unit,
  fleet: Fleet,
  deltas: ReadonlyMap<number, Delta[]>,
): Generator<[number, string]> {
  const [operation = 0] = unit.operations;
  if (unit.role === "call" && invokes(unit.call))
    yield [operation, `The ${unit.call.kind} itself cannot be taken back`];
  if (unit.role === "compensation") {
    yield [operation, `Then, as declared: ${describeRemedy(factsOf(fleet, unit.device).schema, unit.remedy)}`];
  }
  for (const [each, delta] of deltas) {
    const paths = (isNew: boolean): string[] =>
      delta.filter(({ before }) => (before === null) === isNew).map(({ path }) => path);
    if (paths(true).length > 0) yield [each, `Remove ${listNames(paths(true))}`];
    if (paths(false).length > 0) yield [each, `Restore ${listNames(paths(false))}`];
  }
}

/** The parts that come from the plan. `wire` gives a commit's exact message, for those who may see it. */
export function planParts(
  units: readonly Unit[],
  fleet: Fleet,
  wire?: (unit: Unit<WriteWork>) => string | undefined,
): Pick<PreviewParts, "messages" | "compensation" | "delta"> {
  const planned = units
    .filter((unit) => !(unit.role === "call" && unit.unreadable))
    .map((unit) => {
      const entry = { unit, journal: UNTOUCHED } as Entry<WriteWork>;
      return {
        unit,
        deltas: unit.role === "write" ? deltasOf(fleet.open(unit.model), entry) : new Map<number, Delta[]>(),
      };
    });
  const rows = <T extends object>(row: (item: (typeof planned)[number]) => readonly T[]): Rows<T> =>
    alike(planned.flatMap((item) => row(item).map((cells) => [item.unit.device, cells] as const)));
  return {
    messages: rows(({ unit }) => {
      const [summary, exact] = [messageSummary(unit, fleet), unit.role === "write" ? wire?.(unit) : undefined];
      return summary ? [{ stage: unit.stage + 1, summary, ...(exact && { wire: exact }) }] : [];
    }),
    compensation: rows(({ unit, deltas }) =>
      Array.from(compensationSummaries(unit, fleet, deltas), ([operation, summary]) => ({
        step: stepName(operation),
        summary,
      })),
    ),
    delta: rows(({ deltas }) => Array.from(deltas, ([operation, changes]) => ({ step: stepName(operation), changes }))),
  };
}

export function previewSummary({ delta }: Pick<PreviewParts, "delta">): string {
  const devices = new Set(delta.flatMap((row) => row.devices));
  const changes = delta.reduce((sum, row) => sum + row.changes.length * row.devices.length, 0);
  const outcome =
    changes > 0 ? `make ${count(changes, "change")} on ${count(devices.size, "device")}` : "change no configuration";
  return `Dry run: nothing was written. Applying this would ${outcome}.`;
}
