// Step 5, Confirm. A read cannot tell a pending commit from a confirmed one, so first make sure that no timer runs.
import type { Session } from "../../lib/devices/session.js";
import { fail } from "../../lib/ir/errors.js";
import type { Rollback } from "../../lib/ir/journal.js";
import type { Outcome } from "../../lib/ir/messages.js";
import { isDeviceError } from "../device/failure.js";
import { candidateState, lockForEdit, unlock } from "./candidate.js";
import {
  cancelCommit,
  type Commit,
  intendedBy,
  isOrphaned,
  readEvidence,
  standings,
  waitOutTimer,
} from "./commit-state.js";

const MOST_LAPSES = 3;

async function isInPlace(run: Commit, session: Session): Promise<boolean> {
  return standings(run, await readEvidence(run, session)).every(
    (standing) => standing === "after" || standing === "either",
  );
}

/** Whether the device accepted the confirming commit. */
async function sendConfirm(run: Commit, session: Session, { confirmBy }: Rollback): Promise<boolean> {
  // It would commit whatever others have put into the candidate since we lost the lock.
  if (!session.holdsLock && (await candidateState(run, session, intendedBy(run))) === "theirs") return false;
  if (Date.now() > confirmBy) return false;
  const wasSent = run.journal.state === "confirming";
  await run.recordWith(session, { state: "confirming" });
  try {
    await session.confirm(run.persistId);
    return true;
  } catch (error) {
    if (!isDeviceError(error, "refused")) throw error;
    if (!wasSent) run.warn(error.message);
    return false;
  }
}

/** Leaves no commit of ours pending. False if it was rolled back; otherwise a read decides. */
async function endTimer(run: Commit, rollback: Rollback): Promise<boolean> {
  const session = await run.session();
  const wasSent = run.journal.state === "confirming";
  if (await isOrphaned(run, session)) {
    await lockForEdit(run, session, run.unit.datastore, intendedBy(run));
    return wasSent;
  }
  if (await sendConfirm(run, session, rollback)) return true;
  if (await cancelCommit(run, session)) return false;
  // Nothing to confirm and nothing to cancel, well before the timer's end: the confirm whose reply was lost has worked.
  if (wasSent && Date.now() < rollback.confirmBy) return true;
  if (!(await isInPlace(run, session))) return false;
  await waitOutTimer(run);
  return !(await cancelCommit(run, await run.session()));
}

async function confirmOnce(run: Commit): Promise<Outcome> {
  const { rollback, lapses = 0 } = run.journal;
  const mayStand = !rollback || (await endTimer(run, rollback));
  if (mayStand) run.note({ rollback: undefined });
  const session = await run.session();
  if (mayStand && (await isInPlace(run, session))) {
    await unlock(run, session, run.unit.datastore);
    await run.record({ state: "done", session: undefined });
    return "done";
  }
  await run.record({ state: "committing", lapses: lapses + 1, verified: false });
  if (lapses + 1 < MOST_LAPSES) return "lapsed";
  return fail(
    "verification_failed",
    run.unit.pointer,
    `The device dropped the change ${MOST_LAPSES} times before it was confirmed`,
    "a device that stays up",
  );
}

export async function confirm(run: Commit): Promise<Outcome> {
  const { state } = run.journal;
  if (state === "done") return "done";
  if (state !== "pending" && state !== "confirming") return "lapsed";
  // Once a confirm may have gone out, finding out what it did comes before stopping.
  if (state === "pending") run.attempt.signal?.throwIfAborted();
  return run.persevere(() => confirmOnce(run));
}
