// What the transactions did to one device.
import type { Entry, Journal } from "../ir/journal.js";
import type { Unit } from "../ir/plan/unit.js";
import type { Transaction } from "../ir/transaction.js";
import { type Database, ROWS_PER_STATEMENT } from "./database.js";
import type { ModelFolders } from "./model-folders.js";

export interface PastUnit {
  readonly transaction: Pick<Transaction, "key" | "id" | "status" | "createdAt">;
  readonly entry: Entry;
}

export class History {
  constructor(
    private readonly db: Database,
    private readonly folders: ModelFolders,
  ) {}

  /** The keys of the device's transactions in pages, the newest first. This reads two indexes and no table. */
  private async *keys(device: string): AsyncGenerator<string[]> {
    const page = this.db.read
      .selectFrom("transactions")
      .select(["key", "created_at"])
      .where((eb) =>
        eb.exists(
          eb
            .selectFrom("units")
            .select("device")
            .where("device", "=", device)
            .whereRef("units.key", "=", "transactions.key"),
        ),
      )
      .orderBy("created_at", "desc")
      .orderBy("key", "desc")
      .limit(ROWS_PER_STATEMENT);
    for (let rows = await page.execute(); rows.length > 0;) {
      yield rows.map(({ key }) => key);
      const last = rows[ROWS_PER_STATEMENT - 1];
      if (!last) return;
      rows = await page
        .where((eb) => eb(eb.refTuple("created_at", "key"), "<", eb.tuple(last.created_at, last.key)))
        .execute();
    }
  }

  /**
   * The device's units that were begun and whose plan passes `matters`, the newest first.
   * Plans are sealed, so they cannot be searched; they are opened only as far as the caller reads.
   */
  async *of(device: string, matters: (unit: Unit) => boolean): AsyncGenerator<PastUnit> {
    const { read, sealer } = this.db;
    const units = read
      .selectFrom("units")
      .innerJoin("transactions", "transactions.key", "units.key")
      .where("device", "=", device)
      .where("expires_at", "is", null);
    for await (const keys of this.keys(device)) {
      const rows = await units
        .select(["units.key", "units.id as index", "units.plan", "journal", "transactions.id", "status", "created_at"])
        .where("units.key", "in", keys)
        .orderBy("created_at", "desc")
        .orderBy("units.id", "desc")
        .execute();
      for (const { key, index, plan, journal: sealed, id, status, created_at: createdAt } of rows) {
        const unit = sealer.open<Unit>(`${key}/${index}/plan`, plan);
        if (unit.model) await this.folders.fetch([unit.model]);
        const journal = matters(unit) && sealer.open<Journal>(`${key}/${index}/journal`, sealed);
        if (journal) yield { transaction: { key, id, status, createdAt }, entry: { unit, journal } };
      }
    }
  }
}
