import { Context } from "@temporalio/activity";

const HEARTBEAT_MS = 1000;

/** Tells Temporal that this worker is alive while `work` runs. A quick activity sends nothing. */
export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Grows from each attempt to the next, on whichever worker: it comes from the Temporal server's clock. */
export function currentFence(): number {
  return Context.current().info.currentAttemptScheduledTimestampMs;
}
