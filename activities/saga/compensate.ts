// The rest of Step 6: declared compensation, in order, for the steps that took effect or may have.
import { destinationOf } from "../../lib/ir/bind/datastore.js";
import { type Entry, mayHaveActed } from "../../lib/ir/journal.js";
import { compensate as compensated } from "../../lib/ir/plan/compensation.js";
import { guardedPaths, readPaths } from "../../lib/ir/plan/footprint.js";
import { type CompensationWork, invokes } from "../../lib/ir/plan/unit.js";
import { showPath } from "../../lib/ir/report/delta.js";
import { diff } from "../../lib/model/data/diff.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { failureOf } from "../device/failure.js";
import { byDevice } from "./batch.js";
import { invoke } from "./call.js";
import { enforceChecks } from "./checks.js";
import { insist, restore } from "./restore.js";
import type { Run } from "./run.js";
import { saveStartup } from "./startup.js";

type Compensation = Run<CompensationWork>;

async function remedy(run: Compensation): Promise<void> {
  const { model, unit } = run;
  const write = unit.remedy;
  if (invokes(write)) return invoke(run, write);
  const wanted = (now: Tree): Tree => compensated(model, now, write, write.kept);
  const paths = readPaths(model, guardedPaths(model, write.kept));
  await insist(run, async () => {
    const session = await run.session();
    if (run.journal.state === "planned") await enforceChecks(run, "before");
    await restore(run, session, {
      datastore: write.datastore,
      paths,
      wanted,
      intended: (running) => [wanted(running)],
      rewritten: true,
    });
    if (session.traits.startup) await saveStartup(run, session, paths);
  });
  await run.record({ state: "done", session: undefined, left: [] });
}

async function compensate(run: Compensation): Promise<void> {
  const { state } = run.journal;
  if (state === "done" || state === "undone") return;
  try {
    await remedy(run);
  } catch (error) {
    const { kind, path } = run.unit.remedy;
    const reason = `The compensation (${kind} ${showPath(run.model, path)}) failed. ${failureOf(error, run.unit.pointer).message}`;
    await run.hangUp();
    await run.record({ left: [{ reason }], session: undefined });
  }
}

/** Reads whether someone has done by hand what a failed compensation should have. No read can tell that of an rpc. */
export async function recheckCompensation(run: Compensation): Promise<void> {
  const write = run.unit.remedy;
  if (!run.journal.left?.length || invokes(write)) return;
  try {
    const { model } = run;
    const paths = readPaths(model, guardedPaths(model, write.kept));
    const now = await run.persevere(
      async () => (await run.session()).read(model, destinationOf(write.datastore), paths),
      () => run.attempt.config.saga.connect_wait,
    );
    const missing = diff(model, now, compensated(model, now, write, write.kept));
    if (missing.length === 0) await run.record({ state: "done", left: [] });
  } catch (error) {
    run.warn(`The compensation could not be checked. ${failureOf(error, "").message}`);
    await run.record();
  }
}

/** The steps that acted, as "operation device". */
function actors(entries: readonly Entry[]): Set<string> {
  return new Set(
    entries.flatMap(({ unit, journal }) => {
      if (unit.role === "compensation" || !mayHaveActed(journal)) return [];
      return (unit.role === "write" ? unit.causes.flat() : unit.operations).map(
        (operation) => `${operation} ${unit.device}`,
      );
    }),
  );
}

/** Later steps first. One compensation runs on its devices side by side, and a failure does not stop the next. */
export async function compensateAll(runs: readonly Compensation[], entries: readonly Entry[]): Promise<void> {
  const acted = actors(entries);
  const due = runs.filter(({ unit }) => unit.triggers.some((device) => acted.has(`${unit.operations[0]} ${device}`)));
  const latestFirst = due.toSorted((a, b) => (b.unit.operations[0] ?? 0) - (a.unit.operations[0] ?? 0));
  const turns = Map.groupBy(latestFirst, ({ unit }) => unit.pointer);
  for (const turn of turns.values()) await byDevice(turn, (own) => Promise.all(own.map(compensate)));
}
