// Step 4, Verify: the `after` checks, and a fresh login to prove that management still works.
import { fail } from "../../lib/ir/errors.js";
import type { WriteWork } from "../../lib/ir/plan/unit.js";
import { isDeviceError } from "../device/failure.js";
import { purposeOf } from "../device/purpose.js";
import { enforceChecks } from "./checks.js";
import type { Run } from "./run.js";

async function logInAfresh(run: Run<WriteWork>): Promise<void> {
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

export async function verify(run: Run): Promise<void> {
  if (run.journal.verified) return;
  run.attempt.signal?.throwIfAborted();
  await run.persevere(() => enforceChecks(run, "after"));
  if (run.unit.role === "write" && !run.unit.harmless) await logInAfresh(run as Run<WriteWork>);
  await run.record({ verified: true });
}
