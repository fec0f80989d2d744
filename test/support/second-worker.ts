import { fork } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { BIN, type Rig } from "./rig.js";

/** Another worker beside the engine's own. It ends with this process, if it is not killed sooner. */
export async function startSecondWorker(rig: Rig, dist = dirname(dirname(BIN))) {
  const env = { ...process.env, NAIM_CONFIG: rig.file, NAIM_TEMPORAL_ADDRESS: (await rig.engine()).temporal.address };
  const worker = fork(join(dist, "worker/main.js"), {
    env,
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  await once(worker, "message");
  return worker;
}
