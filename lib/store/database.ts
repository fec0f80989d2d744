import type { Kysely } from "kysely";
import type { Sealer } from "./sealer.js";
import type { Tables } from "./tables.js";

export type Sql = Kysely<Tables>;

interface Queued {
  readonly work: (sql: Sql) => Promise<unknown>;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Keeps a statement's parameters well below what SQLite and PostgreSQL allow. */
export const ROWS_PER_STATEMENT = 500;

export class Database {
  private queue: Queued[] = [];

  constructor(
    readonly read: Sql,
    readonly sealer: Sealer,
  ) {}

  /** Resolves once `work` is on disk. Writes made at about the same time share one transaction, and so one sync. */
  write<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.queue.push({ work, resolve: resolve as Queued["resolve"], reject }) === 1)
        setImmediate(() => void this.flush());
    });
  }

  private async flush(): Promise<void> {
    const batch = this.queue;
    this.queue = [];
    try {
      const results: unknown[] = [];
      await this.read.transaction().execute(async (sql) => {
        for (const { work } of batch) results.push(await work(sql));
      });
      batch.forEach(({ resolve }, index) => resolve(results[index]));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
