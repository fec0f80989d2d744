import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Kysely } from "kysely";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { UNTOUCHED } from "../../lib/ir/journal.js";
import { postgresDialect } from "../../lib/store/postgres.js";
import { openStore, type Store, type StoreSettings } from "../../lib/store/store.js";
import { StoreError } from "../../lib/store/store-error.js";
import type { Tables } from "../../lib/store/tables.js";
import { needs } from "../support/needs.js";
import { freePort, type Postgres, query, startPostgres } from "../support/postgres.js";

const hasPostgres = needs("postgresql");
const root = mkdtempSync(join(tmpdir(), "naim-store-"));
const opened: Store[] = [];
let postgres: Postgres | undefined;

beforeAll(async () => void (postgres = hasPostgres ? await startPostgres() : undefined), 120_000);
afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
afterAll(async () => {
  await postgres?.stop();
  rmSync(root, { recursive: true });
});

const state = { caller: { kind: "operator", name: "ops" }, writes: true } as const;
const order = { operationIr: { note: "hunter2" }, dryRun: false };
const plan = { outline: { stages: [], saves: 0, hold: false }, steps: [], leases: [], saves: [], warnings: [] };
const report = {
  transaction_id: "t",
  status: "success",
  summary: "Done.",
  details: {},
  errors: [],
  warnings: [],
} as const;
const unit = (id: number) => ({ id, stage: 0, batch: 0, device: `r${id}`, model: "m" }) as never;
const range = (length: number) => Array.from({ length }, (_, index) => index);

const submit = (store: Store, key: string, id = key, expiresAt?: number) =>
  store.transactions.submit({ key, id, order, state, expiresAt });

test("no two sealed values share a nonce", async () => {
  const dir = mkdtempSync(join(root, "nonces-"));
  const store = await openStore(dir);
  opened.push(store);
  await Promise.all(range(1000).map((index) => store.secrets.set(`s${index}`, "same")));
  const rows = new DatabaseSync(join(dir, "store.db")).prepare("select value from entries").all() as {
    value: string;
  }[];
  expect(new Set(rows.map(({ value }) => value.split(".")[2]!.slice(0, 16))).size).toBe(1000);
});

describe.each(hasPostgres ? ["SQLite", "PostgreSQL"] : ["SQLite"])("the store in %s", (kind) => {
  const isShared = kind === "PostgreSQL";
  let dir: string, url: string, settings: StoreSettings, a: Store, b: Store;

  /** On PostgreSQL each is another host, with its own connections and its own state folder. */
  async function open(changes: StoreSettings = {}) {
    const store = await openStore(isShared ? mkdtempSync(join(dir, "host-")) : dir, { ...settings, ...changes });
    opened.push(store);
    return store;
  }

  async function raw(sql: string): Promise<unknown[]> {
    if (isShared) return query(url, sql);
    const db = new DatabaseSync(join(dir, "store.db"));
    const rows = sql.startsWith("select") ? db.prepare(sql).all() : (db.exec(sql), []);
    db.close();
    return rows;
  }

  beforeEach(async () => {
    dir = mkdtempSync(join(root, "case-"));
    settings = { keys_file: join(dir, "shared.json"), ...(isShared && { url_file: join(dir, "url") }) };
    if (isShared) writeFileSync(join(dir, "url"), `\ufeff${(url = await postgres!.create())}\r\n`);
    // Two connections to SQLite in one thread would block each other. The chaos run has them in two processes.
    if (isShared) [a, b] = await Promise.all([open(), open()]);
    else a = b = await open();
  }, 60_000);

  const either = (index: number) => (index % 2 ? a : b);

  test("gives an id to one of many rivals, and frees it only if the request was invalid", async () => {
    const winners = await Promise.all(range(20).map((index) => submit(either(index), `k${index}`, "id")));
    expect(new Set(winners).size).toBe(1);
    await a.transactions.finish(winners[0]!, { ...report, status: "rejected" }, { reusable: true });
    expect(await submit(b, "again", "id")).toBe("again");
    await b.transactions.finish("again", report);
    expect(await submit(a, "late", "id")).toBe("again");
  });

  test("keeps a transaction sealed, finishes it once, and prunes only what has expired", async () => {
    await Promise.all([submit(a, "t"), submit(a, "read", "read", Date.now() - 1)]);
    expect(await b.transactions.find("id", "t")).toMatchObject({ status: "running", createdAt: expect.any(Number) });
    expect(await b.transactions.order("t")).toEqual(order);
    expect(JSON.stringify(await raw("select * from transactions"))).not.toContain("hunter2");
    await a.flags.set("freeze", "works");
    expect((await b.transactions.find("key", "t"))?.frozen).toBe(true);
    await Promise.all([a.transactions.finish("t", report), a.transactions.finish("read", report)]);
    await b.transactions.finish("t", { ...report, status: "failed" });
    expect(await b.transactions.stop("t", "cancelled")).toBe(false);
    await b.transactions.prune();
    expect(await a.transactions.find("key", "read")).toBeUndefined();
    expect(await a.transactions.recent(5)).toMatchObject([
      { transaction_id: "t", status: "success", summary: "Done." },
    ]);
  });

  test("keeps one plan, and fences off an earlier attempt", async () => {
    await submit(a, "t");
    const saved = [a, b].map((store) => store.transactions.savePlan("t", plan, range(600).map(unit), state));
    expect((await Promise.all(saved)).filter(Boolean)).toHaveLength(1);
    const [early, late] = [Date.now(), Date.now() + 1];
    expect(await a.units.claim("t", { stage: 0 }, early)).toHaveLength(600);
    await b.units.claim("t", { devices: ["r1"] }, late);
    await a.units.claim("t", { devices: ["r1"] }, early);
    const journal = { ...UNTOUCHED, inDoubt: true };
    expect([await a.units.record("t", 1, early, journal), await a.units.isOvertaken("t", 1, early)]).toEqual([
      false,
      true,
    ]);
    expect(await b.units.record("t", 1, late, journal)).toBe(true);
    expect(await a.units.inDoubt()).toEqual([{ key: "t", id: 1, device: "r1" }]);
    expect((await a.history.of("r1", () => true).next()).value.entry.journal).toEqual(journal);
  });

  test("lets rivals through one at a time, with no deadlock", async () => {
    const held = new Set<string>();
    await Promise.all(
      range(16).map(async (index) => {
        const [store, key, devices] = [either(index), `t${index}`, [`r${index % 3}`, `r${(index + 1) % 3}`]];
        await submit(store, key);
        await store.leases.join(key, devices);
        while ((await store.leases.ahead(key)).length > 0) await new Promise((resolve) => setTimeout(resolve, 10));
        expect(devices.filter((device) => held.has(device))).toEqual([]);
        for (const device of devices) held.add(device);
        await store.transactions.setState(key, state);
        for (const device of devices) held.delete(device);
        await store.transactions.finish(key, report);
      }),
    );
    expect(await a.leases.all()).toEqual([]);
  });

  test("chains the audit trail across writers, and finds an edit and a gap", async () => {
    await Promise.all(
      [a, b].map(async (store) => {
        for (const index of range(15)) await store.audit.append({ kind: "login", device: `r${index}`, details: {} });
      }),
    );
    expect(await a.audit.verify()).toMatchObject({ intact: true, seq: 30 });
    await raw("update audit set device = 'other' where seq = 9");
    expect(await a.audit.verify()).toEqual({ intact: false, fault: "Entry 9 was changed." });
    await raw("delete from audit where seq = 4");
    expect(await a.audit.verify()).toEqual({ intact: false, fault: "Entries 4 to 4 are missing." });
  });

  test("shares one rate limit, and charges a refused write to nobody", async () => {
    const [tight, other] = ["tight", "other"].map((scope) => ({ scope, perMinute: 1 }));
    const charged = await Promise.all(range(12).map((index) => either(index).rates.charge([tight!])));
    expect(charged.filter((excess) => !excess)).toHaveLength(5);
    expect((await a.rates.charge([other!, tight!]))?.quota).toEqual(tight);
    expect(await raw("select scope from rates")).toEqual([{ scope: "tight" }]);
  });

  test("fails a bad write alone, and whole", async () => {
    await submit(a, "t");
    const [before, bad, after] = await Promise.allSettled([
      a.audit.append({ kind: "login", details: {} }),
      a.transactions.savePlan("t", plan, [unit(1), unit(1)], state),
      a.secrets.set("after", "kept"),
    ]);
    expect([before.status, after.status]).toEqual(["fulfilled", "fulfilled"]);
    expect(bad).toEqual({ status: "rejected", reason: expect.any(StoreError) });
    expect([await b.transactions.plan("t"), await b.secrets.get("after")]).toEqual([undefined, "kept"]);
    expect(await b.audit.verify()).toMatchObject({ intact: true, seq: 1 });
  });

  test("brings a model to every host, also after two rotations of the key", async () => {
    mkdirSync(a.models.pathOf("m"));
    writeFileSync(join(a.models.pathOf("m"), "problems.json"), '[\n"é"]');
    await Promise.all([a.models.setModelFor("set", "m"), submit(a, "t"), a.secrets.set("s", "hunter2")]);
    await a.transactions.savePlan("t", plan, range(250).map(unit), state);
    await a.audit.append({ kind: "login", details: {} });
    const first = JSON.parse(readFileSync(settings.keys_file!, "utf8")).current;
    expect(await a.rotateKey()).toBeGreaterThan(250);
    await a.rotateKey();
    expect(readFileSync(settings.keys_file!, "utf8")).not.toContain(first);
    expect(await b.units.entries("t")).toHaveLength(250);
    expect([b.models.problems("m"), await b.secrets.get("s")]).toEqual([["é"], "hunter2"]);
    expect(await (await open()).models.modelFor("set")).toBe("m");
    expect(await b.audit.verify()).toMatchObject({ intact: true });
  });

  test("refuses a process with no keys or other keys, and makes none", async () => {
    const keys_file = join(dir, "other", "keys.json");
    await expect(open({ keys_file })).rejects.toThrow(`there is no ${keys_file}`);
    expect(existsSync(keys_file)).toBe(false);
    await (await openStore(join(dir, "other"))).close();
    await expect(open({ keys_file })).rejects.toThrow("sealed with other keys");
  });

  test("migrates an older format with its data, and refuses a newer one", async () => {
    await submit(a, "t");
    for (const sql of ["drop table models", "drop table key_mark", "update format set version = 1"]) await raw(sql);
    expect(await (await open()).transactions.order("t")).toEqual(order);
    await raw("update format set version = 99");
    await expect(open()).rejects.toThrow(/format 99.*Upgrade naim/);
  });

  if (!isShared) return;

  test("goes on after the server has dropped its connections", async () => {
    await raw("select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = 'naim'");
    await expect.poll(() => a.secrets.set("s", "x").then(() => b.secrets.get("s"))).toBe("x");
  });

  test("takes the turn from a writer that has frozen, and drops its write", async () => {
    const sql = new Kysely<Tables>({ dialect: postgresDialect(settings) });
    const frozen = sql.transaction().execute(async (trx) => {
      await trx.insertInto("rates").values({ scope: "frozen", paid_until: 1 }).execute();
      await a.secrets.set("s", "x");
    });
    await expect(frozen).rejects.toBeInstanceOf(StoreError);
    await sql.destroy();
    expect([await b.secrets.get("s"), await raw("select * from rates")]).toEqual(["x", []]);
  });

  test("never repeats the URL's password", async () => {
    const wrong = url.replace(postgres!.password, "hunter2");
    const closed = wrong.replace(/:\d+\//, `:${await freePort()}/`);
    for (const text of [wrong, closed, wrong.replace("hunter2", "12/hunter2"), wrong.replace("postgresql", "http")]) {
      writeFileSync(settings.url_file!, text);
      const error = await open().catch((caught) => caught);
      expect(error).toBeInstanceOf(StoreError);
      expect([error.stack, error.cause]).toEqual([expect.not.stringContaining("hunter2"), undefined]);
    }
  });
});
