// The floor for a one-device change: a workflow with its one activity, which does nothing.
import { proxyActivities } from "@temporalio/workflow";

export async function empty(): Promise<void> {
  await proxyActivities<{ nothing(): Promise<void> }>({ startToCloseTimeout: "1 minute" }).nothing();
}
