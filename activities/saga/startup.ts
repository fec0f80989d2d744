// Devices that keep a change over a restart only once running has been saved to startup.
import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../lib/devices/session.js";
import { fail } from "../../lib/ir/errors.js";
import type { Entry } from "../../lib/ir/journal.js";
import { evidencePaths, isGone, replay } from "../../lib/ir/plan/effect.js";
import type { WriteWork } from "../../lib/ir/plan/unit.js";
import { showPath } from "../../lib/ir/report/delta.js";
import { isSecret } from "../../lib/model/annotations/secret.js";
import { type Change, diff } from "../../lib/model/data/diff.js";
import { type InstancePath, nodeAt } from "../../lib/model/data/path.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { walk } from "../../lib/model/data/walk.js";
import type { Model } from "../../lib/model/schema.js";
import { changesOf, type Commit, intendedBy, siblingsOf, standings } from "./commit-state.js";
import { restore } from "./restore.js";
import type { Run } from "./run.js";

const showsStartup = (session: Session): boolean => session.traits.readable.includes("startup");

function writesSecret(model: Model, changes: readonly Change[]): boolean {
  return changes.some(
    ({ path, after }) =>
      after !== undefined && [...walk(nodeAt(model, path), path, after)].some(({ node }) => isSecret(node)),
  );
}

export function notSaved({ model, unit }: Run, path: InstancePath): never {
  const message = `The saved configuration is not as it should be at ${showPath(model, path)}`;
  return fail("verification_failed", unit.pointer, message, "a device that stays up, and saves");
}

/** Returns what a restart would load at `paths`. Unless that is `isExpected`, it must equal running. */
export async function saveStartup(
  run: Run,
  session: Session,
  paths: readonly InstancePath[],
  isExpected?: (saved: Tree) => boolean,
): Promise<Tree> {
  const { model } = run;
  await run.record();
  await session.saveStartup();
  const saved = await session.read(model, showsStartup(session) ? "startup" : "running", paths);
  if (!showsStartup(session) || isExpected?.(saved)) return saved;
  const [difference] = diff(model, saved, await session.read(model, "running", paths));
  return difference ? notSaved(run, difference.path) : saved;
}

/** Whether a restart may bring the change back. Anyone may have saved it, not only we. */
export async function isInStartup(run: Commit, session: Session): Promise<boolean> {
  const { model, unit, journal } = run;
  if (!showsStartup(session)) return journal.state === "done";
  return standings(run, await session.read(model, "startup", evidencePaths(model, unit.changes))).includes("after");
}

/** Whether a restart has taken the commit along with earlier ones. Judged alone, it would look half there. */
export async function wasWipedOut(run: Commit, session: Session): Promise<boolean> {
  const { model, unit } = run;
  const earlier = unit.needsSave && unit.stage > 0 ? (await siblingsOf(run)).earlier.map(changesOf) : [];
  if (earlier.length === 0) return false;
  const now = await session.read(model, "running", evidencePaths(model, [...earlier.flat(), ...unit.changes]));
  const replayed = replay(model, now, earlier);
  const stood = standings(run, replayed);
  // Nothing of ours is left in a leaf that someone else has set. In an entry, something may be.
  const isOverwritten = changesOf(run).map(
    ({ path }, index) => stood[index] === "other" && nodeAt(model, path).kind === "leaf",
  );
  return replayed !== now && isGone(stood.filter((_, index) => !isOverwritten[index]));
}

/** Makes those of the device's finished commits again that a restart has wiped out before they were saved. */
export async function makeUpForRestart(
  run: Commit,
  session: Session,
  finished: readonly Entry<WriteWork>[],
): Promise<void> {
  const { model } = run;
  const unsaved = finished.filter(({ unit }) => unit.needsSave);
  const last = unsaved.at(-1);
  // Session ids start again after a restart, so only the time of the login proves that it is the same one.
  if (!last || (last.journal.witness?.loginTime && isDeepStrictEqual(last.journal.witness, await session.identity())))
    return;
  const commits = unsaved.map(changesOf);
  const paths = evidencePaths(model, commits.flat());
  const wanted = (now: Tree): Tree => replay(model, now, commits);
  const now = await session.read(model, "running", paths);
  const [lost] = diff(model, now, wanted(now));
  if (!lost) return;
  // It writes what was read back, which lacks any secret that the device hides.
  if (unsaved.some(({ unit }) => writesSecret(model, unit.changes))) notSaved(run, lost.path);
  run.warn("The device had lost the change before it was saved, as after a restart, so it was made again.");
  const intended = (running: Tree): Tree[] => [wanted(running), ...intendedBy(run)(running)];
  await restore(run, session, { datastore: last.unit.datastore, paths, wanted, intended, rewritten: false });
}
