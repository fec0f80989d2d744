// Rate limits that all workers share, by the generic cell rate algorithm: one time for each principal and device.
import { chunks } from "../ir/plan/stages.js";
import { type Database, ROWS_PER_STATEMENT } from "./database.js";

const BURST_MS = 5 * 60_000;

export interface Quota {
  readonly scope: string;
  readonly perMinute: number;
}

export interface Excess {
  readonly quota: Quota;
  readonly retryAfterMs: number;
}

export class Rates {
  constructor(private readonly db: Database) {}

  /** Counts one write against every quota, or against none if one is used up. */
  charge(quotas: readonly Quota[]): Promise<Excess | undefined> {
    return this.db.write(async (sql) => {
      const now = Date.now();
      const paid = new Map<string, number>();
      for (const some of chunks(quotas, ROWS_PER_STATEMENT)) {
        const rows = await sql
          .selectFrom("rates")
          .selectAll()
          .where(
            "scope",
            "in",
            some.map(({ scope }) => scope),
          )
          .execute();
        for (const { scope, paid_until } of rows) paid.set(scope, paid_until);
      }
      const charges = quotas.map((quota) => ({
        quota,
        until: Math.max(now, paid.get(quota.scope) ?? 0) + Math.floor(60_000 / quota.perMinute),
      }));
      const worst = charges.reduce((a, b) => (b.until > a.until ? b : a));
      if (worst.until > now + BURST_MS) return { quota: worst.quota, retryAfterMs: worst.until - now - BURST_MS };
      for (const some of chunks(charges, ROWS_PER_STATEMENT)) {
        await sql
          .insertInto("rates")
          .values(some.map(({ quota, until }) => ({ scope: quota.scope, paid_until: until })))
          .onConflict((conflict) =>
            conflict.column("scope").doUpdateSet((eb) => ({ paid_until: eb.ref("excluded.paid_until") })),
          )
          .execute();
      }
      return undefined;
    });
  }
}
