// The plan that takes a finished transaction back.
import type { Change } from "../../model/data/diff.js";
import { constraintReads } from "../../model/validate/change.js";
import { confineChange } from "../access/territory.js";
import { destinationOf } from "../bind/datastore.js";
import { type IrError, irError } from "../errors.js";
import type { Fleet } from "../fleet.js";
import type { Entry, Leftover } from "../journal.js";
import { describeChange } from "../report/delta.js";
import { type Findings, type Part, settle, writeWork } from "./commit.js";
import { evidencePaths, revert } from "./effect.js";
import { readPaths } from "./footprint.js";
import { factsOf, Needs, type Snapshot } from "./snapshot.js";
import type { Layout } from "./stages.js";
import type { WriteWork } from "./unit.js";

type Commit = Entry<WriteWork>;

/** The commits that changed something, last first. */
export function commitsOf(entries: readonly Entry[]): Commit[] {
  return entries
    .filter((entry): entry is Commit => entry.unit.role === "write" && entry.journal.tookEffect === true)
    .reverse();
}

const contentPaths = (changes: readonly Change[]): Change["path"][] =>
  changes.filter(({ order }) => !order).map(({ path }) => path);

export function inverseNeeds(commits: readonly Commit[], fleet: Fleet): Needs {
  const needs = new Needs(fleet);
  for (const { unit } of commits) {
    const { schema } = factsOf(fleet, unit.device);
    const constraints = readPaths(schema, constraintReads(schema, contentPaths(unit.changes)));
    needs.add(unit.device, destinationOf(unit.datastore), [...evidencePaths(schema, unit.changes), ...constraints]);
  }
  return needs;
}

function partsOf({ operations, changes, causes }: WriteWork): Part[] {
  const written = new Map(operations.map((operation) => [operation, [] as Change["path"][]]));
  changes.forEach(({ path, order }, index) => {
    if (!order) written.get(causes[index]?.[0] ?? -1)?.push(path);
  });
  return Array.from(written, ([operation, paths]) => ({ operation, pointer: "", written: paths }));
}

export function planInverse(commits: readonly Commit[], fleet: Fleet, snapshot: Snapshot, layout: Layout): IrError[] {
  const errors: IrError[] = [];
  const stages = new Map<number, WriteWork[]>();
  const seen = new Set<string>();
  for (const { unit, journal } of commits) {
    const { device, datastore } = unit;
    const { schema } = factsOf(fleet, device);
    const ours = journal.changes ?? unit.changes;
    const before = snapshot.get(device, destinationOf(datastore));
    const { tree, left } = revert(schema, before, ours, true);
    const findings: Findings = {
      errors: left.map((leftover) => conflict(fleet, device, ours, leftover)),
      warnings: [],
      rights: fleet.rights,
    };
    const parts = partsOf(unit);
    const { after, changes } = settle(schema, device, before, tree, parts, findings);
    for (const error of findings.errors) errors.push({ ...error, devices: [device] });
    snapshot.set(device, destinationOf(datastore), after);
    const work = writeWork(fleet, {
      device,
      datastore,
      before,
      parts,
      changes,
      checks: [],
      pointer: "",
      projected: seen.has(device),
    });
    seen.add(device);
    stages.getOrInsert(unit.stage, []).push(work);
  }
  for (const work of stages.values()) layout.addStage(work.reverse(), []);
  return errors;
}

function conflict(fleet: Fleet, device: string, ours: readonly Change[], { reason, change }: Leftover): IrError {
  const written = ours.find(({ path }) => path === change?.path)?.after;
  const { schema } = factsOf(fleet, device);
  const seen = change && confineChange(schema, fleet.rights?.readable(device), { ...change, before: written });
  const since = seen ? describeChange(schema, seen) : "";
  return irError(
    "precondition_failed",
    "",
    `${reason}: ${since}`,
    "the data as the transaction left it; else state the change that you want",
  );
}
