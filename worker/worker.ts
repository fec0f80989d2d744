// Wires the workflows and the activities to Temporal.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { GracefulShutdownPeriodExpiredError, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { createActivities } from "../activities/activities.js";
import { Sessions } from "../activities/device/sessions.js";
import { ModelSync } from "../activities/models/sync.js";
import { targetOf } from "../lib/client/target.js";
import { Workflows } from "../lib/client/workflows.js";
import type { Config } from "../lib/config/config.js";
import { UserError } from "../lib/config/user-error.js";
import { type LoginEvent, SessionPool } from "../lib/devices/pool.js";
import { openStore, type Store } from "../lib/store/store.js";
import { log } from "../lib/telemetry/log.js";
import { metrics } from "../lib/telemetry/metrics.js";
import { sendNotices } from "./announcer.js";
import { answerDoorbell } from "./doorbell.js";
import { SearchAttributes } from "./search-attributes.js";
import { sweep } from "./sweeper.js";
import { temporalLog } from "./temporal-log.js";

const SWEEP_MS = 2000;
/** After SIGTERM, steps under way are cancelled after `grace`. `force` is under the 30 s that Kubernetes allows. */
const SHUTDOWN = { grace: "2s", force: "25s" } as const;
const BUNDLE = fileURLToPath(new URL("../workflow-bundle.js", import.meta.url));

export interface RunningWorker {
  /** Settles once the worker has stopped. */
  readonly done: Promise<unknown>;
  isBusy(): Promise<boolean>;
  /** For the embedded engine. Returns the port. */
  answerDoorbell(): Promise<number>;
  /** Rejects unless it takes work, and the store and Temporal answer. */
  probe(): Promise<void>;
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

function noteLogin(store: Store, { device, ...details }: LoginEvent): void {
  metrics.logins.inc({ result: details.ok ? "ok" : "failed" });
  if (!details.ok) log.warn({ device }, "A login failed; the audit trail has the cause");
  // If this cannot be written, neither can the journal, so no write follows.
  void store.audit.append({ kind: "login", device, details }).catch(() => {});
}

/** Sessions stay open under a step that still runs, or it would take their end for the device's fault. */
function leaveUnfinished(error: unknown): void {
  if (!(error instanceof GracefulShutdownPeriodExpiredError)) throw error;
  log.warn("Stopping with steps under way. Another worker takes them over");
}

/** It stops on SIGTERM or SIGINT. The caller must end the process once it is done. */
export async function startWorker(watched: () => Config, address: string): Promise<RunningWorker> {
  const config = lastGood(watched);
  const { state, store: storeSettings, temporal } = config();
  const [store, workflows] = await Promise.all([openStore(state, storeSettings), Workflows.connect(address, temporal)]);
  await workflows.probe();
  const target = targetOf(address, temporal);
  Runtime.install({ logger: temporalLog, telemetryOptions: { logging: { forward: {} } } });
  const connection = await NativeConnection.connect({
    ...target.connection,
    // On loopback, it would only cost time.
    grpcCompression: temporal.address ? undefined : { codec: "none" },
  });
  const pool = new SessionPool({ onLogin: (event) => noteLogin(store, event) });
  const models = new ModelSync(store.models, (device) => config().devices.get(device)?.yang_dir);
  const sessions = new Sessions(pool, config);
  const attributes = new SearchAttributes(workflows);
  const worker = await Worker.create({
    connection,
    namespace: target.namespace,
    taskQueue: temporal.task_queue,
    workflowBundle: { codePath: BUNDLE },
    activities: createActivities({
      config,
      store,
      models,
      sessions,
      isSearchable: () => attributes.present,
      showUnderWay: (key, caption) => void workflows.showUnderWay(key, caption).catch(() => {}),
    }),
    // Transactions that queue for a device must leave room for the one that has it.
    maxConcurrentActivityTaskExecutions: 2000,
    maxHeartbeatThrottleInterval: "1s",
    shutdownGraceTime: SHUTDOWN.grace,
    shutdownForceTime: SHUTDOWN.force,
    stickyQueueScheduleToStartTimeout: "1s",
  });
  const stopped = new AbortController();
  const repeatedly = async (name: string, chore: () => Promise<void>): Promise<void> => {
    while (!stopped.signal.aborted) {
      await chore().catch((error: unknown) => log.warn({ error }, `${name} failed`));
      await sleep(SWEEP_MS, undefined, { signal: stopped.signal }).catch(() => {});
    }
  };
  const running = Promise.all([
    worker.run().finally(() => stopped.abort()),
    repeatedly("The sweep", () => sweep(store, workflows)),
    repeatedly("Dropping old sessions", () => sessions.dropOvertaken()),
    repeatedly("Looking for the search attributes", () => attributes.look()),
    repeatedly("The webhook", () => sendNotices(store, config())),
  ]);
  return {
    done: running
      .then(() => Promise.all([pool.close(), workflows.close(), connection.close(), store.close()]))
      .then(() => log.info("Stopped"), leaveUnfinished),
    answerDoorbell: () => answerDoorbell(store.transactions, workflows.eager(connection)),
    async probe() {
      if (worker.getState() !== "RUNNING") throw new UserError("The worker is stopping.");
      await Promise.all([store.flags.names(), workflows.probe()]);
    },
    isBusy: async () =>
      worker.getStatus().numInFlightActivities > 0 || (await store.transactions.unfinished()).length > 0,
  };
}
