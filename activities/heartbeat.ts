import { Context } from "@temporalio/activity";
import { metrics } from "../lib/telemetry/metrics.js";

const HEARTBEAT_MS = 1000;

/** Tells Temporal that this worker is alive while `work` runs. A quick activity sends nothing. */
export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  metrics.workerWait.observe(Math.max(0, Date.now() - context.info.currentAttemptScheduledTimestampMs) / 1000);
  return work().finally(() => clearInterval(timer));
}

export async function measured<T>(step: string, work: () => Promise<T>): Promise<T> {
  const stopClock = metrics.stepTime.startTimer({ step });
  metrics.steps.inc({ step });
  return work().finally(() => {
    stopClock();
    metrics.steps.dec({ step });
  });
}

/** An activity that is one step. */
export function asStep<T>(work: () => Promise<T>): Promise<T> {
  return withHeartbeat(() => measured(Context.current().info.activityType, work));
}

/** Grows from each attempt to the next, on whichever worker: it comes from the Temporal server's clock. */
export function currentFence(): number {
  return Context.current().info.currentAttemptScheduledTimestampMs;
}
