// The first thing that happens to a request: it enters the audit trail, and counts against the rate limits.
import { ownerOf } from "../../lib/ir/access/rights.js";
import { fail, irError, IrFault } from "../../lib/ir/errors.js";
import type { Transaction } from "../../lib/ir/transaction.js";
import type { Excess } from "../../lib/store/rates.js";
import type { Dependencies } from "../dependencies.js";
import { audit } from "./conclude.js";
import type { Drafter } from "./drafting.js";

function charge(
  { store, config }: Dependencies,
  { state }: Transaction,
  devices: readonly string[],
): Promise<Excess | undefined> {
  const { principal, device } = config().access.writes_per_minute;
  const quotas = devices.map((name) => ({ scope: `device ${name}`, perMinute: device }));
  return store.rates.charge([{ scope: `caller ${ownerOf(state.caller)}`, perMinute: principal }, ...quotas]);
}

function tooFast({ quota, retryAfterMs }: Excess): IrFault {
  const seconds = Math.ceil(retryAfterMs / 1000);
  const message = `The limit of ${quota.perMinute} writes a minute for the ${quota.scope} is used up. Retry in ${seconds} s`;
  return new IrFault({
    ...irError("rate_limited", "", message, "fewer transactions: one can hold many operations"),
    retry_after_seconds: seconds,
  });
}

function requireWritable(dependencies: Dependencies, { state }: Transaction): void {
  if (state.writes && dependencies.config().access.read_only)
    fail("not_authorized", "", "naim is in read-only mode", "a read or a dry run");
}

/** Throws an IrFault if the request may not go on. */
export async function admit(
  dependencies: Dependencies,
  transaction: Transaction,
  drafter: Drafter,
): Promise<Transaction> {
  const { key, state } = transaction;
  if (state.admitted) {
    // The mode may have been set while it waited.
    requireWritable(dependencies, transaction);
    return transaction;
  }
  const admitted = { ...state, admitted: true };
  // A request that is refused anyway must not use up the share of devices that its caller has no right to.
  const isCharged = state.writes && !state.remedial && drafter.errors.length === 0;
  const [excess] = await Promise.all([
    isCharged ? charge(dependencies, transaction, drafter.leases) : undefined,
    audit(dependencies, transaction, "request", drafter.forAudit),
  ]);
  if (excess) throw tooFast(excess);
  requireWritable(dependencies, transaction);
  // If this is lost, the request is only counted twice.
  void dependencies.store.transactions.setState(key, admitted).catch(() => {});
  return { ...transaction, state: admitted };
}
