// How the embedded worker is run. Over its IPC channel it sends its doorbell's port once it polls, then "busy" or
// "idle" every second, and it exits when the channel closes.
import { type ChildProcess, fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "./keeper.js";
import type { Launch } from "./launch.js";

export class WorkerProcess implements Service {
  readonly name = "The worker";
  readonly silentSeconds = 6;
  readonly graceMs = 3000;
  /** Its last word, which stands if it dies: the work is still there. */
  busy = false;
  /** The Temporal server that it was started for. */
  address: string | undefined;
  doorbell: number | undefined;

  constructor(
    private readonly launch: Launch,
    readonly log: string,
    private readonly servingAddress: () => string | undefined,
    private readonly changed: () => void,
  ) {}

  async prepare(): Promise<(alive: () => void) => ChildProcess> {
    while (!(this.address = this.servingAddress())) await sleep(10);
    const env = { ...process.env, NAIM_CONFIG: this.launch.config, NAIM_TEMPORAL_ADDRESS: this.address };
    return (alive) =>
      fork(this.launch.worker, { env, stdio: ["ignore", "pipe", "pipe", "ipc"] }).on("message", (message) => {
        if (message === "busy" || message === "idle") this.busy = message === "busy";
        else this.doorbell = (message as { doorbell: number }).doorbell;
        alive();
        this.changed();
      });
  }
}
