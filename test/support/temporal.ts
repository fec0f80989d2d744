import { Client, Connection, WorkflowFailedError } from "@temporalio/client";
import { expect } from "vitest";
import type { Rig } from "./rig.js";

/** Talks to the engine's Temporal server directly, as its UI does. */
export async function withTemporal<T>(rig: Rig, work: (client: Client) => Promise<T>) {
  const connection = await Connection.connect({ address: (await rig.engine()).temporal.address });
  return work(new Client({ connection })).finally(() => connection.close());
}

/** The history of each run of a workflow, first to last, once it has closed. */
export function historiesOf(rig: Rig, workflowId: string) {
  return withTemporal(rig, async ({ workflow }) => {
    await workflow
      .getHandle(workflowId)
      .result()
      .catch((error) => expect(error).toBeInstanceOf(WorkflowFailedError));
    const histories = [await workflow.getHandle(workflowId).fetchHistory()];
    for (
      let earlier;
      (earlier = histories[0]!.events![0]!.workflowExecutionStartedEventAttributes!.continuedExecutionRunId);
    )
      histories.unshift(await workflow.getHandle(workflowId, earlier).fetchHistory());
    return histories;
  });
}
