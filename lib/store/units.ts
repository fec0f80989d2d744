// Each unit's plan and journal. Devices check no fencing token, so the journal does it for them.
import type { CompiledQuery, ExpressionBuilder, Expression, SqlBool } from "kysely";
import { type Entry, type Journal, UNTOUCHED } from "../ir/journal.js";
import { chunks } from "../ir/plan/stages.js";
import type { Unit } from "../ir/plan/unit.js";
import { type Database, ROWS_PER_STATEMENT, type Sql } from "./database.js";
import type { ModelFolders } from "./model-folders.js";
import type { Tables } from "./tables.js";

/** Units of one transaction; all of them if nothing is given. */
export interface Selection {
  readonly id?: number;
  readonly stage?: number;
  readonly batch?: number;
  readonly devices?: readonly string[];
}

type Condition = (eb: ExpressionBuilder<Tables, "units">) => Expression<SqlBool>;

function conditions(key: string, { devices, ...columns }: Selection): Condition[] {
  if (!devices) return [(eb) => eb.and({ key, ...columns })];
  return chunks(devices, ROWS_PER_STATEMENT).map(
    (some) => (eb) => eb.and([eb.and({ key, ...columns }), eb("device", "in", some)]),
  );
}

export class Units {
  private recordQuery?: CompiledQuery;

  constructor(
    private readonly db: Database,
    private readonly folders: ModelFolders,
  ) {}

  /** Whoever has a unit can open its model. */
  private async withModels(entries: Entry[]): Promise<Entry[]> {
    await this.folders.fetch(entries.map(({ unit }) => unit.model).filter(Boolean));
    return entries;
  }

  private async select(sql: Sql, key: string, selection: Selection): Promise<Entry[]> {
    const found = await Promise.all(
      conditions(key, selection).map((where) =>
        sql.selectFrom("units").select(["id", "plan", "journal"]).where(where).execute(),
      ),
    );
    return found
      .flat()
      .sort((a, b) => a.id - b.id)
      .map(({ id, plan, journal }) => ({
        unit: this.db.sealer.open<Unit>(`${key}/${id}/plan`, plan),
        journal: this.db.sealer.open<Journal>(`${key}/${id}/journal`, journal) ?? UNTOUCHED,
      }));
  }

  /** In the order of the plan. */
  entries(key: string, selection: Selection = {}): Promise<Entry[]> {
    return this.select(this.db.read, key, selection).then((entries) => this.withModels(entries));
  }

  /** Takes the units from every attempt that began before `fence`. */
  claim(key: string, selection: Selection, fence: number): Promise<Entry[]> {
    return this.db
      .write(async (sql) => {
        for (const where of conditions(key, selection))
          await sql.updateTable("units").set({ fence }).where(where).where("fence", "<", fence).execute();
        return this.select(sql, key, selection);
      })
      .then((entries) => this.withModels(entries));
  }

  /** False if a later attempt has claimed the unit: the caller must then leave the device alone. */
  record(key: string, id: number, fence: number, journal: Journal): Promise<boolean> {
    return this.db.write(async (sql) => {
      const values = {
        journal: this.db.sealer.seal(`${key}/${id}/journal`, journal),
        in_doubt: Number(journal.inDoubt ?? false),
        failed: Number(journal.error !== undefined),
      };
      // A fleet makes hundreds of these for one change, so the query is built once.
      this.recordQuery ??= sql
        .updateTable("units")
        .set(values)
        .where((eb) => eb.and({ key, id, fence }))
        .compile();
      const query = { ...this.recordQuery, parameters: [...Object.values(values), key, id, fence] };
      return Boolean((await sql.executeQuery(query)).numAffectedRows);
    });
  }

  /** Whether an attempt that began after `fence` has claimed the unit. */
  async isOvertaken(key: string, id: number, fence: number): Promise<boolean> {
    const query = this.db.read
      .selectFrom("units")
      .select("fence")
      .where((eb) => eb.and({ key, id }));
    return ((await query.executeTakeFirst())?.fence ?? Infinity) > fence;
  }

  async hasFailure(key: string, stage: number): Promise<boolean> {
    const query = this.db.read
      .selectFrom("units")
      .select("id")
      .where((eb) => eb.and({ key, stage }));
    return (
      (await query
        .where((eb) => eb("failed", "=", eb.lit(1)))
        .limit(1)
        .executeTakeFirst()) !== undefined
    );
  }

  /** The units, of any transaction, whose devices take no writes. */
  inDoubt(): Promise<{ key: string; id: number; device: string }[]> {
    return this.db.read
      .selectFrom("units")
      .select(["key", "id", "device"])
      .where((eb) => eb("in_doubt", "=", eb.lit(1)))
      .execute();
  }

  /** Opens the devices to writes again. The journal still says that their state was unknown. */
  async acceptDoubt(key: string): Promise<void> {
    await this.db.write((sql) => sql.updateTable("units").set({ in_doubt: 0 }).where("key", "=", key).execute());
  }
}
