// Step 4, Verify: the `after` checks, and a fresh login to prove that management still works.
import { fail, IrFault } from "../../lib/ir/errors.js";
import type { Outcome } from "../../lib/ir/messages.js";
import { isGone } from "../../lib/ir/plan/effect.js";
import { isDeviceError } from "../device/failure.js";
import { purposeOf } from "../device/purpose.js";
import { enforceChecks } from "./checks.js";
import { type Commit, readEvidence, standings } from "./commit-state.js";
import { lapse } from "./confirm.js";
import type { Run } from "./run.js";

async function logInAfresh(run: Commit): Promise<void> {
  const { dependencies, config } = run.attempt;
  // While our own session lives the device is up, so a login that fails is no passing fault: cancel while we can.
  const patience = (): number => (run.connected ? config.saga.connect_wait : config.saga.recovery_wait);
  try {
    dependencies.sessions.release(
      await run.persevere(() => dependencies.sessions.login(run.unit.device, purposeOf(run.unit)), patience),
    );
  } catch (error) {
    if (!isDeviceError(error, "unreachable", "lost", "login", "host-key")) throw error;
    fail(
      "verification_failed",
      run.unit.pointer,
      `No new login works since the change. ${error.message}`,
      "a change that leaves management open",
    );
  }
}

/** A check says nothing of a change that the device has dropped, as it does when it restarts. */
async function wasDropped(run: Run): Promise<boolean> {
  if (run.journal.state !== "pending" || run.attempt.signal?.aborted) return false;
  const commit = run as Commit;
  return run.persevere(async () => isGone(standings(commit, await readEvidence(commit, await run.session()))));
}

export async function verify(run: Run): Promise<Outcome> {
  if (run.journal.state === "committing") return "lapsed";
  if (run.journal.verified) return "done";
  run.attempt.signal?.throwIfAborted();
  try {
    await run.persevere(() => enforceChecks(run, "after"));
  } catch (error) {
    if (error instanceof IrFault && (await wasDropped(run))) return lapse(run as Commit);
    throw error;
  }
  if (run.unit.role === "write" && !run.unit.harmless) await logInAfresh(run as Commit);
  await run.record({ verified: true });
  return "done";
}
