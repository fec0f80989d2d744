// Holds a request, and then its plan, against the caller's rights.
import type { Change } from "../../model/data/diff.js";
import { type InstancePath, nodeAt, wholeList } from "../../model/data/path.js";
import type { Data } from "../../model/data/tree.js";
import { walk } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import type { Bound } from "../bind/operation.js";
import type { Binding } from "../bind/request.js";
import { type IrError, irError, mergeErrors } from "../errors.js";
import { type Expression, referencesOf } from "../expression.js";
import { type Fleet, modelOf } from "../fleet.js";
import type { Unit } from "../plan/unit.js";
import { showPath } from "../report/delta.js";
import { intentsOf, type Request } from "../request/request.js";
import { isRead, type OperationKind } from "../schema.js";
import { secretKeys } from "../scrub.js";
import type { Permission, Rights } from "./rights.js";
import { extentOf, type Territory } from "./territory.js";

export const permissionFor = (kind: OperationKind): Permission => (isRead(kind) ? "read" : kind);

function refusal(at: string, device: string, what: string): IrError {
  return {
    ...irError(
      "not_authorized",
      at,
      `Your role does not allow ${what}`,
      "a request within your role, or a wider role from the operator",
    ),
    devices: [device],
  };
}

/** Before any device is contacted. */
export function authorizeDevices({ operations }: Request, rights: Rights): IrError[] {
  if (rights.unlimited) return [];
  const errors = intentsOf(operations).flatMap(({ ir, pointer, devices }) =>
    devices
      .filter((device) => !rights.reaches(permissionFor(ir.operation), device))
      .map((device) => refusal(`${pointer}/context/device`, device, `${ir.operation} on this device`)),
  );
  return mergeErrors(errors);
}

/** The first node of new data that is out of bounds. A parent need only lead to something that is allowed. */
function trespass(
  model: Model,
  territory: Territory,
  path: InstancePath,
  data: Data | undefined,
): InstancePath | undefined {
  const extent = extentOf(model, territory, path);
  if (extent !== "part") return extent === "none" ? path : undefined;
  for (const { node, path: here } of walk(nodeAt(model, path), path, data ?? {})) {
    if (!node.dataParent?.keys.includes(node.member) && extentOf(model, territory, here) === "none") return here;
  }
  return undefined;
}

/** Naming an entry by a secret key would tell whether a guess at it is right. */
const hasSecretKey = (model: Model, path: InstancePath): boolean => secretKeys(model, path).length > 0;

function guess(at: string, device: string): IrError {
  return {
    ...irError("not_authorized", at, "The path names an entry by a key that is secret", "the whole list, without keys"),
    devices: [device],
  };
}

function* targetErrors({ action, intent }: Bound, device: string, rights: Rights): Generator<IrError> {
  const { kind, path, node } = action;
  const at = `${intent.pointer}/target`;
  if (isRead(kind) && hasSecretKey(node.model, path)) yield guess(at, device);
  const fields = "filter" in action && action.filter && "fields" in action.filter ? action.filter.fields : [];
  if (fields.some((field) => hasSecretKey(node.model, field))) yield guess(`${intent.pointer}/filter/fields`, device);
  if (rights.unlimited) return;
  const territory = rights.territory(permissionFor(kind), device);
  const extent = extentOf(node.model, territory, path);
  // What a delete or replace would remove is not in the request, so all of the subtree must be allowed.
  const needsAll = kind !== "create" && kind !== "update" && !isRead(kind);
  const outside =
    "insert" in action && !needsAll
      ? trespass(node.model, territory, path, action.values?.data)
      : extent === "none"
        ? path
        : undefined;
  if (outside) yield refusal(at, device, `${kind} of ${showPath(node.model, outside)}`);
  else if (needsAll && extent !== "all")
    yield refusal(at, device, `${kind} of all that lies below ${showPath(node.model, path)}`);
  // A place in a list is relative to the other entries, and tells whether they exist.
  else if ("insert" in action && action.insert && extentOf(node.model, territory, wholeList(path)) !== "all")
    yield refusal(`${intent.pointer}/insert`, device, `a change to the order of ${node.path}`);
}

function* referenceErrors(
  { action, checks, intent }: Bound,
  own: string,
  fleet: Fleet,
  rights: Rights,
): Generator<IrError> {
  const deferred = "values" in action ? (action.values?.deferred.values() ?? []) : [];
  // The model's own preconditions are the operator's, and point at the target.
  const stated: { pointer: string; expression: Expression }[] = [
    ...checks.filter(({ pointer }) => pointer !== `${intent.pointer}/target`),
    ...deferred,
  ];
  for (const { pointer, expression } of stated) {
    for (const { device = own, path } of referencesOf(expression)) {
      const model = modelOf(fleet, device);
      if (model && hasSecretKey(model, path)) yield guess(pointer, device);
      if (model && !rights.unlimited && extentOf(model, rights.territory("read", device), path) !== "all") {
        yield refusal(pointer, device, `a read of ${showPath(model, path)}`);
      }
    }
  }
}

/** Operations, compensations, preconditions and references alike. */
export function authorizeBinding({ bound }: Binding, fleet: Fleet, rights: Rights): IrError[] {
  const errors: IrError[] = [];
  for (const byDevice of bound.values()) {
    const seen = new Set<Bound>();
    for (const [device, each] of byDevice) {
      if (rights.unlimited && seen.has(each)) continue;
      seen.add(each);
      errors.push(...targetErrors(each, device, rights), ...referenceErrors(each, device, fleet, rights));
    }
  }
  return mergeErrors(errors);
}

function isAllowed(model: Model, territory: Territory, { path, before, after }: Change): boolean {
  return before === undefined ? !trespass(model, territory, path, after) : extentOf(model, territory, path) === "all";
}

const ANY_WRITE: readonly Permission[] = ["create", "update", "replace", "delete"];

/**
 * Every change in the plan, since a write also changes what it does not name: another case of a choice, a node whose
 * `when` turns false, the order of a list. An inverse has no `kindOf`: any right to write the data will do.
 */
export function authorizePlan(
  units: readonly Unit[],
  fleet: Fleet,
  rights: Rights,
  kindOf?: (operation: number) => Permission,
): IrError[] {
  if (rights.unlimited) return [];
  const errors = units.flatMap((unit) => {
    const model = (): Model => fleet.open(unit.model);
    const refuse = (): IrError[] => [
      refusal(unit.pointer, unit.device, "all that this would change: it reaches data that the request does not name"),
    ];
    if (unit.role === "compensation" && "kept" in unit.remedy) {
      const territory = rights.territory(unit.remedy.kind, unit.device);
      return unit.remedy.displaced.some((path) => extentOf(model(), territory, path) !== "all") ? refuse() : [];
    }
    const permissions = (index: number): readonly Permission[] =>
      kindOf && unit.role === "write" ? (unit.causes[index] ?? []).map(kindOf) : ANY_WRITE;
    const isCovered = (change: Change, index: number): boolean =>
      permissions(index).some((each) => isAllowed(model(), rights.territory(each, unit.device), change));
    return unit.role === "write" && !unit.changes.every(isCovered) ? refuse() : [];
  });
  return mergeErrors(errors);
}
