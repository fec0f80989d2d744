import type { Command } from "commander";
import { UserError } from "../../lib/config/user-error.js";
import type { Address } from "../../mcp-server/http/listen.js";
import { monitorOption } from "../address.js";
import { globalOptions, print } from "../output.js";
import { withExamples } from "../usage.js";

async function runWorker({ monitor }: { monitor?: Address }, command: Command): Promise<void> {
  const { config: file, json } = globalOptions(command);
  const config = (await import("../../lib/config/config.js")).watchConfig(file);
  const { address, task_queue } = config().temporal;
  if (!address)
    throw new UserError(
      `The embedded engine has a worker of its own. To use an outside Temporal, set temporal.address in ${config().file}.`,
    );
  const [{ startWorker }, { startMonitor }] = await Promise.all([
    import("../../worker/worker.js"),
    import("../../lib/telemetry/monitor.js"),
  ]);
  let probe = (): Promise<void> => Promise.reject(new UserError("The worker is starting."));
  if (monitor) await startMonitor(monitor, () => probe());
  const worker = await startWorker(config, address);
  probe = () => worker.probe();
  print(json, { task_queue }, () => `Working on the task queue ${task_queue}`);
  await worker.done;
  // A step that is still running stops here, as in a crash, and another worker goes on from its journal.
  process.exit();
}

export function register(program: Command): void {
  withExamples(program.command("worker"), "naim worker", "naim worker --monitor 9464")
    .description("run transactions for an outside Temporal cluster, until SIGTERM or SIGINT")
    .addOption(monitorOption())
    .action(runWorker);
}
