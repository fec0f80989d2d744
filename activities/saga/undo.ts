// Step 6, Undo: cancel what is pending, write the inverse of what is not, and read back.
// It touches only what we wrote, and only where our value still stands.
import type { Session } from "../../lib/devices/session.js";
import { type Leftover, mayHaveActed } from "../../lib/ir/journal.js";
import { evidencePaths, valueIn } from "../../lib/ir/plan/effect.js";
import { failureOf, isDeviceError } from "../device/failure.js";
import { tidyUp } from "./candidate.js";
import {
  cancelCommit,
  changesOf,
  type Commit,
  intendedBy,
  isOrphaned,
  readEvidence,
  reverted,
  standings,
  waitOutTimer,
} from "./commit-state.js";
import { insist, restore } from "./restore.js";

const SETTLED = { session: undefined, rollback: undefined, inDoubt: false } as const;

/** Leaves no commit of ours pending. Otherwise a read could show what the device is about to take back. */
async function endPending(run: Commit): Promise<Session> {
  const session = await run.session();
  if (!run.journal.rollback || (await isOrphaned(run, session))) return session;
  const isCancelled = await cancelCommit(run, session);
  const mayBeConfirmed = run.journal.state === "confirming";
  if (!isCancelled && !mayBeConfirmed && standings(run, await readEvidence(run, session)).includes("after"))
    await waitOutTimer(run);
  return run.session();
}

/** A refusal to clean up leaves running as it should be, so it is only a warning. */
async function tidy(run: Commit, session: Session): Promise<void> {
  await tidyUp(run, session, run.unit.datastore, intendedBy(run)).catch(async (error: unknown) => {
    if (!isDeviceError(error, "refused", "busy")) throw error;
    run.warn(`The candidate may still hold this change, uncommitted. ${error.message}`);
    await run.hangUp();
  });
}

async function takeBack(run: Commit): Promise<Leftover[]> {
  const { model, unit } = run;
  const session = await endPending(run);
  let now = await readEvidence(run, session);
  // Without the lock only if nothing of ours is there, or still on its way.
  if (standings(run, now).includes("after") || !run.alone) {
    const paths = evidencePaths(model, unit.changes);
    now = await restore(run, session, {
      datastore: unit.datastore,
      paths,
      wanted: (tree) => reverted(run, tree).tree,
      intended: intendedBy(run),
      rewritten: false,
    });
  } else await tidy(run, session);
  if (unit.needsSave && (run.journal.state === "done" || run.journal.saving))
    await run.record().then(async () => (await run.session()).saveStartup());
  const { left } = reverted(run, now);
  // A secret that the device hides is back if its commit never became permanent.
  return run.journal.rollback && !["confirming", "done"].includes(run.journal.state)
    ? left.filter(({ change }) => change?.after !== undefined)
    : left;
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

/** Reads what is left, and writes nothing but the cancel of our own pending commit. */
export async function recheck(run: Commit, cause = "The change is still there"): Promise<void> {
  const { connect_wait } = run.attempt.config.saga;
  try {
    const now = await run.persevere(
      async () => {
        const session = await endPending(run);
        return readEvidence(run, session).finally(() => tidy(run, session));
      },
      () => connect_wait,
    );
    const stood = standings(run, now);
    const remains = changesOf(run).filter((_, index) => stood[index] === "after");
    const left = [
      ...remains.map((change) => ({ reason: cause, change: { ...change, after: valueIn(run.model, now, change) } })),
      ...reverted(run, now).left,
    ];
    if (run.journal.saving && left.length === 0)
      left.push({ reason: "The startup configuration may still have the change" });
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
  const isUntouched = run.unit.changes.length === 0 || (state === "planned" && !session);
  if (isUntouched || (state === "undone" && !left?.length)) return;
  if (state === "planned" || state === "editing") return abandon(run);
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
