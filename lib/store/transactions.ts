// Transactions: what was asked, how it stands, and its report.
import type { CompiledQuery, Selectable, Updateable } from "kysely";
import { ownerOf } from "../ir/access/rights.js";
import { chunks } from "../ir/plan/stages.js";
import type { Unit } from "../ir/plan/unit.js";
import { type Report, type Status, UNFINISHED } from "../ir/report/report.js";
import type { Command, Order, Plan, SagaState, Transaction } from "../ir/transaction.js";
import { type Database, ROWS_PER_STATEMENT, type Sql } from "./database.js";
import type { Tables } from "./tables.js";

type Table = Tables["transactions"];

const LIGHT = ["key", "id", "status", "created_at", "updated_at", "stop", "command", "state"] as const;

export interface Submission {
  readonly key: string;
  readonly id: string;
  readonly order: Order;
  readonly state: SagaState;
  readonly expiresAt: number | undefined;
}

export interface Listing {
  readonly transaction_id: string;
  readonly status: Status;
  readonly created_at: string;
  readonly summary: string;
}

export class Transactions {
  /** Told when this process has stored a transaction's report, or has left it waiting at a gate. */
  onRest: (key: string) => void = () => {};
  private statusQuery?: CompiledQuery;

  constructor(private readonly db: Database) {}

  private toTransaction(
    row: Pick<Selectable<Table>, (typeof LIGHT)[number]> & { freeze?: string | null },
  ): Transaction {
    const { key, id, status } = row;
    const command = this.db.sealer.open<Command>(`${key}/command`, row.command);
    const state = this.db.sealer.open<SagaState>(`${key}/state`, row.state);
    return {
      key,
      id,
      status,
      createdAt: row.created_at,
      updatedAt: row.updated_at,
      stop: row.stop ?? undefined,
      frozen: Boolean(row.freeze) && state.writes && !state.remedial,
      command,
      state,
    };
  }

  private async column<T>(key: string, name: "request" | "plan" | "report"): Promise<T | undefined> {
    const row = await this.db.read.selectFrom("transactions").select(name).where("key", "=", key).executeTakeFirst();
    return this.db.sealer.open<T>(`${key}/${name}`, row?.[name]);
  }

  private sealed(
    key: string,
    values: Partial<Record<"request" | "plan" | "state" | "command" | "summary" | "report", unknown>>,
  ): Updateable<Table> {
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, this.db.sealer.seal(`${key}/${name}`, value)]),
    );
  }

  /** Changes the row only while its status is one of `from`. */
  private async update(sql: Sql, key: string, values: Updateable<Table>, from = UNFINISHED): Promise<boolean> {
    const query = sql.updateTable("transactions").set({ ...values, updated_at: Date.now() });
    return (await query.where("key", "=", key).where("status", "in", from).executeTakeFirst()).numUpdatedRows > 0;
  }

  /** Returns the key of the transaction that has the id: this one, or an earlier one. */
  submit({ key, id, order, state, expiresAt }: Submission): Promise<string> {
    const now = Date.now();
    const sealed = this.sealed(key, { request: order, state }) as Pick<Table, "request" | "state">;
    const row = {
      key,
      id,
      owner: ownerOf(state.caller),
      status: "running" as const,
      reusable: 0,
      expires_at: expiresAt,
      created_at: now,
      updated_at: now,
      ...sealed,
    };
    return this.db.write(async (sql) => {
      await sql
        .updateTable("transactions")
        .set((eb) => ({ id: eb.ref("key") }))
        .where("id", "=", id)
        .where("reusable", "=", 1)
        .execute();
      await sql
        .insertInto("transactions")
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return (await sql.selectFrom("transactions").select("key").where("id", "=", id).executeTakeFirstOrThrow()).key;
    });
  }

  async find(by: "key" | "id", value: string): Promise<Transaction | undefined> {
    const row = await this.db.read
      .selectFrom("transactions")
      .select(LIGHT)
      .select((eb) => eb.selectFrom("entries").select("name").where("name", "=", "flag/freeze").as("freeze"))
      .where(by, "=", value)
      .executeTakeFirst();
    return row && this.toTransaction(row);
  }

  /** For polling: it opens nothing. */
  async isRunning(key: string): Promise<boolean> {
    const { read } = this.db;
    this.statusQuery ??= read.selectFrom("transactions").select("status").where("key", "=", key).compile();
    return (
      (await read.executeQuery<{ status: Status }>({ ...this.statusQuery, parameters: [key] })).rows[0]?.status ===
      "running"
    );
  }

  /** The transaction that has claimed this id, if any. */
  async claimant(id: string): Promise<string | undefined> {
    return (
      await this.db.read
        .selectFrom("transactions")
        .select("key")
        .where("id", "=", id)
        .where("reusable", "=", 0)
        .executeTakeFirst()
    )?.key;
  }

  order(key: string): Promise<Order | undefined> {
    return this.column(key, "request");
  }

  plan(key: string): Promise<Plan | undefined> {
    return this.column(key, "plan");
  }

  report(key: string): Promise<Report | undefined> {
    return this.column(key, "report");
  }

  async unfinished(): Promise<Transaction[]> {
    const rows = await this.db.read
      .selectFrom("transactions")
      .select(LIGHT)
      .where("status", "in", UNFINISHED)
      .execute();
    return rows.map((row) => this.toTransaction(row));
  }

  /** The newest first, without reads and previews. */
  async recent(limit: number, status?: Status, owner?: string): Promise<Listing[]> {
    const all = this.db.read
      .selectFrom("transactions")
      .select(["key", "id", "status", "created_at", "summary"])
      .where("expires_at", "is", null)
      .$if(owner !== undefined, (query) => query.where("owner", "=", owner ?? ""));
    const rows = await (status ? all.where("status", "=", status) : all)
      .orderBy("created_at", "desc")
      .limit(limit)
      .execute();
    return rows.map((row) => ({
      transaction_id: row.id,
      status: row.status,
      created_at: new Date(row.created_at).toISOString(),
      summary: this.db.sealer.open<string>(`${row.key}/summary`, row.summary) ?? "",
    }));
  }

  /**
   * Stores the plan whole, unless an earlier attempt has. Returns whether this one is the plan.
   * Its units are then claimed with `fence`.
   */
  savePlan(key: string, plan: Plan, units: readonly Unit[], state: SagaState, fence = 0): Promise<boolean> {
    const values = this.sealed(key, { plan, state });
    const rows = units.map((unit) => {
      const { id, stage, batch, device } = unit;
      return {
        key,
        id,
        stage,
        batch,
        device,
        fence,
        in_doubt: 0,
        plan: this.db.sealer.seal(`${key}/${id}/plan`, unit),
      };
    });
    return this.db.write(async (sql) => {
      const query = sql
        .updateTable("transactions")
        .set(values)
        .where("key", "=", key)
        .where("plan", "is", null)
        .where("status", "in", UNFINISHED);
      if ((await query.executeTakeFirst()).numUpdatedRows === 0n) return false;
      for (const chunk of chunks(rows, ROWS_PER_STATEMENT)) await sql.insertInto("units").values(chunk).execute();
      return true;
    });
  }

  /** Keeps the report that an approver is shown. With no plan stored, nothing can run. */
  async propose(key: string, report: Report, state: SagaState): Promise<void> {
    await this.db.write((sql) => this.update(sql, key, this.sealed(key, { report, summary: report.summary, state })));
  }

  /**
   * A state with a gate gives up the leases. An attempt that was frozen may bring a state from before a gate that has
   * been passed since, which is ignored.
   */
  async setState(key: string, state: SagaState, status: Status = "running"): Promise<void> {
    await this.db.write(async (sql) => {
      const row = await sql.selectFrom("transactions").select("state").where("key", "=", key).executeTakeFirst();
      const stored = this.db.sealer.open<SagaState>(`${key}/state`, row?.state);
      if ((stored?.passed ?? 0) > (state.passed ?? 0)) return;
      await this.update(sql, key, { ...this.sealed(key, { state }), status });
      if (state.gate) await sql.deleteFrom("leases").where("key", "=", key).execute();
    });
    if (state.gate) this.onRest(key);
  }

  /** False if the transaction has finished. */
  stop(key: string, stop: NonNullable<Transaction["stop"]>): Promise<boolean> {
    return this.db.write((sql) => this.update(sql, key, { stop, status: "running" }));
  }

  /** Leaves a person's word for a transaction whose status is `from`, which then counts as running. */
  command(key: string, command: Command, from: Status): Promise<boolean> {
    return this.db.write((sql) =>
      this.update(sql, key, { ...this.sealed(key, { command }), status: "running" }, [from]),
    );
  }

  /** Stores the final report and gives up the leases, as one step. */
  async finish(
    key: string,
    report: Report,
    options: { reusable?: boolean; from?: readonly Status[] } = {},
  ): Promise<void> {
    const values = {
      ...this.sealed(key, { report, summary: report.summary }),
      status: report.status,
      reusable: Number(options.reusable ?? false),
    };
    await this.db.write(async (sql) => {
      // Only a refusal says whether the id is reusable. It is void if another attempt has stored a plan meanwhile.
      const planned = sql.selectFrom("transactions").select("key").where("key", "=", key).where("plan", "is not", null);
      if (options.reusable !== undefined && (await planned.executeTakeFirst())) return;
      if (await this.update(sql, key, values, options.from))
        await sql.deleteFrom("leases").where("key", "=", key).execute();
    });
    this.onRest(key);
  }

  /** Deletes some of the reads and previews that have expired. */
  async prune(): Promise<void> {
    const expired = this.db.read.selectFrom("transactions").select("key").where("expires_at", "<", Date.now());
    const keys = (await expired.where("status", "not in", UNFINISHED).limit(ROWS_PER_STATEMENT).execute()).map(
      ({ key }) => key,
    );
    if (keys.length === 0) return;
    await this.db.write(async (sql) => {
      await sql.deleteFrom("units").where("key", "in", keys).execute();
      await sql.deleteFrom("transactions").where("key", "in", keys).execute();
    });
  }
}
