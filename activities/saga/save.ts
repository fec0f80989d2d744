// After the last stage: running is saved to startup, and what a reboot would load is read back.
import type { Outcome } from "../../lib/ir/messages.js";
import { evidencePaths, standingOf } from "../../lib/ir/plan/effect.js";
import type { Change } from "../../lib/model/data/diff.js";
import type { InstancePath } from "../../lib/model/data/path.js";
import { overlapping } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { attemptStep } from "./batch.js";
import { changesOf, type Commit } from "./commit-state.js";
import { makeUpForRestart, notSaved, saveStartup } from "./startup.js";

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
  await makeUpForRestart(last, session, runs);
  await Promise.all(runs.map((run) => run.record({ saving: true })));
  const changes = lastingChanges(runs);
  const isThere = (tree: Tree): boolean =>
    changes.every((change) => ["after", "either"].includes(standingOf(model, tree, change, true)));
  const saved = await saveStartup(last, session, evidencePaths(model, changes), isThere);
  const lost = changes.find((change) => standingOf(model, saved, change, true) === "before");
  if (lost) notSaved(last, lost.path);
  await Promise.all(runs.map((run) => run.record({ saved: true, session: undefined })));
}

/** `runs` are one device's commits, in order. */
export async function save(runs: readonly Commit[]): Promise<Outcome> {
  const last = runs.at(-1);
  if (!last || runs.every(({ journal }) => journal.saved)) return "done";
  return attemptStep(last, () => last.persevere(() => saveOnce(last, runs)));
}
