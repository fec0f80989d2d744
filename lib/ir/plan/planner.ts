// Projects the data that was read through a request's stages. A dry run shows this same plan.
import { Draft } from "../../model/data/draft.js";
import type { InstancePath } from "../../model/data/path.js";
import { overlapping } from "../../model/data/select.js";
import type { Data, Tree } from "../../model/data/tree.js";
import { destinationOf } from "../bind/datastore.js";
import type { Guidance } from "../bind/guidance.js";
import type { Bound } from "../bind/operation.js";
import type { Binding } from "../bind/request.js";
import type { Write } from "../bind/write.js";
import { collecting, type IrError } from "../errors.js";
import { violationOf } from "../evaluate.js";
import { type Check, referencesOf } from "../expression.js";
import type { Fleet } from "../fleet.js";
import type { Operation, Request } from "../request/request.js";
import { isRead } from "../schema.js";
import { type Findings, settle, withSecretsLast, writeWork } from "./commit.js";
import { Compensator } from "./compensation.js";
import { writtenBy } from "./footprint.js";
import { byDevice, datastoreFor, writes } from "./needs.js";
import { project, requireTarget } from "./project.js";
import { watchRemovals } from "./removals.js";
import { resolveInvocation, resolveWrite } from "./resolve.js";
import { factsOf, type Snapshot } from "./snapshot.js";
import { acts, type Layout, wavesOf } from "./stages.js";
import type { CallWork, CompensationWork, PlannedWrite, WriteWork } from "./unit.js";

/** What planning learned of one operation on one device, for the preview. */
export interface Observation {
  values?: Data;
  /** Of the nodes that it removes without naming them. */
  removals?: Guidance;
  readonly checks: Map<Check, "satisfied" | "failed">;
}

type Level = readonly Operation[];

const indexOf = ({ intent }: Bound): number => (intent as Operation).index;

export class Planner {
  readonly errors: IrError[] = [];
  readonly warnings: { readonly device: string; readonly text: string }[] = [];
  private readonly observations = new Map<string, Observation>();
  /** By device, all that the levels so far write. */
  private readonly written = new Map<string, InstancePath[]>();
  /** Whether an earlier level can have changed operational state. */
  private stateIsStale = false;

  constructor(
    private readonly request: Request,
    private readonly binding: Binding,
    private readonly fleet: Fleet,
    private readonly snapshot: Snapshot,
    /** Devices that are only read, and could not be reached. */
    private readonly unreadable: ReadonlyMap<string, IrError>,
  ) {}

  observed(operation: number, device: string): Observation {
    const key = `${operation} ${device}`;
    return this.observations.getOrInsertComputed(key, () => ({ checks: new Map() }));
  }

  private onDevice<T>(device: string, step: (findings: Findings) => T): T | undefined {
    const findings: Findings = { errors: [], warnings: [], rights: this.fleet.rights };
    const result = collecting(findings.errors, () => step(findings));
    for (const error of findings.errors) this.errors.push({ ...error, devices: [device] });
    for (const text of findings.warnings) this.warnings.push({ device, text });
    return result;
  }

  /** Evaluates what can be known now, and returns the checks that must run, or run again, with the operation. */
  private check(bound: Bound, device: string, peers: ReadonlyMap<string, unknown>, findings: Findings): Check[] {
    return bound.checks.filter((check) => {
      const references = referencesOf(check.expression);
      if (check.at === "after" || (this.stateIsStale && references.some(({ state }) => state))) return true;
      const violation = violationOf(check, this.snapshot.lookup(device));
      this.observed(indexOf(bound), device).checks.set(check, violation ? "failed" : "satisfied");
      if (violation && check.soft)
        findings.warnings.push(`A soft constraint is not met. ${violation.message}. Wanted: ${check.description}`);
      else if (violation) findings.errors.push(violation);
      // Another device of this level may be changed by the time this one's turn comes.
      return (
        !check.soft &&
        references.every((each) => (each.device ?? device) === device || !peers.has(each.device ?? device))
      );
    });
  }

  private planCommit(
    device: string,
    bounds: readonly Bound<Write>[],
    check: (bound: Bound) => Check[],
    findings: Findings,
  ): [WriteWork, Tree] {
    const { schema } = factsOf(this.fleet, device);
    const datastore = datastoreFor(this.fleet, device, bounds);
    const before = this.snapshot.get(device, destinationOf(datastore));
    const draft = new Draft(schema, before);
    const checks = bounds.flatMap(check);
    const planned: PlannedWrite[] = [];
    const parts = bounds.map((bound) => {
      const { action, intent } = bound;
      collecting(findings.errors, () => {
        requireTarget(draft, action, `${intent.pointer}/target`);
        const write = resolveWrite(action, this.snapshot.lookup(device));
        const removals = watchRemovals(this.fleet, device, bound, draft, findings.errors, () =>
          project(draft, write, intent.pointer),
        );
        Object.assign(this.observed(indexOf(bound), device), { values: write.value, removals });
        for (const each of check({ ...bound, ...removals })) checks.push(each);
        planned.push(write);
      });
      return {
        operation: indexOf(bound),
        pointer: `${intent.pointer}/${action.values ? "values" : "target"}`,
        written: writtenBy(schema, action),
      };
    });
    const { after, changes } = settle(schema, device, before, draft.tree(), parts, findings);
    const pointer = bounds[0]?.intent.pointer ?? "";
    const work = writeWork(this.fleet, {
      device,
      datastore,
      before,
      parts,
      changes: withSecretsLast(schema, changes, planned, before, after),
      checks,
      pointer,
      projected: this.written.has(device),
    });
    this.written.set(device, [...(this.written.get(device) ?? []), ...work.written]);
    return [work, after];
  }

  private planCall(device: string, bound: Bound, checks: Check[]): CallWork {
    const { action, intent, datastore = "running" } = bound;
    const call =
      "input" in action
        ? resolveInvocation(action, this.snapshot.lookup(device))
        : {
            kind: action.kind as "get",
            path: action.path,
            datastore,
            filter: "filter" in action ? action.filter : undefined,
            territory: this.fleet.rights?.readable(device),
          };
    if ("input" in call) this.observed(indexOf(bound), device).values = call.input;
    const { model } = factsOf(this.fleet, device);
    return { role: "call", device, model, operations: [indexOf(bound)], pointer: intent.pointer, checks, call };
  }

  private unreadableCalls(level: Level): CallWork[] {
    return level.flatMap(({ index, pointer, devices }) =>
      devices.flatMap((device): CallWork[] => {
        const unreadable = this.unreadable.get(device);
        const call = { kind: "get", path: [], datastore: "", filter: undefined } as const;
        return unreadable
          ? [{ role: "call", device, model: "", operations: [index], pointer, checks: [], call, unreadable }]
          : [];
      }),
    );
  }

  private planCompensation(level: Level): CompensationWork[] {
    const tests = new Map<string, (path: InstancePath) => boolean>();
    return level
      .filter(({ ir }) => !isRead(ir.operation))
      .flatMap((operation) => {
        const planned = [...byDevice(operation.compensation, this.binding)].flatMap(([device, bounds]) => {
          const isRestored = tests.get(device) ?? overlapping(this.written.get(device) ?? []);
          tests.set(device, isRestored);
          return (
            this.onDevice(device, (findings) => {
              const compensator = new Compensator(this.fleet, this.snapshot, device, bounds, isRestored, findings);
              return bounds.flatMap((bound) => compensator.plan(bound, operation) ?? []);
            }) ?? []
          );
        });
        const places = new Map(operation.compensation.map(({ pointer }, place) => [pointer, place]));
        return planned.sort((a, b) => places.get(a.pointer)! - places.get(b.pointer)!);
      });
  }

  private layOut(
    layout: Layout,
    work: readonly (WriteWork | CallWork)[],
    compensation: readonly CompensationWork[],
  ): void {
    const devices = [...new Set(work.map(({ device }) => device))];
    const { rollout } = this.request;
    const waves = wavesOf(devices, work.some(acts) ? rollout : undefined, this.fleet);
    const waveOf = new Map(waves.flatMap((wave, index) => wave.map((device) => [device, index])));
    const stages = waves.map(() => ({ work: [] as (WriteWork | CallWork)[], compensation: [] as CompensationWork[] }));
    for (const each of work) stages[waveOf.get(each.device) ?? 0]?.work.push(each);
    // A compensation on some other device runs once, with the stage that is undone last.
    for (const each of compensation)
      stages[each.triggers.includes(each.device) ? (waveOf.get(each.device) ?? 0) : 0]?.compensation.push(each);
    stages.forEach((stage, index) =>
      layout.addStage(stage.work, stage.compensation, index > 0 ? (rollout?.pause as number | "approval") : undefined),
    );
  }

  /** Yields after each device, so that a long plan need not block its caller. */
  *plan(layout: Layout): Generator<void> {
    for (const level of this.request.levels) {
      const peers = byDevice(level, this.binding);
      const work: (WriteWork | CallWork)[] = this.unreadableCalls(level);
      const results: [WriteWork, Tree][] = [];
      for (const [device, bounds] of peers) {
        this.onDevice(device, (findings) => {
          const check = (bound: Bound): Check[] => this.check(bound, device, peers, findings);
          if (bounds.every(writes)) results.push(this.planCommit(device, bounds, check, findings));
          else for (const bound of bounds) work.push(this.planCall(device, bound, check(bound)));
        });
        yield;
      }
      const compensation = this.planCompensation(level);
      // Only now, since all operations of a level see the data as it was before the level.
      for (const [commit, after] of results) {
        this.snapshot.set(commit.device, destinationOf(commit.datastore), after);
        work.push(commit);
      }
      yield;
      collecting(this.errors, () => this.layOut(layout, work, compensation));
      this.stateIsStale ||= work.some(acts);
    }
  }
}
