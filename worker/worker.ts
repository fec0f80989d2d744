// Wires the workflows and the activities to Temporal.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { createActivities } from "../activities/activities.js";
import { Sessions } from "../activities/device/sessions.js";
import { ModelSync } from "../activities/models/sync.js";
import { Workflows } from "../lib/client/workflows.js";
import type { Config } from "../lib/config/config.js";
import { SessionPool } from "../lib/devices/pool.js";
import { openStore } from "../lib/store/store.js";
import { sendNotices } from "./announcer.js";
import { sweep } from "./sweeper.js";

const SWEEP_MS = 2000;
const BUNDLE = fileURLToPath(new URL("../workflow-bundle.js", import.meta.url));

export interface RunningWorker {
  /** Settles once the worker has stopped. */
  readonly done: Promise<unknown>;
  isBusy(): Promise<boolean>;
}

/** A change under way must not fail because someone is halfway through editing the file. */
function lastGood(config: () => Config): () => Config {
  let good = config();
  return () => {
    try {
      return (good = config());
    } catch {
      return good;
    }
  };
}

export async function startWorker(watched: () => Config, address: string): Promise<RunningWorker> {
  const config = lastGood(watched);
  const { state, temporal } = config();
  const logger = new DefaultLogger("WARN");
  Runtime.install({ logger });
  const [store, workflows] = await Promise.all([openStore(state), Workflows.connect(address, temporal)]);
  const connection = await NativeConnection.connect({ address });
  const pool = new SessionPool({
    // If this cannot be written, neither can the journal, so no write follows.
    onLogin: ({ device, ...details }) => void store.audit.append({ kind: "login", device, details }).catch(() => {}),
  });
  const models = new ModelSync(store.models, (device) => config().devices.get(device)?.yang_dir);
  const sessions = new Sessions(pool, config);
  let isSearchable = await workflows.isSearchable().catch(() => false);
  const worker = await Worker.create({
    connection,
    namespace: temporal.namespace,
    taskQueue: temporal.task_queue,
    workflowBundle: { codePath: BUNDLE },
    activities: createActivities({ config, store, models, sessions, isSearchable: () => isSearchable }),
    // Transactions that queue for a device must leave room for the one that has it.
    maxConcurrentActivityTaskExecutions: 2000,
    maxHeartbeatThrottleInterval: "1s",
    stickyQueueScheduleToStartTimeout: "1s",
  });
  const stopped = new AbortController();
  const repeatedly = async (name: string, chore: () => Promise<void>): Promise<void> => {
    while (!stopped.signal.aborted) {
      await chore().catch((error: unknown) => logger.warn(`${name} failed`, { error }));
      await sleep(SWEEP_MS, undefined, { signal: stopped.signal }).catch(() => {});
    }
  };
  const running = Promise.all([
    worker.run().finally(() => stopped.abort()),
    repeatedly("The sweep", () => sweep(store, workflows)),
    repeatedly("Dropping old sessions", () => sessions.dropOvertaken()),
    repeatedly("Looking for the search attributes", async () => void (isSearchable = await workflows.isSearchable())),
    repeatedly("The webhook", () => sendNotices(store, config())),
  ]);
  return {
    done: running.then(() => Promise.all([pool.close(), workflows.close(), connection.close(), store.close()])),
    isBusy: async () =>
      worker.getStatus().numInFlightActivities > 0 || (await store.transactions.unfinished()).length > 0,
  };
}
