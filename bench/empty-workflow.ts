// The floor for a one-device change: a workflow with as many activities, which do nothing.
import { proxyActivities, proxyLocalActivities } from "@temporalio/workflow";

type Nothing = { nothing(): Promise<void> };

export async function empty(): Promise<void> {
  for (let step = 0; step < 3; step++) await proxyActivities<Nothing>({ startToCloseTimeout: "1 minute" }).nothing();
  await proxyLocalActivities<Nothing>({ startToCloseTimeout: "1 minute" }).nothing();
}
