// Everything that naim keeps, shared by the front ends and the workers.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Dialect, Kysely } from "kysely";
import { Audit } from "./audit.js";
import { Database } from "./database.js";
import { History } from "./history.js";
import { Shelf } from "./entries.js";
import { Leases } from "./leases.js";
import { migrate } from "./migrations.js";
import { ModelFolders } from "./model-folders.js";
import { Models } from "./models.js";
import { sealerFor } from "./own-keys.js";
import type { UrlSource } from "./postgres.js";
import { Rates } from "./rates.js";
import { rotateKey } from "./rotation.js";
import { sqliteDialect } from "./sqlite.js";
import { StoreError } from "./store-error.js";
import type { Tables } from "./tables.js";
import { Transactions } from "./transactions.js";
import { Units } from "./units.js";

export interface Store {
  readonly transactions: Transactions;
  readonly units: Units;
  readonly history: History;
  readonly leases: Leases;
  readonly models: Models;
  readonly audit: Audit;
  readonly rates: Rates;
  readonly secrets: Shelf<string>;
  /** "freeze" holds the operator's reason. */
  readonly flags: Shelf<string>;
  /** What the webhook has yet to be told. */
  readonly notices: Shelf<{ transaction_id: string; status: string; summary: string; at: number }>;
  mac(value: unknown): string;
  rotateKey(): Promise<number>;
  close(): Promise<void>;
}

export interface StoreSettings extends UrlSource {
  readonly keys_file?: string;
}

function prepareFolder(state: string): void {
  try {
    mkdirSync(join(state, "models"), { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new StoreError(
      `The state folder ${state} cannot be used: ${(cause as Error).message}. Put that right, or set "state" to another.`,
      { cause },
    );
  }
}

async function openDatabase(dialect: Dialect, keysFile: string): Promise<Database> {
  const sql = new Kysely<Tables>({ dialect });
  try {
    await migrate(sql);
    return new Database(sql, await sealerFor(sql, keysFile));
  } catch (error) {
    await sql.destroy();
    throw error;
  }
}

/** In PostgreSQL if the settings name a URL, and otherwise in the state folder. */
export async function openStore(state: string, settings: StoreSettings = {}): Promise<Store> {
  prepareFolder(state);
  const isShared = Boolean(settings.url_env ?? settings.url_file);
  const dialect = isShared
    ? (await import("./postgres.js")).postgresDialect(settings)
    : sqliteDialect(join(state, "store.db"));
  const db = await openDatabase(dialect, settings.keys_file ?? join(state, "keys.json"));
  const folders = new ModelFolders(db, join(state, "models"), isShared);
  return {
    transactions: new Transactions(db),
    units: new Units(db, folders),
    history: new History(db, folders),
    leases: new Leases(db),
    models: new Models(db, folders),
    audit: new Audit(db),
    rates: new Rates(db),
    secrets: new Shelf(db, "secret"),
    flags: new Shelf(db, "flag"),
    notices: new Shelf(db, "notice"),
    mac: (value) => db.sealer.mac(value),
    rotateKey: () => rotateKey(db),
    close: () => db.close(),
  };
}
