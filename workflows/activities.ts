// How the workflows call their activities.
import { ActivityCancellationType, proxyActivities, proxyLocalActivities } from "@temporalio/workflow";
import type { Activities } from "../activities/activities.js";

/** Activities retry devices within budgets of their own. What ends one is a dead worker or store, so retry for ever. */
const retry = { initialInterval: "50ms", maximumInterval: "2s" } as const;

/** Missed heartbeats are what tells of a dead or frozen worker, so the overall timeout can be long. */
export const steps = proxyActivities<Activities>({
  startToCloseTimeout: "1 day",
  heartbeatTimeout: "4s",
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry,
});

/** These touch no device, and running them twice does no harm, so they can save a round trip to the server. */
export const local = proxyLocalActivities<Pick<Activities, "finish" | "cancel">>({
  startToCloseTimeout: "5 minutes",
  retry,
});
