// After the last stage: running is saved to startup, and what a reboot would load is read back.
import { fail } from "../../lib/ir/errors.js";
import type { Outcome } from "../../lib/ir/messages.js";
import { evidencePaths, standingOf } from "../../lib/ir/plan/effect.js";
import { showPath } from "../../lib/ir/report/delta.js";
import type { Change } from "../../lib/model/data/diff.js";
import type { InstancePath } from "../../lib/model/data/path.js";
import { overlapping } from "../../lib/model/data/select.js";
import { attemptStep } from "./batch.js";
import { changesOf, type Commit } from "./commit-state.js";

/** The changes that no later commit on the device has written over. */
function lastingChanges(runs: readonly Commit[]): Change[] {
  const later: InstancePath[] = [];
  return runs.toReversed().flatMap((run) => {
    const isOverwritten = overlapping(later);
    for (const { path } of changesOf(run)) later.push(path);
    return changesOf(run).filter(({ path }) => !isOverwritten(path));
  });
}

async function saveOnce(last: Commit, runs: readonly Commit[]): Promise<void> {
  const { model } = last;
  const session = await last.session();
  const changes = lastingChanges(runs);
  await Promise.all(runs.map((run) => run.record({ saving: true })));
  await session.saveStartup();
  const saved = await session.read(
    model,
    session.traits.readable.includes("startup") ? "startup" : "running",
    evidencePaths(model, changes),
  );
  const lost = changes.find((change) => standingOf(model, saved, change, true) === "before");
  if (lost)
    fail(
      "verification_failed",
      last.unit.pointer,
      `The saved configuration lacks the change to ${showPath(model, lost.path)}`,
      "a device that stays up, and saves",
    );
  await Promise.all(runs.map((run) => run.record({ saved: true })));
}

/** `runs` are one device's commits, in order. */
export async function save(runs: readonly Commit[]): Promise<Outcome> {
  const last = runs.at(-1);
  if (!last || runs.every(({ journal }) => journal.saved)) return "done";
  return attemptStep(last, () => last.persevere(() => saveOnce(last, runs)));
}
