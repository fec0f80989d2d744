// Declared compensation. Data that the transaction wrote always returns to what it really was,
// so only the rest of a compensation is kept.
import { diff } from "../../model/data/diff.js";
import { applyEdits, Draft } from "../../model/data/draft.js";
import { toEdits } from "../../model/data/diff.js";
import { formatPath, type InstancePath, nodeAt } from "../../model/data/path.js";
import { overlapping, pick } from "../../model/data/select.js";
import type { Tree } from "../../model/data/tree.js";
import { walk } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { constraintReads } from "../../model/validate/change.js";
import { destinationOf } from "../bind/datastore.js";
import type { Bound } from "../bind/operation.js";
import type { Write } from "../bind/write.js";
import { listNames } from "../errors.js";
import type { Fleet } from "../fleet.js";
import { showPath } from "../report/delta.js";
import type { Operation } from "../request/request.js";
import { type Findings, settle } from "./commit.js";
import { hasWritten } from "./effect.js";
import { readPaths, touchedBy, writtenBy } from "./footprint.js";
import { datastoreFor, writes } from "./needs.js";
import { project, requireTarget } from "./project.js";
import { resolveInvocation, resolveWrite } from "./resolve.js";
import { factsOf, type Snapshot } from "./snapshot.js";
import type { CompensationWork, PlannedWrite } from "./unit.js";

type Remedy = CompensationWork["remedy"];

/** The configuration after the part of `write` that lies within `kept`. */
export function compensate(
  model: Model,
  tree: Tree,
  write: PlannedWrite,
  kept: readonly InstancePath[],
  pointer = "",
): Tree {
  const draft = new Draft(model, tree);
  project(draft, write, pointer);
  const isKept = overlapping(kept);
  return applyEdits(
    model,
    tree,
    toEdits(
      model,
      diff(model, tree, draft.tree()).filter(({ path }) => isKept(path)),
    ),
  );
}

function localNeeds(model: Model, write: Write): InstancePath[] {
  const touched = touchedBy(model, write);
  const anchor = typeof write.insert === "object" ? [[...write.path.slice(0, -1), write.insert.anchor]] : [];
  return [...readPaths(model, [...touched, ...constraintReads(model, touched, 0)]), ...anchor];
}

function unnamed(model: Model, { path, value }: PlannedWrite, paths: readonly InstancePath[]): InstancePath[] {
  const given = value === undefined ? [] : Array.from(walk(nodeAt(model, path), path, value), (each) => each.path);
  const named = new Set([path, ...given].map(formatPath));
  return paths.filter((each) => !named.has(formatPath(each)));
}

/** Plans the compensations that one step has on one device, in order. */
export class Compensator {
  private readonly model: Model;
  private readonly trees = new Map<string, Tree>();

  constructor(
    private readonly fleet: Fleet,
    /** As the inverse will leave it. */
    private readonly snapshot: Snapshot,
    private readonly device: string,
    private readonly bounds: readonly Bound[],
    /** Whether the transaction has written at a path so far. */
    private readonly isRestored: (path: InstancePath) => boolean,
    private readonly findings: Findings,
  ) {
    this.model = factsOf(fleet, device).schema;
  }

  /** Only what these compensations need, however long the lists that they write in. */
  private tree(destination: string): Tree {
    const paths = (): InstancePath[] =>
      this.bounds.filter(writes).flatMap(({ action }) => localNeeds(this.model, action));
    return this.trees.get(destination) ?? pick(this.model, this.snapshot.get(this.device, destination), paths());
  }

  private warnOfGuesses(
    destination: string,
    write: PlannedWrite,
    replaced: readonly InstancePath[],
    pointer: string,
  ): void {
    const before = pick(this.model, this.snapshot.get(this.device, destination), replaced);
    const guesses = diff(
      this.model,
      before,
      compensate(this.model, before, { ...write, insert: undefined }, replaced),
      // Secrets are not compared, or the warning would test a guess.
    ).filter((change) => !hasWritten(this.model, before, change, true));
    if (guesses.length === 0) return;
    const paths = listNames(guesses.map(({ path }) => showPath(this.model, path)));
    this.findings.warnings.push(
      `The compensation at ${pointer} differs from what was really there, at ${paths}. An undo restores what was there.`,
    );
  }

  private planWrite(bound: Bound<Write>, step: number): Remedy | undefined {
    const { model, device } = this;
    const { action, intent } = bound;
    const datastore = datastoreFor(this.fleet, device, [bound]);
    const write = resolveWrite(action, this.snapshot.lookup(device));
    const written = writtenBy(model, action);
    const kept = written.filter((path) => !this.isRestored(path));
    this.warnOfGuesses(destinationOf(datastore), write, written.filter(this.isRestored), intent.pointer);
    if (kept.length === 0) return undefined;
    const before = this.tree(destinationOf(datastore));
    // The step may itself be why a target comes or goes, so only a missing entry to update is an error.
    if (action.kind === "update") requireTarget(new Draft(model, before), action, `${intent.pointer}/target`);
    const parts = [{ operation: step, pointer: intent.pointer, written: kept }];
    const { after, changes } = settle(
      model,
      device,
      before,
      compensate(model, before, write, kept, intent.pointer),
      parts,
      this.findings,
    );
    this.trees.set(destinationOf(datastore), after);
    const isKept = overlapping(kept);
    const dropped = changes.map(({ path }) => path).filter((path) => !isKept(path));
    return { ...write, datastore, kept, displaced: [...unnamed(model, write, kept), ...dropped] };
  }

  /** Undefined if the inverse takes its place entirely. */
  plan(bound: Bound, { index, devices }: Operation): CompensationWork | undefined {
    const { device } = this;
    const { action, intent, checks } = bound;
    const lookup = this.snapshot.lookup(device);
    const remedy = writes(bound)
      ? this.planWrite(bound, index)
      : "input" in action
        ? resolveInvocation(action, lookup)
        : undefined;
    const triggers = intent.devices === devices || devices.includes(device) ? [device] : devices;
    const { model } = factsOf(this.fleet, device);
    return (
      remedy && {
        role: "compensation",
        device,
        model,
        operations: [index],
        pointer: intent.pointer,
        checks,
        triggers,
        remedy,
      }
    );
  }
}
