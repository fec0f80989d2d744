// Plans a request against data in memory, as the worker does against devices.
import { FIRST_CONFIG } from "../../lab/lab-module.js";
import { LAB_YANG } from "../../lab/module-set.js";
import { bindRequest } from "../../lib/ir/bind/request.js";
import { mergeErrors } from "../../lib/ir/errors.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import { needsOf } from "../../lib/ir/plan/needs.js";
import { Planner } from "../../lib/ir/plan/planner.js";
import { retrievalPaths, retrieved } from "../../lib/ir/plan/retrieval.js";
import { Snapshot } from "../../lib/ir/plan/snapshot.js";
import { Layout } from "../../lib/ir/plan/stages.js";
import { requestParts } from "../../lib/ir/report/preview.js";
import { readRequest } from "../../lib/ir/request/request.js";
import { toEdits } from "../../lib/model/data/diff.js";
import { applyEdits } from "../../lib/model/data/draft.js";
import { uniquePaths } from "../../lib/model/data/path.js";
import { pick } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { modelOf } from "../../lib/model/open-model.js";
import type { Model } from "../../lib/model/schema.js";
import { compileYang } from "../../lib/yang/compile.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";

const { documents } = compileYang(readYangFolder(LAB_YANG));

export const annotated = (nodes: Record<string, object>) =>
  modelOf(documents, { annotate: (path: string) => nodes[path] });
export const iface = (name: string) => `/ietf-interfaces:interfaces/interface[name='${name}']`;
export const labModel = modelOf(documents);

export function fleetOf(model: Model, names = ["r1"]): Fleet {
  const facts = {
    model: "m",
    moduleSetId: "s",
    readable: ["running", "candidate", "operational"],
    writable: ["candidate", "running"],
    confirmedCommit: true,
    startup: false,
  };
  return {
    devices: new Map(names.map((name) => [name, {}])),
    groups: new Map([["all", names]]),
    facts: new Map(names.map((name) => [name, facts])),
    open: () => model,
  };
}

/** Each device has `data`, and shows only what is asked for. */
export function plan(operationIr: unknown, data: Tree = FIRST_CONFIG, fleet = fleetOf(labModel)) {
  const model = fleet.open("m");
  const request = readRequest(operationIr, fleet);
  const binding = bindRequest(request, fleet);
  if (binding.errors.length > 0) return { errors: binding.errors };
  const snapshot = new Snapshot(fleet);
  for (const [device, datastores] of needsOf(request, binding, fleet).devices)
    for (const [datastore, paths] of datastores) snapshot.set(device, datastore, pick(model, data, uniquePaths(paths)));
  const [planner, layout] = [new Planner(request, binding, fleet, snapshot, new Map()), new Layout(100)];
  Array.from(planner.plan(layout));
  const units: any[] = layout.units;
  const commits = units.filter(({ role, device }) => role === "write" && device === "r1");
  return {
    errors: mergeErrors(planner.errors),
    warnings: planner.warnings.map(({ text }) => text),
    units,
    after: commits.reduce((tree, { changes }) => applyEdits(model, tree, toEdits(model, changes)), data),
    read: () => retrieved(model, units[0].call, pick(model, data, retrievalPaths(model, units[0].call))),
    preview: () => requestParts(request, binding, fleet, (operation, device) => planner.observed(operation, device)),
  };
}
