// Waiting in the queue for a transaction's devices.
import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "../../lib/ir/transaction.js";
import { metrics } from "../../lib/telemetry/metrics.js";
import type { Dependencies } from "../dependencies.js";
import { pause } from "../device/persevere.js";

/** After this long the activity returns, and the workflow asks again: a worker that shuts down need not wait. */
const TURN_MS = 20_000;
const POLL_MS = { first: 5, longest: 100 };

/** Whether the transaction now has the devices to itself. It keeps its place if not. */
export async function lease(
  { store }: Dependencies,
  { key, state }: Transaction,
  devices: readonly string[],
  signal?: AbortSignal,
): Promise<boolean> {
  if (devices.length === 0) return true;
  await store.leases.join(key, devices);
  const started = Date.now();
  let shown = state.behind ?? [];
  for (let delay = POLL_MS.first; ; delay = Math.min(delay * 1.5, POLL_MS.longest)) {
    const behind = await store.leases.ahead(key);
    if (!isDeepStrictEqual(behind, shown))
      await store.transactions.setState(key, { ...state, behind: (shown = behind) });
    const waited = Date.now() - started;
    if (behind.length === 0 || waited > TURN_MS) {
      metrics.leaseWait.observe(waited / 1000);
      return behind.length === 0;
    }
    await pause(delay, signal);
  }
}
