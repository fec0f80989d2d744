// Everything that must be read before a request can be planned: just what it touches and refers to.
import { constraintReads } from "../../model/validate/change.js";
import { destinationOf } from "../bind/datastore.js";
import type { Bound } from "../bind/operation.js";
import type { Binding } from "../bind/request.js";
import type { Write } from "../bind/write.js";
import type { Fleet } from "../fleet.js";
import type { Intent, Request } from "../request/request.js";
import { guardedPaths, readPaths, touchedBy } from "./footprint.js";
import { possibleChecks } from "./removals.js";
import { factsOf, Needs } from "./snapshot.js";
import type { InstancePath } from "../../model/data/path.js";
import type { Model } from "../../model/schema.js";

export const writes = (bound: Bound): bound is Bound<Write> => "insert" in bound.action;

/** The operations of one commit share the datastore that any of them names. */
export function datastoreFor(fleet: Fleet, device: string, together: readonly Bound[]): string {
  return together.find(({ datastore }) => datastore)?.datastore ?? factsOf(fleet, device).writable[0] ?? "running";
}

/** The bound operations of a level, by device. */
export function byDevice(level: readonly Intent[], { bound }: Binding): Map<string, Bound[]> {
  const devices = new Map<string, Bound[]>();
  for (const [device, each] of level.flatMap((operation) => [...(bound.get(operation) ?? [])])) {
    devices.getOrInsert(device, []).push(each);
  }
  return devices;
}

const footprints = new WeakMap<Write, InstancePath[]>();

/** What a write and the constraints on it depend on. Like devices share one bound write, and so this answer. */
function dependenciesOf(model: Model, write: Write): InstancePath[] {
  const known = footprints.get(write);
  if (known) return known;
  const touched = touchedBy(model, write);
  const paths = readPaths(model, [
    ...guardedPaths(model, touched),
    ...constraintReads(model, touched, write.path.length),
  ]);
  footprints.set(write, paths);
  return paths;
}

export function needsOf(request: Request, binding: Binding, fleet: Fleet): Needs {
  const needs = new Needs(fleet);
  const add = (device: string, together: readonly Bound[]): void => {
    const datastore = destinationOf(datastoreFor(fleet, device, together));
    for (const bound of together) {
      const deferred = "values" in bound.action ? (bound.action.values?.deferred.values() ?? []) : [];
      needs.addReferences(device, [...bound.checks.filter(({ at }) => at === "before"), ...deferred]);
      if (!writes(bound)) continue;
      needs.add(device, datastore, dependenciesOf(factsOf(fleet, device).schema, bound.action));
      needs.addReferences(device, possibleChecks(fleet, device, bound.action));
    }
  };
  for (const level of request.levels) for (const [device, together] of byDevice(level, binding)) add(device, together);
  for (const intent of request.operations.flatMap(({ compensation }) => compensation)) {
    for (const [device, bound] of binding.bound.get(intent) ?? []) add(device, [bound]);
  }
  return needs;
}
