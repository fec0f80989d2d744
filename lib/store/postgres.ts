// PostgreSQL, for several hosts. Like SQLite it has one writer at a time here, which is what keeps lease tickets,
// the audit chain, rate limits, id claims and migrations right.
import { readFileSync } from "node:fs";
import { type Dialect, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { StoreError } from "./store-error.js";

/** "naim" in ASCII. Advisory locks belong to one database. */
const WRITE_LOCK = 0x6e61696d;

/** Each statement must see what the lock's last holder wrote, and a process that freezes must not keep the lock. */
const BEGIN = `begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '5s';
  select pg_advisory_xact_lock(${WRITE_LOCK})`;

const POOL = { max: 10, connectionTimeoutMillis: 10_000, query_timeout: 30_000, keepAlive: true };

export interface UrlSource {
  readonly url_env?: string;
  readonly url_file?: string;
}

function readUrl({ url_env = "", url_file }: UrlSource): string {
  const place = url_file ?? `the environment variable ${url_env}`;
  let url: string;
  try {
    url = (url_file ? new TextDecoder().decode(readFileSync(url_file)) : (process.env[url_env] ?? "")).trim();
  } catch (cause) {
    throw new StoreError(`${place} cannot be read (${(cause as NodeJS.ErrnoException).code}). Correct store.url_file.`);
  }
  // With an unescaped "/", "?" or "#", a part of the password would be taken for the host, and shown in errors.
  if (/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/.test(url) && URL.canParse(url)) return url;
  throw new StoreError(
    `There is no PostgreSQL URL in ${place}. Write postgresql://USER:PASSWORD@HOST/DATABASE, with each part percent-encoded.`,
  );
}

/** Without the cause, whose members can hold the URL or a row. */
function failure(cause: unknown): StoreError {
  const { message, code } = cause as NodeJS.ErrnoException;
  return new StoreError(
    `The store in PostgreSQL cannot be used: ${message || code}. Check the server, and the URL that "store" names.`,
  );
}

const ignore = (): void => {};

function guarded(client: pg.PoolClient): PostgresPoolClient {
  let isBroken = false;
  async function query(sql: string, parameters: unknown[]): Promise<unknown> {
    // Closing the connection rolls back too.
    if (isBroken && sql === "rollback") return { rows: [] };
    try {
      if (sql !== "begin") return await client.query(sql, parameters);
      await client.query(BEGIN);
      return { rows: [] };
    } catch (cause) {
      isBroken = true;
      throw failure(cause);
    }
  }
  return { query: query as PostgresPoolClient["query"], release: () => client.release(isBroken) };
}

export function postgresDialect(source: UrlSource): Dialect {
  const types = new pg.TypeOverrides();
  // They are times and counts, far below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ ...POOL, connectionString: readUrl(source), application_name: "naim", types });
  // A connection that dies is replaced, and the query that needed it reports the fault.
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  async function connect(): Promise<PostgresPoolClient> {
    try {
      return guarded(await pool.connect());
    } catch (cause) {
      throw failure(cause);
    }
  }
  return new PostgresDialect({ pool: { connect, end: () => pool.end(), options: {} } });
}
