// Step 6, Undo: cancel what is pending, write the inverse of what is not, and read back.
// It touches only what we wrote, and only where our value still stands.
import { DeviceError } from "../../lib/devices/device-error.js";
import type { Session } from "../../lib/devices/session.js";
import { type Entry, type Leftover, mayHaveActed } from "../../lib/ir/journal.js";
import { evidencePaths, valueIn } from "../../lib/ir/plan/effect.js";
import type { WriteWork } from "../../lib/ir/plan/unit.js";
import type { Change } from "../../lib/model/data/diff.js";
import { overlapping } from "../../lib/model/data/select.js";
import { failureOf, isDeviceError } from "../device/failure.js";
import { lockForEdit, tidyUp } from "./candidate.js";
import {
  cancelCommit,
  changesOf,
  type Commit,
  intendedBy,
  isOrphaned,
  readEvidence,
  reverted,
  siblingsOf,
  standings,
  waitOutTimer,
} from "./commit-state.js";
import { insist, restore } from "./restore.js";
import { isInStartup, saveStartup, wasWipedOut } from "./startup.js";

const SETTLED = { session: undefined, survivor: undefined, rollback: undefined, inDoubt: false } as const;

/** Leaves no commit of ours pending. Otherwise a read could show what the device is about to take back. */
async function endPending(run: Commit): Promise<Session> {
  const session = await run.session();
  if (!run.journal.rollback || (await isOrphaned(run, session))) return session;
  // A refusal may be a passing one, and asking twice is cheaper than waiting for the timer.
  const isCancelled = (await cancelCommit(run, session)) || (await cancelCommit(run, session));
  const mayBeConfirmed = run.journal.state === "confirming";
  if (!isCancelled && !mayBeConfirmed && standings(run, await readEvidence(run, session)).includes("after"))
    await waitOutTimer(run);
  return run.session();
}

/** A refusal to clean up leaves running as it should be, so it is only a warning. */
async function tidy(run: Commit, session: Session): Promise<void> {
  const attempt = (): Promise<void> => tidyUp(run, session, run.unit.datastore, intendedBy(run));
  await attempt()
    .catch((error: unknown) => (isDeviceError(error, "refused") ? attempt() : Promise.reject(error)))
    .catch(async (error: unknown) => {
      if (!isDeviceError(error, "refused", "busy")) throw error;
      run.warn(`The candidate may still hold this change, uncommitted. ${error.message}`);
      await run.hangUp();
    });
}

async function takeBack(run: Commit): Promise<Leftover[]> {
  const { model, unit, journal } = run;
  const paths = evidencePaths(model, unit.changes);
  const session = await endPending(run);
  if (await wasWipedOut(run, session)) return tidy(run, session).then(() => []);
  let now = await readEvidence(run, session);
  // Without the lock only if nothing of ours is there, or still on its way.
  if (standings(run, now).includes("after") || run.journal.survivor) {
    now = await restore(run, session, {
      datastore: unit.datastore,
      paths,
      wanted: (tree) => reverted(run, tree).tree,
      intended: intendedBy(run),
      rewritten: false,
    });
  } else await tidy(run, session);
  // On the same session: after a restart, running would have the change again.
  if (unit.needsSave && (journal.saving || (await isInStartup(run, session)))) await saveStartup(run, session, paths);
  const { left } = reverted(run, now);
  // A secret that the device hides is back if its commit never became permanent.
  const wasNeverConfirmed = journal.rollback && !["confirming", "done"].includes(journal.state);
  return wasNeverConfirmed ? left.filter(({ change }) => change?.after !== undefined) : left;
}

/** Nothing was committed, so the device is as it was even if it cannot be reached. */
async function abandon(run: Commit): Promise<void> {
  const { connect_wait } = run.attempt.config.saga;
  try {
    if (run.journal.session)
      await run.persevere(
        async () => tidy(run, await run.session()),
        () => connect_wait,
      );
  } catch (error) {
    const { message } = failureOf(error, "");
    if (run.journal.state === "editing") run.warn(`The candidate may still hold this change, uncommitted. ${message}`);
  }
  await run.record({ state: "undone", ...SETTLED });
}

/** The later stages on this device whose own undo has failed. */
async function stuckStages(run: Commit): Promise<Entry<WriteWork>[]> {
  return (await siblingsOf(run)).later.filter(({ journal }) => journal.state !== "undone" && journal.left?.length);
}

/** The changes that those stages lie on top of: undoing them will bring these back, whatever a read shows now. */
function buried(run: Commit, stuck: readonly Entry<WriteWork>[]): Change[] {
  const isCovered = overlapping(stuck.flatMap(({ unit }) => unit.changes.map(({ path }) => path)));
  return changesOf(run).filter(({ path }) => isCovered(path));
}

async function findLeft(run: Commit, cause: string, covered: readonly Change[]): Promise<Leftover[]> {
  const { model, unit } = run;
  const session = await endPending(run);
  const mayYetLand = run.journal.survivor && run.journal.state === "committing" && !run.journal.readBack;
  if (mayYetLand) await lockForEdit(run, session, unit.datastore, intendedBy(run));
  if (await wasWipedOut(run, session)) return tidy(run, session).then(() => []);
  const now = await readEvidence(run, session);
  const isSaved = unit.needsSave && (await isInStartup(run, session));
  await tidy(run, session);
  const stood = standings(run, now);
  const ours = changesOf(run).filter((change, index) => stood[index] === "after" || covered.includes(change));
  const theirs = reverted(run, now).left.filter(({ change }) => !ours.some(({ path }) => path === change?.path));
  const left = [
    ...ours.map((change) => ({ reason: cause, change: { ...change, after: valueIn(model, now, change) } })),
    ...theirs,
  ];
  return isSaved && ours.length === 0
    ? [...left, { reason: "The startup configuration may still have the change" }]
    : left;
}

/** Reads what is left, and writes nothing but the cancel of our own pending commit. */
export async function recheck(run: Commit, cause = "The change is still there"): Promise<void> {
  const stuck = await stuckStages(run);
  try {
    if (stuck.some(({ journal }) => journal.inDoubt))
      throw new DeviceError("unreachable", "A later step has left the device in doubt.");
    const left = await run.persevere(
      () => findLeft(run, cause, buried(run, stuck)),
      () => run.attempt.config.saga.connect_wait,
    );
    await run.record({
      ...SETTLED,
      left,
      tookEffect: mayHaveActed(run.journal),
      ...(left.length === 0 && { state: "undone" }),
    });
  } catch (error) {
    const reason = `It is unknown whether the device has this change. ${failureOf(error, "").message}`;
    await run.hangUp();
    await run.record({ inDoubt: true, left: changesOf(run).map((change) => ({ reason, change })) });
  }
}

/** If the change has cut us off, the device's own timer undoes it, so patience lasts until after that. */
async function outlast(run: Commit): Promise<Leftover[]> {
  const untilTimer = Math.max(0, (run.journal.rollback?.latest ?? 0) - Date.now()) / 1000;
  try {
    return await insist(
      run,
      () => takeBack(run),
      () => untilTimer + run.attempt.config.saga.recovery_wait,
    );
  } catch (error) {
    if (untilTimer === 0 || !isDeviceError(error, "login", "host-key", "busy")) throw error;
    await waitOutTimer(run);
    return insist(run, () => takeBack(run));
  }
}

export async function undo(run: Commit): Promise<void> {
  const { state, left, session } = run.journal;
  const isUntouched = state === "planned" ? !session : state === "done" && run.unit.changes.length === 0;
  if (isUntouched || (state === "undone" && !left?.length)) return;
  if (state === "planned" || state === "editing") return abandon(run);
  const stuck = await stuckStages(run);
  if (stuck.some(({ journal }) => journal.inDoubt) || buried(run, stuck).length > 0)
    return recheck(run, "A later step on this device must be undone first");
  try {
    const leftovers = await outlast(run);
    await run.record({
      state: "undone",
      ...SETTLED,
      saving: false,
      left: leftovers,
      tookEffect: mayHaveActed(run.journal),
    });
  } catch (error) {
    await recheck(run, `The undo failed. ${failureOf(error, "").message}`);
  }
}
