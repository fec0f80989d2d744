// Finding out where a commit stands. An <ok/>, a timeout or a lost connection proves nothing.
import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../lib/devices/session.js";
import { destinationOf } from "../../lib/ir/bind/datastore.js";
import type { Entry } from "../../lib/ir/journal.js";
import { evidencePaths, revert, type Standing, standingOf } from "../../lib/ir/plan/effect.js";
import type { WriteWork } from "../../lib/ir/plan/unit.js";
import { type Change, toEdits } from "../../lib/model/data/diff.js";
import { applyEdits } from "../../lib/model/data/draft.js";
import { formatPath } from "../../lib/model/data/path.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { isDeviceError } from "../device/failure.js";
import { pause } from "../device/persevere.js";
import type { Intended } from "./candidate.js";
import type { Run } from "./run.js";

export type Commit = Run<WriteWork>;

export const isCommit = (run: Run): run is Commit => run.unit.role === "write";

/** Some devices notice that a timer has run out only after a second of silence. */
const QUIET_MS = 2000;

const placeOf = ({ path, order }: Change): string => `${order} ${formatPath(path)}`;

/** After an undo, only what it left: earlier stages have been undone since, and the rest may look like ours again. */
export function changesOf({ journal, unit }: Entry<WriteWork>): readonly Change[] {
  const changes = journal.changes ?? unit.changes;
  if (journal.state !== "undone") return changes;
  const left = new Set(journal.left?.map(({ change }) => change && placeOf(change)));
  return changes.filter((change) => left.has(placeOf(change)));
}

/** The transaction's commits on this device in earlier and in later stages, in order. */
export async function siblingsOf({ attempt, unit }: Commit): Promise<Record<"earlier" | "later", Entry<WriteWork>[]>> {
  const entries = await attempt.dependencies.store.units.entries(attempt.key, { devices: [unit.device] });
  const commits = entries.filter((entry): entry is Entry<WriteWork> => entry.unit.role === "write");
  return {
    earlier: commits.filter((each) => each.unit.stage < unit.stage),
    later: commits.filter((each) => each.unit.stage > unit.stage),
  };
}

export function readEvidence(run: Commit, session: Session): Promise<Tree> {
  return session.read(run.model, destinationOf(run.unit.datastore), evidencePaths(run.model, run.unit.changes));
}

export function standings(run: Commit, tree: Tree): Standing[] {
  return changesOf(run).map((change) => standingOf(run.model, tree, change, run.journal.readBack ?? false));
}

export function reverted(run: Commit, tree: Tree): ReturnType<typeof revert> {
  return revert(run.model, tree, changesOf(run), run.journal.readBack ?? false);
}

/** The change itself, or its inverse. */
export function intendedBy(run: Commit): Intended {
  return (running) => [
    applyEdits(run.model, running, toEdits(run.model, run.unit.changes)),
    reverted(run, running).tree,
  ];
}

/** Whether the confirmed commit, if there is one, belongs to a session other than this one, and so has died with it. */
export async function isOrphaned(run: Commit, session: Session): Promise<boolean> {
  return (
    session.traits.confirmedCommit === "session" &&
    !isDeepStrictEqual(run.journal.rollback?.session, await session.identity())
  );
}

/** False if the device refuses, as it does when no commit of ours is pending. */
export function sendCancel(run: Commit, session: Session): Promise<boolean> {
  return session.cancelCommit(run.persistId).then(
    () => true,
    (error: unknown) => {
      if (isDeviceError(error, "refused")) return false;
      throw error;
    },
  );
}

/** Whether there was a pending commit of ours to cancel. */
export async function cancelCommit(run: Commit, session: Session): Promise<boolean> {
  if (await isOrphaned(run, session)) return false;
  await run.record();
  return sendCancel(run, session);
}

/** Says nothing to the device until its timer has surely run out. */
export async function waitOutTimer(run: Commit): Promise<void> {
  await pause((run.journal.rollback?.latest ?? 0) + QUIET_MS - Date.now(), run.attempt.signal);
}
