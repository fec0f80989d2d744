// Everything that naim keeps, shared by the front ends and the workers.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Kysely } from "kysely";
import { Audit } from "./audit.js";
import { Database } from "./database.js";
import { History } from "./history.js";
import { Shelf } from "./entries.js";
import { KeyFile } from "./keys.js";
import { Leases } from "./leases.js";
import { migrate } from "./migrations.js";
import { Models } from "./models.js";
import { Rates } from "./rates.js";
import { rotateKey } from "./rotation.js";
import { Sealer } from "./sealer.js";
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

function prepareFolder(state: string): Sealer {
  try {
    mkdirSync(join(state, "models"), { recursive: true, mode: 0o700 });
    return new Sealer(new KeyFile(join(state, "keys.json")));
  } catch (cause) {
    throw new StoreError(
      `The state folder ${state} cannot be used: ${(cause as Error).message}. Put that right, or set "state" to another.`,
      { cause },
    );
  }
}

export async function openStore(state: string): Promise<Store> {
  const sealer = prepareFolder(state);
  const sql = new Kysely<Tables>({ dialect: sqliteDialect(join(state, "store.db")) });
  await migrate(sql);
  const db = new Database(sql, sealer);
  return {
    transactions: new Transactions(db),
    units: new Units(db),
    history: new History(db),
    leases: new Leases(db),
    models: new Models(db, join(state, "models")),
    audit: new Audit(db),
    rates: new Rates(db),
    secrets: new Shelf(db, "secret"),
    flags: new Shelf(db, "flag"),
    notices: new Shelf(db, "notice"),
    mac: (value) => sealer.mac(value),
    rotateKey: () => rotateKey(db),
    close: () => sql.destroy(),
  };
}
