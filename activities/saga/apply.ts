// Step 3, Apply: lock, check, edit, commit confirmed, read back. It can start again from any state of the journal.
import type { Session } from "../../lib/devices/session.js";
import { confineChange, extentOf } from "../../lib/ir/access/territory.js";
import { destinationOf } from "../../lib/ir/bind/datastore.js";
import { fail } from "../../lib/ir/errors.js";
import type { Rollback } from "../../lib/ir/journal.js";
import { driftOf, hasWritten, isGone, isThere, valueIn } from "../../lib/ir/plan/effect.js";
import { guardedPaths, readPaths } from "../../lib/ir/plan/footprint.js";
import { brief, deltaOf, describeChange, showPath } from "../../lib/ir/report/delta.js";
import { isSecret } from "../../lib/model/annotations/secret.js";
import { type Change, sameData, toEdits } from "../../lib/model/data/diff.js";
import { nodeAt } from "../../lib/model/data/path.js";
import { pick } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { isDeviceError } from "../device/failure.js";
import { lockForEdit } from "./candidate.js";
import { enforceChecks } from "./checks.js";
import {
  cancelCommit,
  changesOf,
  type Commit,
  intendedBy,
  readEvidence,
  siblingsOf,
  standings,
} from "./commit-state.js";
import { makeUpForRestart } from "./startup.js";

/** Never confirm in the last sixth of the timer: some devices take a late confirm for a new commit. */
const SAFE_SHARE = 5 / 6;

async function requireSameModel(run: Commit, session: Session): Promise<void> {
  const { store, models } = run.attempt.dependencies;
  const { device, model, moduleSetId, pointer } = run.unit;
  if (session.moduleSetId === moduleSetId) return;
  const facts = await models.ensure(device, session, (await store.models.facts([device])).get(device));
  if (facts.model !== model)
    fail("drift", pointer, "The device's YANG modules have changed since the plan", "the same request again");
}

function readTouched({ model, unit }: Commit, session: Session): Promise<Tree> {
  return session.read(model, destinationOf(unit.datastore), readPaths(model, guardedPaths(model, unit.written)));
}

function drifted({ model, unit }: Commit, drift: Change, since: string): never {
  const isHidden = unit.territory && extentOf(model, unit.territory, drift.path) === "none";
  const what = isHidden
    ? "your role may not read it"
    : describeChange(model, confineChange(model, unit.territory, drift));
  const message = `Someone else has changed the data since ${since}: ${what}`;
  return fail("drift", unit.pointer, message, "the same request again, if it still applies");
}

/** The touched data must still be the before-image, and the preconditions must still hold. */
async function requireAsPlanned(run: Commit, now: Tree): Promise<void> {
  const { model, unit } = run;
  const [drift] = driftOf(model, unit.before, pick(model, now, guardedPaths(model, unit.written)), unit.projected);
  if (drift) drifted(run, drift, "the plan");
  await enforceChecks(run, "before");
}

/** Makes what the device has stored the after-image, and fails unless that is the change. */
async function readBack(run: Commit, now: Tree): Promise<void> {
  const { model, unit } = run;
  const stood = standings(run, now);
  const changes = changesOf(run).map((change) => ({ ...change, after: valueIn(model, now, change) }));
  const missing = unit.changes.find((change) => !hasWritten(model, now, change, true));
  const tookEffect =
    run.journal.tookEffect === true ||
    !missing ||
    stood.some((standing) => standing === "after" || standing === "other");
  for (const { path, before, after } of missing ? [] : changes) {
    const node = nodeAt(model, path);
    if (isSecret(node) && sameData(node, before, after))
      run.warn(`The device accepted ${showPath(model, path)}, but a read cannot confirm it.`);
  }
  await run.record({ state: missing ? "committing" : "pending", changes, readBack: true, tookEffect });
  if (!missing) return;
  const {
    path,
    before: stored,
    after: written,
  } = deltaOf(model, confineChange(model, unit.territory, { ...missing, before: valueIn(model, now, missing) }));
  const message = `The device reported no error, but ${missing.order ? "the order of " : ""}${path} reads back as ${brief(stored)}`;
  fail("verification_failed", unit.pointer, message, brief(written));
}

function timerFor(session: Session, identity: Rollback["session"], seconds: number): Rollback {
  const [now, ms] = [Date.now(), session.confirmTimeout(seconds) * 1000];
  return {
    earliest: now + ms,
    latest: now + ms + session.replyTimeoutMs,
    confirmBy: now + ms * SAFE_SHARE,
    session: identity,
  };
}

async function write(run: Commit, session: Session, now: Tree): Promise<void> {
  const { model, unit, attempt } = run;
  const edits = toEdits(model, unit.changes);
  const changes = unit.changes.map((change) => ({ ...change, before: valueIn(model, now, change) }));
  if (unit.datastore !== "candidate") {
    await run.record({ state: "committing", changes, readBack: false });
    return session.edit(model, unit.datastore, edits);
  }
  await run.record({ state: "editing" });
  await session.edit(model, "candidate", edits);
  attempt.signal?.throwIfAborted();
  const rollback =
    session.traits.confirmedCommit === "none"
      ? undefined
      : timerFor(session, await session.identity(), run.confirmTimeout);
  const sentAt = Date.now();
  await run.record({ state: "committing", changes, readBack: false, rollback });
  await session.commit(rollback && { timeout: run.confirmTimeout, persistId: run.persistId });
  // The reply narrows down when the timer began.
  if (rollback) run.note({ rollback: { ...rollback, latest: rollback.earliest + Date.now() - sentAt } });
}

/** After a commit whose reply was lost, or that has lapsed: whether it is there. If not, nothing of it is. */
async function findLostCommit(run: Commit, session: Session): Promise<boolean> {
  const now = await readEvidence(run, session);
  const stood = standings(run, now);
  // It may be ours with someone's edit on top, so the undo must look at it.
  const altered = changesOf(run)[stood.indexOf("other")];
  if (altered)
    drifted(run, { ...altered, before: altered.after, after: valueIn(run.model, now, altered) }, "it was written");
  if (stood.includes("after")) await readBack(run, now);
  // A commit can be pending and not show, as with a password that the device hides: take it back, to send it again.
  else if (run.journal.rollback && (session.traits.confirmedCommit === "persist" || !isGone(stood)))
    await cancelCommit(run, session);
  return stood.includes("after");
}

async function applyOnce(run: Commit): Promise<void> {
  const { unit } = run;
  const session = await run.session();
  await requireSameModel(run, session);
  const wasSent = run.journal.state === "committing";
  const mayHaveLostStages =
    session.traits.startup && unit.stage > 0 && !(wasSent && isThere(standings(run, await readEvidence(run, session))));
  if (mayHaveLostStages) await makeUpForRestart(run, session, (await siblingsOf(run)).earlier);
  // A pending commit can keep us from locking, so look first.
  if (wasSent && session.traits.confirmedCommit === "persist" && (await findLostCommit(run, session))) return;
  if (unit.changes.length === 0) {
    await requireAsPlanned(run, await readTouched(run, session));
    return run.record({ state: "done", session: undefined });
  }
  await lockForEdit(run, session, unit.datastore, intendedBy(run));
  // Only the lock proves that an earlier session's request is no longer on its way.
  if (wasSent && (await findLostCommit(run, session))) return;
  if (wasSent) await run.record({ state: "editing", rollback: undefined });
  const now = await readTouched(run, session);
  await requireAsPlanned(run, now);
  await write(run, session, now).catch(async (error: unknown) => {
    // A device may refuse and still keep part of the change.
    if (isDeviceError(error, "refused") && run.journal.state === "committing") await noteRemains(run, session);
    throw error;
  });
  await readBack(run, await readEvidence(run, session));
}

async function noteRemains(run: Commit, session: Session): Promise<void> {
  const now = await readEvidence(run, session);
  const tookEffect =
    run.journal.tookEffect === true ||
    standings(run, now).some((standing) => standing === "after" || standing === "other");
  const changes = changesOf(run).map((change) => ({ ...change, after: valueIn(run.model, now, change) }));
  await run.record({ changes, readBack: true, tookEffect });
}

export async function apply(run: Commit): Promise<void> {
  if (["pending", "confirming", "done"].includes(run.journal.state)) return;
  run.attempt.signal?.throwIfAborted();
  await run.persevere(() => applyOnce(run));
}
