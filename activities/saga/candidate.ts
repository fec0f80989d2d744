// Locks, and the candidate that we share with everyone else: their edits are neither committed nor discarded.
import { DeviceError } from "../../lib/devices/device-error.js";
import type { Session } from "../../lib/devices/session.js";
import { driftOf } from "../../lib/ir/plan/effect.js";
import { diff } from "../../lib/model/data/diff.js";
import { overlapping } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { failureOf, isDeviceError } from "../device/failure.js";
import type { Run } from "./run.js";

/** The configurations that an interrupted attempt of ours may have left in the candidate, given what is running. */
export type Intended = (running: Tree) => readonly Tree[];

export async function candidateState(
  run: Run,
  session: Session,
  intended: Intended,
): Promise<"clean" | "ours" | "theirs"> {
  const { model } = run;
  const running = await session.read(model, "running", [[]]);
  const candidate = await session.read(model, "candidate", [[]]);
  const dirt = diff(model, running, candidate);
  if (dirt.length === 0) return "clean";
  const explains = (tree: Tree): boolean => {
    const isUnexplained = overlapping(driftOf(model, tree, candidate, true).map(({ path }) => path));
    return !dirt.some(({ path }) => isUnexplained(path));
  };
  return intended(running).some(explains) ? "ours" : "theirs";
}

/** Some devices keep the edits of a session that has died. Returns what was there. */
async function discardOwnDirt(run: Run, session: Session, intended: Intended): ReturnType<typeof candidateState> {
  const state = await candidateState(run, session, intended);
  if (state === "ours") await run.record().then(() => session.discardChanges());
  return state;
}

/** Locks the datastore alone, and leaves a candidate equal to running. */
export async function lockForEdit(run: Run, session: Session, datastore: string, intended: Intended): Promise<void> {
  const isCandidate = datastore === "candidate";
  const mayHaveLeftDirt = isCandidate && run.journal.state !== "planned";
  const wasHeld = session.holdsLock;
  await run.recordWith(session);
  if (isCandidate && !session.traits.lock && (await candidateState(run, session, intended)) === "theirs")
    throw foreignEdits();
  if (!wasHeld) {
    if (run.journal.survivor) await session.evict(run.journal.survivor);
    await session.lock(datastore).catch(async (error: unknown) => {
      if (
        !isDeviceError(error, "busy") ||
        !mayHaveLeftDirt ||
        (await discardOwnDirt(run, session, intended)) !== "ours"
      )
        throw error;
      await session.lock(datastore);
    });
  }
  // With the lock in our hands, no other session's write can land.
  if (session.holdsLock) run.note({ survivor: undefined });
  // Where running can be written directly, the candidate may lag behind it, and a commit would bring the old data back.
  if (isCandidate && (wasHeld || mayHaveLeftDirt || session.traits.writable.includes("running")))
    await session.discardChanges();
}

function foreignEdits(): DeviceError {
  return new DeviceError("busy", "Someone else has uncommitted edits in the candidate. Wait, or ask them to finish.");
}

/** Leaves none of our edits and no lock behind. */
export async function tidyUp(run: Run, session: Session, datastore: string, intended: Intended): Promise<void> {
  if (datastore === "candidate") {
    if (session.holdsLock) await session.discardChanges();
    else if (run.journal.state !== "planned" && (await discardOwnDirt(run, session, intended)) === "theirs")
      run.warn(
        "Someone else has edits in the candidate, so it was left alone. It may still hold this change, uncommitted.",
      );
  }
  await unlock(run, session, datastore);
}

/** If unlocking fails, the end of the session frees the lock. The change stands either way. */
export async function unlock(run: Run, session: Session, datastore: string): Promise<void> {
  if (!session.holdsLock) return;
  const warn = (error: unknown): void => run.warn(`The lock may outlive its session. ${failureOf(error, "").message}`);
  await session.unlock(datastore).catch(() => {});
  if (session.holdsLock) await run.hangUp();
  // The device may not have noticed that the session is gone. A new one makes sure of it.
  if (!session.open)
    await run
      .persevere(
        () => run.session(),
        () => run.attempt.config.saga.connect_wait,
      )
      .catch(warn);
}
