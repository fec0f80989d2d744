// A device left in doubt takes no other transaction's writes until the journal and a read settle it.
import { type IrError, irError } from "../../lib/ir/errors.js";
import type { Dependencies } from "../dependencies.js";
import { byDevice, claimRuns } from "./batch.js";
import type { Commit } from "./commit-state.js";
import { storeReport } from "./finish.js";
import { recheck } from "./undo.js";

/** Tries to settle every doubt about these devices, whose leases the caller holds. Returns those that remain. */
export async function settleDoubts(dependencies: Dependencies, devices: readonly string[]): Promise<IrError[]> {
  const { store } = dependencies;
  const wanted = new Set(devices);
  const doubts = (await store.units.inDoubt()).filter(({ device }) => wanted.has(device));
  const errors: IrError[] = [];
  for (const key of new Set(doubts.map((doubt) => doubt.key))) {
    const claimed = await Promise.all(
      doubts.filter((doubt) => doubt.key === key).map(({ id }) => claimRuns(dependencies, key, { id })),
    );
    const runs = (claimed.flat() as Commit[]).sort((a, b) => b.unit.stage - a.unit.stage);
    await byDevice(runs, async (own) => {
      for (const run of own) await recheck(run);
    });
    const transaction = await store.transactions.find("key", key);
    if (transaction) await storeReport(dependencies, transaction, { from: ["needs_attention"] });
    const message = `The transaction ${transaction?.id} left the device in doubt, and it still cannot be read`;
    const error = irError(
      "device_in_doubt",
      "",
      message,
      `a device that answers, or an operator's "naim resolve ${transaction?.id}"`,
    );
    for (const { unit, journal } of runs) if (journal.inDoubt) errors.push({ ...error, devices: [unit.device] });
  }
  return errors;
}
