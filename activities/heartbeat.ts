import { Context } from "@temporalio/activity";
import { metrics } from "../lib/telemetry/metrics.js";

const HEARTBEAT_MS = 1000;

/** Tells Temporal that this worker is alive while `work` runs. A quick activity sends nothing. */
export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  metrics.workerWait.observe(Math.max(0, Date.now() - context.info.currentAttemptScheduledTimestampMs) / 1000);
  const step = context.info.activityType;
  const stopClock = metrics.stepTime.startTimer({ step });
  metrics.steps.inc({ step });
  try {
    return await work();
  } finally {
    clearInterval(timer);
    stopClock();
    metrics.steps.dec({ step });
  }
}

/** Grows from each attempt to the next, on whichever worker: it comes from the Temporal server's clock. */
export function currentFence(): number {
  return Context.current().info.currentAttemptScheduledTimestampMs;
}
