// The embedded engine's worker process. lib/engine/worker-process.ts is the other end of its channel.
import { watchConfig } from "../lib/config/config.js";
import { isExposed } from "../lib/config/user-error.js";
import { startWorker } from "./worker.js";

const PULSE_MS = 1000;

// Every step can be resumed, so there is nothing to wait for.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

try {
  const worker = await startWorker(watchConfig(), process.env.NAIM_TEMPORAL_ADDRESS ?? "");
  process.send?.({ doorbell: await worker.answerDoorbell() });
  const pulse = async (): Promise<unknown> =>
    process.send?.((await worker.isBusy().catch(() => true)) ? "busy" : "idle");
  setInterval(() => void pulse(), PULSE_MS);
  await worker.done;
  process.exit(0);
} catch (error) {
  console.error(isExposed(error) ? error.message : error);
  process.exit(1);
}
