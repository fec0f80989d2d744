// Node's own SQLite, in the shape that kysely expects.
import { closeSync, openSync } from "node:fs";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { type Dialect, SqliteDialect, type SqliteStatement } from "kysely";
import { StoreError } from "./store-error.js";

const BUSY_MS = 10_000;
const MOST_STATEMENTS = 500;

export function sqliteDialect(file: string): Dialect {
  function guarded<T>(action: () => T): T {
    try {
      return action();
    } catch (cause) {
      throw new StoreError(
        `The store ${file} cannot be used: ${(cause as Error).message}. Check its disk and permissions.`,
        { cause },
      );
    }
  }

  const db = guarded(() => {
    closeSync(openSync(file, "a", 0o600));
    const opened = new DatabaseSync(file, { timeout: BUSY_MS });
    opened.exec("pragma journal_mode = wal; pragma synchronous = full");
    return opened;
  });
  const statements = new Map<string, SqliteStatement>();

  function prepare(sql: string): SqliteStatement {
    // A transaction that starts by reading cannot wait for the write lock later.
    const statement = guarded(() => db.prepare(sql === "begin" ? "begin immediate" : sql));
    // SQLite rolls back by itself when the disk is full.
    const isMoot = (): boolean => sql === "rollback" && !db.isTransaction;
    return {
      reader: statement.columns().length > 0,
      all: (values: SQLInputValue[]) => guarded(() => statement.all(...values)),
      run: (values: SQLInputValue[]) =>
        isMoot() ? { changes: 0, lastInsertRowid: 0 } : guarded(() => statement.run(...values)),
      iterate: (values: SQLInputValue[]) => statement.iterate(...values),
    };
  }

  return new SqliteDialect({
    database: {
      close: () => db.close(),
      prepare(sql) {
        if (statements.size > MOST_STATEMENTS) statements.clear();
        return statements.getOrInsertComputed(sql, prepare);
      },
    },
  });
}
