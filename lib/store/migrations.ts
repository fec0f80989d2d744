// The store's format version is the number of migrations applied. Add to the list; never edit an entry.
import { type Kysely, sql } from "kysely";
import { StoreError } from "./store-error.js";
import type { Tables } from "./tables.js";

const MIGRATIONS: readonly (readonly string[])[] = [
  [
    `create table transactions (
      key text primary key, id text not null unique, owner text not null, status text not null, reusable integer not null,
      expires_at bigint, created_at bigint not null, updated_at bigint not null, stop text, command text,
      state text not null, summary text, plan text, request text not null, report text)`,
    "create index transactions_by_time on transactions (created_at, key)",
    "create index transactions_by_owner on transactions (owner, created_at)",
    "create index transactions_by_status on transactions (status, created_at)",
    "create index transactions_by_expiry on transactions (expires_at) where expires_at is not null",
    `create table units (
      key text not null, id integer not null, stage integer not null, batch integer not null, device text not null,
      fence bigint not null, in_doubt integer not null, failed integer not null default 0, journal text,
      plan text not null, primary key (key, id))`,
    "create index units_failed on units (key, stage) where failed = 1",
    "create index units_by_stage on units (key, stage, batch)",
    "create index units_by_device on units (device, key)",
    "create index units_in_doubt on units (in_doubt) where in_doubt = 1",
    "create table leases (key text not null, device text not null, ticket bigint not null, primary key (key, device))",
    "create index leases_by_device on leases (device, ticket)",
    "create table devices (name text primary key, facts text not null, synced_at bigint not null)",
    `create table audit (
      seq bigint primary key, at bigint not null, kind text not null, transaction_id text, principal text, device text,
      mac text not null, event text not null)`,
    "create index audit_by_transaction on audit (transaction_id, seq)",
    "create table entries (name text primary key, value text not null)",
    "create table rates (scope text primary key, paid_until bigint not null)",
    "create table module_sets (id text primary key, model text not null)",
  ],
  ["create table models (hash text primary key, files text not null)", "create table key_mark (mark text not null)"],
];

async function versionOf(db: Kysely<Tables>): Promise<number> {
  const version = (await db.selectFrom("format").select("version").executeTakeFirst())?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new StoreError(`The store has format ${version}, and this naim knows ${MIGRATIONS.length}. Upgrade naim.`);
}

export async function migrate(db: Kysely<Tables>): Promise<void> {
  // A new store has no table to read. Any other fault is met again below.
  if ((await versionOf(db).catch(() => 0)) === MIGRATIONS.length) return;
  await db.transaction().execute(async (trx) => {
    await sql`create table if not exists format (version integer not null)`.execute(trx);
    // Again, now that other processes are locked out.
    for (const statement of MIGRATIONS.slice(await versionOf(trx)).flat()) await sql.raw(statement).execute(trx);
    await trx.deleteFrom("format").execute();
    await trx.insertInto("format").values({ version: MIGRATIONS.length }).execute();
  });
}
