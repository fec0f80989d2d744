import { setImmediate } from "node:timers/promises";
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
  private flushing: Promise<void> | undefined;

  constructor(
    readonly read: Sql,
    readonly sealer: Sealer,
  ) {}

  /**
   * Resolves once `work` is on disk. No other write, of any process, runs beside it. Writes made at about the same
   * time share one transaction, and so one sync; if one of them fails, the others are rolled back and run again.
   */
  write<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.queue.push({ work, resolve: resolve as Queued["resolve"], reject });
      this.flushing ??= this.flush();
    });
  }

  async close(): Promise<void> {
    await this.flushing;
    await this.read.destroy();
  }

  /** One batch at a time, so that writes take effect in the order in which they were made. */
  private async flush(): Promise<void> {
    do {
      await setImmediate();
      await this.commit(this.queue.splice(0));
    } while (this.queue.length > 0);
    this.flushing = undefined;
  }

  private async commit(batch: readonly Queued[]): Promise<void> {
    let running: Queued | undefined;
    try {
      const results: unknown[] = [];
      await this.read.transaction().execute(async (sql) => {
        for (running of batch) results.push(await running.work(sql));
        running = undefined;
      });
      batch.forEach(({ resolve }, index) => resolve(results[index]));
    } catch (error) {
      // A commit that failed may still have taken effect, so nothing is run again after one.
      for (const { reject } of running ? [running] : batch) reject(error);
      if (running) this.queue = [...batch.filter((each) => each !== running), ...this.queue];
    }
  }
}
