// The saga's steps as Temporal activities. Each can run twice, or on another worker.
import { type IrError, mergeErrors } from "../lib/ir/errors.js";
import type {
  DeviceCheck,
  Ending,
  ForwardStep,
  Gate,
  GateState,
  Outcome,
  Planning,
  SyncFailure,
  SyncInput,
  Task,
} from "../lib/ir/messages.js";
import type { CompensationWork } from "../lib/ir/plan/unit.js";
import { resolutionOf } from "../lib/ir/transaction.js";
import type { Dependencies } from "./dependencies.js";
import { checkDevice } from "./device/check.js";
import { failureOf } from "./device/failure.js";
import { asStep, measured, withHeartbeat } from "./heartbeat.js";
import { syncDevices } from "./models/sync-devices.js";
import { byDevice, claimRuns, worstOf } from "./saga/batch.js";
import { isCommit } from "./saga/commit-state.js";
import { compensateAll, recheckCompensation } from "./saga/compensate.js";
import { settleDoubts } from "./saga/doubt.js";
import { finish } from "./saga/finish.js";
import { goForward } from "./saga/forward.js";
import { lookAtGate } from "./saga/gate.js";
import { lease } from "./saga/lease.js";
import { plan } from "./saga/plan.js";
import type { Run } from "./saga/run.js";
import { runThrough } from "./saga/run-through.js";
import { findUnfinished, untilStopped } from "./saga/stop.js";
import { recheck, undo } from "./saga/undo.js";

export interface Activities {
  syncDevices(input: SyncInput): Promise<SyncFailure[]>;
  checkDevices(devices: readonly string[]): Promise<DeviceCheck[]>;
  plan(key: string, since: number): Promise<Planning>;
  lookAtGate(key: string, gate: Gate): Promise<GateState>;
  /** Takes the leases again after a wait. An undo does not give up; a stopped transaction does. */
  lease(key: string, undoing: boolean): Promise<"held" | "queued" | "stopped">;
  call(task: Task): Promise<Outcome>;
  apply(task: Task): Promise<Outcome>;
  verify(task: Task): Promise<Outcome>;
  confirm(task: Task): Promise<Outcome>;
  save(task: Task): Promise<Outcome>;
  /** "failed" if anything is left. */
  undo(task: Task): Promise<Outcome>;
  compensate(task: Task): Promise<Outcome>;
  cancel(key: string): Promise<boolean>;
  finish(key: string): Promise<Ending>;
}

const isCompensation = (run: Run): run is Run<CompensationWork> => run.unit.role === "compensation";
const outcomeOf = (runs: readonly Run[]): Outcome =>
  worstOf(runs.map(({ journal }) => (journal.left?.length ? "failed" : "done")));

async function leaseAgain(dependencies: Dependencies, key: string, undoing: boolean): ReturnType<Activities["lease"]> {
  const { transactions } = dependencies.store;
  const [transaction, stored] = await Promise.all([findUnfinished(dependencies, key), transactions.plan(key)]);
  if (!transaction || !stored) return "stopped";
  const halt = async (errors: IrError[]): Promise<"stopped"> => {
    await transactions.setState(key, { ...transaction.state, behind: undefined, errors: mergeErrors(errors) });
    return "stopped";
  };
  const wait = async (signal?: AbortSignal): ReturnType<Activities["lease"]> => {
    if (!(await lease(dependencies, transaction, stored.leases, signal))) return "queued";
    // Others have had the devices meanwhile.
    const doubts = undoing ? [] : await settleDoubts(dependencies, stored.leases);
    return doubts.length > 0 ? halt(doubts) : "held";
  };
  if (undoing) return wait();
  return untilStopped(dependencies, transaction, Infinity, wait).catch((error: unknown) =>
    halt([failureOf(error, "")]),
  );
}

async function undoBatch(dependencies: Dependencies, { key, stage, batch }: Task): Promise<Outcome> {
  const transaction = await findUnfinished(dependencies, key);
  if (!transaction) return "failed";
  const runs = (await claimRuns(dependencies, key, { stage, batch })).filter(isCommit);
  const onlyLook = resolutionOf(transaction) === "recheck";
  await byDevice(runs, (own) =>
    Promise.all(own.map(async (run) => (onlyLook ? run.journal.left?.length && recheck(run) : undo(run)))),
  );
  return outcomeOf(runs);
}

async function compensateStage(dependencies: Dependencies, { key, stage }: Task): Promise<Outcome> {
  const transaction = await findUnfinished(dependencies, key);
  if (!transaction) return "failed";
  const runs = (await claimRuns(dependencies, key, { stage })).filter(isCompensation);
  if (resolutionOf(transaction) === "recheck") {
    await byDevice(runs, (own) => Promise.all(own.map(recheckCompensation)));
    return outcomeOf(runs);
  }
  const devices = [...new Set(runs.flatMap(({ unit }) => unit.triggers))];
  await compensateAll(runs, await dependencies.store.units.entries(key, { devices }));
  return outcomeOf(runs);
}

function forwardBatch(dependencies: Dependencies, name: ForwardStep, task: Task): Promise<Outcome> {
  const { key, stage, batch } = task;
  return goForward(dependencies, name, task, async (terms) => {
    if (name !== "save") return claimRuns(dependencies, key, { stage, batch }, terms);
    const devices = (await dependencies.store.transactions.plan(key))?.saves[batch] ?? [];
    return claimRuns(dependencies, key, { devices }, terms);
  });
}

async function planAndGoOn(dependencies: Dependencies, key: string, since: number): Promise<Planning> {
  const planning = await measured("plan", () => plan(dependencies, key, since));
  return "next" in planning ? planning : runThrough(dependencies, key, planning);
}

export function createActivities(dependencies: Dependencies): Activities {
  return {
    syncDevices: (input) => asStep(() => syncDevices(dependencies, input)),
    checkDevices: (devices) => asStep(() => Promise.all(devices.map((name) => checkDevice(dependencies, name)))),
    plan: (key, since) => withHeartbeat(() => planAndGoOn(dependencies, key, since)),
    lookAtGate: (key, gate) => asStep(() => lookAtGate(dependencies, key, gate)),
    lease: (key, undoing) => asStep(() => leaseAgain(dependencies, key, undoing)),
    call: (task) => asStep(() => forwardBatch(dependencies, "call", task)),
    apply: (task) => asStep(() => forwardBatch(dependencies, "apply", task)),
    verify: (task) => asStep(() => forwardBatch(dependencies, "verify", task)),
    confirm: (task) => asStep(() => forwardBatch(dependencies, "confirm", task)),
    save: (task) => asStep(() => forwardBatch(dependencies, "save", task)),
    undo: (task) => asStep(() => undoBatch(dependencies, task)),
    compensate: (task) => asStep(() => compensateStage(dependencies, task)),
    cancel: (key) => dependencies.store.transactions.stop(key, "cancelled"),
    finish: (key) => finish(dependencies, key),
  };
}
