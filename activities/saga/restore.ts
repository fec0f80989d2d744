// The write that an undo makes: it brings a datastore to the state that is wanted, and reads it back.
import type { Session } from "../../lib/devices/session.js";
import { destinationOf } from "../../lib/ir/bind/datastore.js";
import { fail, IrFault } from "../../lib/ir/errors.js";
import { evidencePaths, hasWritten } from "../../lib/ir/plan/effect.js";
import { showPath } from "../../lib/ir/report/delta.js";
import { diff, toEdits } from "../../lib/model/data/diff.js";
import type { InstancePath } from "../../lib/model/data/path.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { isDeviceError } from "../device/failure.js";
import { pause } from "../device/persevere.js";
import { type Intended, lockForEdit, unlock } from "./candidate.js";
import type { Run } from "./run.js";

const TRIES = 3;
const RETRY_MS = 300;

export interface Restoration {
  readonly datastore: string;
  readonly paths: readonly InstancePath[];
  /** What the data at `paths` should be, given what it is under the lock. */
  readonly wanted: (now: Tree) => Tree;
  readonly intended: Intended;
  /** The values are the request's, so the device may hash or trim them. Its own old values must return exactly. */
  readonly rewritten: boolean;
}

/** Returns the data as it was under the lock. Running it twice does no harm. */
export async function restore(
  run: Run,
  session: Session,
  { datastore, paths, wanted, intended, rewritten }: Restoration,
): Promise<Tree> {
  const { model } = run;
  await lockForEdit(run, session, datastore, intended);
  const now = await session.read(model, destinationOf(datastore), paths);
  const changes = diff(model, now, wanted(now));
  if (changes.length > 0) {
    run.transcript.conceal(changes);
    await run.record(run.journal.state === "planned" ? { state: "editing" } : {});
    await session.edit(model, datastore, toEdits(model, changes));
    if (datastore === "candidate") await run.record().then(() => session.commit());
    const result = await session.read(model, destinationOf(datastore), evidencePaths(model, changes));
    const missing = changes.find((change) => !hasWritten(model, result, change, rewritten));
    if (missing)
      fail(
        "verification_failed",
        run.unit.pointer,
        `The device reported no error, but did not store ${showPath(model, missing.path)}`,
        "",
      );
  }
  await unlock(run, session, datastore);
  return now;
}

/** Going forward, a refusal ends the change. An undo has no such way out, so it asks again. */
export async function insist<T>(run: Run, step: () => Promise<T>, awaySeconds?: () => number): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await run.persevere(step, awaySeconds ?? (() => run.attempt.config.saga.recovery_wait));
    } catch (error) {
      const isRefusal =
        isDeviceError(error, "refused") ||
        (error instanceof IrFault && error.error.error_type === "verification_failed");
      if (!isRefusal || tries === TRIES) throw error;
      await pause(RETRY_MS * tries);
    }
  }
}
