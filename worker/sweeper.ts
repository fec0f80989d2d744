// Finds transactions that no workflow looks after. A workflow terminated in Temporal's UI runs no undo, and a
// front end can die between storing a request and starting it, or between storing a command and signalling it.
import type { Workflows } from "../lib/client/workflows.js";
import { resolutionOf, type Transaction } from "../lib/ir/transaction.js";
import type { Store } from "../lib/store/store.js";

/** Leaves a front end time to do its own part. */
const SETTLE_MS = 2000;

async function tend(store: Store, workflows: Workflows, transaction: Transaction): Promise<void> {
  const { key, state, stop, command } = transaction;
  const workflow = await workflows.state(key);
  if (workflow === "running") {
    const hasNews =
      stop !== undefined ||
      (transaction.status === "running" &&
        command !== undefined &&
        "pass" in command &&
        command.pass === state.gate?.since);
    if (state.gate && hasNews) await workflows.wake(key);
    return;
  }
  const wasUnderWay =
    !resolutionOf(transaction) && (workflow === "closed" || (await store.transactions.plan(key)) !== undefined);
  // It may have finished since it was listed.
  if (!wasUnderWay || (await store.transactions.stop(key, "terminated"))) await workflows.start(key);
}

/** One transaction's trouble does not keep the others from being looked after. */
export async function sweep(store: Store, workflows: Workflows): Promise<void> {
  const errors: unknown[] = [];
  for (const transaction of await store.transactions.unfinished()) {
    if (Date.now() - transaction.updatedAt > SETTLE_MS)
      await tend(store, workflows, transaction).catch((error: unknown) => errors.push(error));
  }
  await store.transactions.prune();
  if (errors.length > 0) throw errors[0];
}
