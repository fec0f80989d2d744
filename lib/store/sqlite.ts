// SQLite through libsql, which installs with no compiler.
import { closeSync, openSync } from "node:fs";
import { type Dialect, SqliteDialect, type SqliteStatement } from "kysely";
import Libsql from "libsql";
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
    const opened = new Libsql(file);
    opened.exec(`pragma busy_timeout = ${BUSY_MS}; pragma journal_mode = wal; pragma synchronous = full`);
    return opened;
  });
  const statements = new Map<string, SqliteStatement>();

  function prepare(sql: string): SqliteStatement {
    // A transaction that starts by reading cannot wait for the write lock later.
    const statement = guarded(() => db.prepare(sql === "begin" ? "begin immediate" : sql));
    // SQLite rolls back by itself when the disk is full.
    const isMoot = (): boolean => sql === "rollback" && !db.inTransaction;
    return {
      reader: statement.reader,
      all: (parameters) => guarded(() => statement.all(parameters)),
      run: (parameters) => (isMoot() ? { changes: 0, lastInsertRowid: 0 } : guarded(() => statement.run(parameters))),
      iterate: (parameters) => statement.iterate(parameters),
    };
  }

  return new SqliteDialect({
    database: {
      close: () => db.close(),
      prepare(sql) {
        if (statements.size > MOST_STATEMENTS) statements.clear();
        const statement = statements.get(sql) ?? prepare(sql);
        statements.set(sql, statement);
        return statement;
      },
    },
  });
}
