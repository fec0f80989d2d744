// Two attempts at one plan, side by side, as when a worker that Temporal has given up on goes on running.
import { asyncLocalStorage } from "@temporalio/activity";
import { expect, onTestFinished, test } from "vitest";
import { createActivities } from "../../activities/activities.js";
import { Sessions } from "../../activities/device/sessions.js";
import { ModelSync } from "../../activities/models/sync.js";
import { SessionPool } from "../../lib/devices/pool.js";
import { stopEngine } from "../../lib/engine/engine.js";
import { openStore } from "../../lib/store/store.js";
import { describeEth0, hold, useRig } from "../support/rig.js";

const rig = useRig();

test("a refusal does not end a transaction whose other attempt has begun to write", async () => {
  const [r1] = await rig.freshLab({ count: 1 });
  await rig.client.sync(["r1"]);
  await stopEngine(rig.config());
  const [store, pool, key] = [await openStore(rig.config().state), new SessionPool(), "rivals"];
  onTestFinished(() => pool.close().then(() => store.close()));
  const activities = createActivities({
    config: rig.config,
    store,
    models: new ModelSync(store.models, () => undefined),
    sessions: new Sessions(pool, rig.config),
    isSearchable: () => false,
    showUnderWay() {},
  });
  const attempt = (scheduledAt: number) => {
    const info = { workflowExecution: { workflowId: key }, currentAttemptScheduledTimestampMs: scheduledAt };
    const context = { info, heartbeat() {}, cancellationSignal: new AbortController().signal };
    return asyncLocalStorage.run(context as never, () => activities.plan(key, Date.now()));
  };
  const order = { operationIr: describeEth0("r1", "new"), dryRun: false };
  const state = { caller: rig.client.caller, writes: true };
  await store.transactions.submit({ key, id: key, order, state, expiresAt: undefined });

  // The server's clock is ahead, so the first attempt believes that it has time to run through.
  const first = attempt(Date.now() + 60_000);
  const goOn = await hold(r1!, "get-config");
  const second = attempt(Date.now() + 64_000);
  await hold(r1!, "get-config");
  goOn();
  const answer = await hold(r1!, "commit");
  await store.transactions.stop(key, "cancelled");
  expect(await second).toEqual({ next: "queue" });
  answer();
  await first;
});
