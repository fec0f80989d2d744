// Preconditions and constraints against live data.
import { IrFault } from "../../lib/ir/errors.js";
import { violationOf } from "../../lib/ir/evaluate.js";
import { type Check, referencesOf } from "../../lib/ir/expression.js";
import { Needs, Snapshot } from "../../lib/ir/plan/snapshot.js";
import { gather } from "../device/gather.js";
import { pause } from "../device/persevere.js";
import type { Run } from "./run.js";

const POLL_MS = 500;

async function violations(run: Run, checks: readonly Check[]): Promise<Map<Check, IrFault>> {
  const { dependencies, config, signal } = run.attempt;
  const own = run.unit.device;
  const referred = checks.flatMap(({ expression }) => referencesOf(expression)).map(({ device }) => device ?? own);
  const fleet = await dependencies.store.models.fleet(config, [...new Set(referred)]);
  const [needs, snapshot] = [new Needs(fleet), new Snapshot(fleet)];
  needs.addReferences(own, checks);
  for (const device of needs.devices.keys()) {
    if (device === own) await gather(await run.session(), own, needs, fleet, snapshot);
    else
      await dependencies.sessions.reading(device, (session) => gather(session, device, needs, fleet, snapshot), signal);
  }
  const found = checks.map((check) => [check, violationOf(check, snapshot.lookup(own))] as const);
  return new Map(found.flatMap(([check, error]) => (error ? [[check, new IrFault(error)]] : [])));
}

/** Each check must hold at some time within its `within`. A soft one that does not only warns. */
export async function enforceChecks(run: Run, at: Check["at"]): Promise<void> {
  const started = Date.now();
  let open = run.unit.checks.filter((check) => check.at === at);
  while (open.length > 0) {
    const elapsed = Date.now() - started;
    const failed = await violations(run, open);
    open = [...failed.keys()].filter(({ within }) => at === "after" && elapsed < within * 1000);
    for (const [check, fault] of failed) {
      if (open.includes(check)) continue;
      if (!check.soft) throw fault;
      run.warn(`A soft constraint is not met. ${fault.message}. Wanted: ${check.description}`);
    }
    if (open.length > 0) await pause(POLL_MS, run.attempt.signal);
  }
}
