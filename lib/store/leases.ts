// One queue per device. A transaction joins all its queues at once under one ticket, so that the order is the same
// in every queue: nobody deadlocks, and nobody is overtaken.
import { chunks } from "../ir/plan/stages.js";
import { UNFINISHED } from "../ir/report/report.js";
import type { Rival } from "../ir/transaction.js";
import { type Database, ROWS_PER_STATEMENT } from "./database.js";

const MOST_RIVALS = 10;

export class Leases {
  constructor(private readonly db: Database) {}

  /** Keeps the transaction's place if it has one for exactly these devices. */
  async join(key: string, devices: readonly string[]): Promise<void> {
    await this.db.write(async (sql) => {
      const held = new Set(
        (await sql.selectFrom("leases").select("device").where("key", "=", key).execute()).map(({ device }) => device),
      );
      if (held.size === devices.length && devices.every((device) => held.has(device))) return;
      // An attempt that has been overtaken must not queue a transaction that has finished since.
      if (
        !(await sql
          .selectFrom("transactions")
          .select("key")
          .where("key", "=", key)
          .where("status", "in", UNFINISHED)
          .executeTakeFirst())
      )
        return;
      if (held.size > 0) await sql.deleteFrom("leases").where("key", "=", key).execute();
      const { last } = await sql
        .selectFrom("leases")
        .select((eb) => eb.fn.max("ticket").as("last"))
        .executeTakeFirstOrThrow();
      const rows = devices.map((device) => ({ key, device, ticket: (last ?? 0) + 1 }));
      for (const chunk of chunks(rows, ROWS_PER_STATEMENT)) await sql.insertInto("leases").values(chunk).execute();
    });
  }

  /** Some of those that come before it. With none, the transaction has its devices. */
  ahead(key: string): Promise<Rival[]> {
    return this.db.read
      .selectFrom("leases as own")
      .innerJoin("leases as other", (join) =>
        join.onRef("other.device", "=", "own.device").onRef("other.ticket", "<", "own.ticket"),
      )
      .innerJoin("transactions", "transactions.key", "other.key")
      .select(["transactions.id", "other.device"])
      .where("own.key", "=", key)
      .limit(MOST_RIVALS)
      .execute();
  }

  all(): Promise<{ key: string; device: string }[]> {
    return this.db.read.selectFrom("leases").select(["key", "device"]).execute();
  }
}
