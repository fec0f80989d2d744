// Step 5, Confirm. A read cannot tell a pending commit from a confirmed one, so first make sure that no timer runs.
import type { Session } from "../../lib/devices/session.js";
import { fail } from "../../lib/ir/errors.js";
import type { Rollback } from "../../lib/ir/journal.js";
import type { Outcome } from "../../lib/ir/messages.js";
import { isThere } from "../../lib/ir/plan/effect.js";
import { isDeviceError } from "../device/failure.js";
import { candidateState, lockForEdit, unlock } from "./candidate.js";
import {
  cancelCommit,
  type Commit,
  intendedBy,
  isOrphaned,
  readEvidence,
  sendCancel,
  standings,
  waitOutTimer,
} from "./commit-state.js";

const MOST_LAPSES = 3;

/** How a timer has ended. After "somehow", only a read can tell whether the commit stood. */
type Ending = "confirmed" | "cancelled" | "somehow";

/** A change that no read shows, such as a hidden password, is in place only on the device's word. */
async function isInPlace(run: Commit, session: Session, ending: Ending): Promise<boolean> {
  if (ending === "cancelled") return false;
  const stood = standings(run, await readEvidence(run, session));
  return isThere(stood) || (ending === "confirmed" && stood.every((standing) => standing === "either"));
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

/** Leaves no commit of ours pending. */
async function endTimer(run: Commit, rollback: Rollback): Promise<Ending> {
  const session = await run.session();
  const wasSent = run.journal.state === "confirming";
  if (await isOrphaned(run, session)) {
    await lockForEdit(run, session, run.unit.datastore, intendedBy(run));
    return "somehow";
  }
  if (await sendConfirm(run, session, rollback)) {
    // The only proof that the <ok/> was true is that nothing is left to cancel.
    return session.traits.confirmedCommit === "persist" && (await sendCancel(run, session)) ? "somehow" : "confirmed";
  }
  if (await cancelCommit(run, session)) return "cancelled";
  // Nothing to confirm and nothing to cancel, well before the timer's end: the confirm whose reply was lost has worked.
  if (wasSent && Date.now() < rollback.confirmBy) return "somehow";
  if (!(await isInPlace(run, session, "somehow"))) return "cancelled";
  await waitOutTimer(run);
  return (await cancelCommit(run, await run.session())) ? "cancelled" : "somehow";
}

/** The device has dropped the change, so it is applied again. */
export async function lapse(run: Commit): Promise<Outcome> {
  const { lapses = 0 } = run.journal;
  await run.record({ state: "committing", lapses: lapses + 1, verified: false });
  if (lapses + 1 < MOST_LAPSES) return "lapsed";
  return fail(
    "verification_failed",
    run.unit.pointer,
    `The device dropped the change ${MOST_LAPSES} times before it was confirmed`,
    "a device that stays up",
  );
}

async function confirmOnce(run: Commit): Promise<Outcome> {
  const { rollback } = run.journal;
  const ending = rollback ? await endTimer(run, rollback) : "confirmed";
  const session = await run.session();
  const stands = await isInPlace(run, session, ending);
  if (ending !== "cancelled") run.note({ rollback: undefined });
  if (!stands) return lapse(run);
  const witness = await session.identity();
  await unlock(run, session, run.unit.datastore);
  await run.record({ state: "done", session: undefined, witness });
  return "done";
}

export async function confirm(run: Commit): Promise<Outcome> {
  const { state } = run.journal;
  if (state === "done") return "done";
  if (state !== "pending" && state !== "confirming") return "lapsed";
  // Once a confirm may have gone out, finding out what it did comes before stopping.
  if (state === "pending") run.attempt.signal?.throwIfAborted();
  return run.persevere(() => confirmOnce(run));
}
