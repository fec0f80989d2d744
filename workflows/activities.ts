// How the workflows call their activities.
import {
  ActivityCancellationType,
  ActivityFailure,
  proxyActivities,
  proxyLocalActivities,
  TimeoutFailure,
} from "@temporalio/workflow";
import type { Activities } from "../activities/activities.js";

/** Activities retry devices within budgets of their own. What ends one is a dead worker or store, so retry for ever. */
const retry = { initialInterval: "50ms", maximumInterval: "2s" } as const;

const HEARTBEAT_MS = 4000;
const LONGEST_HEARTBEAT_MS = 128_000;

type Steps = { [Name in keyof Activities]: (...args: Parameters<Activities[Name]>) => ReturnType<Activities[Name]> };

/**
 * Missed heartbeats tell of a dead or frozen worker, so the overall timeout can be long. But a worker that is merely
 * busy with a very large change misses them too, and would start over for ever: so the patience doubles.
 */
export async function step<Name extends keyof Activities>(
  name: Name,
  summary: string,
  ...args: Parameters<Activities[Name]>
): Promise<Awaited<ReturnType<Activities[Name]>>> {
  for (let misses = 0; ; misses++) {
    const steps = proxyActivities({
      summary,
      startToCloseTimeout: "1 day",
      heartbeatTimeout: Math.min(HEARTBEAT_MS * 2 ** Math.max(0, misses - 1), LONGEST_HEARTBEAT_MS),
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      retry: { ...retry, nonRetryableErrorTypes: ["TemporalTimeout:Heartbeat"] },
    }) as unknown as Steps;
    try {
      return await steps[name](...args);
    } catch (error) {
      if (!(error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)) throw error;
    }
  }
}

/** These touch no device, and running them twice does no harm, so they can save a round trip to the server. */
export const local = proxyLocalActivities<Pick<Activities, "finish" | "cancel">>({
  startToCloseTimeout: "5 minutes",
  retry,
});
