// Small sealed values by name: stored secrets, the freeze, notices to send, and the audit trail's end.
import type { Database, Sql } from "./database.js";

export async function readEntry<T>(db: Database, sql: Sql, name: string): Promise<T | undefined> {
  const row = await sql.selectFrom("entries").select("value").where("name", "=", name).executeTakeFirst();
  return db.sealer.open<T>(`${name}/value`, row?.value);
}

export async function writeEntry(db: Database, sql: Sql, name: string, content: unknown): Promise<void> {
  const value = db.sealer.seal(`${name}/value`, content);
  await sql
    .insertInto("entries")
    .values({ name, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

/** The entries whose names start with one word. */
export class Shelf<T> {
  constructor(
    private readonly db: Database,
    private readonly word: string,
  ) {}

  async all(): Promise<Map<string, T>> {
    const rows = await this.db.read
      .selectFrom("entries")
      .selectAll()
      .where("name", "like", `${this.word}/%`)
      .orderBy("name")
      .execute();
    return new Map(
      rows.map(({ name, value }) => [name.slice(this.word.length + 1), this.db.sealer.open<T>(`${name}/value`, value)]),
    );
  }

  async names(): Promise<string[]> {
    const rows = await this.db.read
      .selectFrom("entries")
      .select("name")
      .where("name", "like", `${this.word}/%`)
      .orderBy("name")
      .execute();
    return rows.map(({ name }) => name.slice(this.word.length + 1));
  }

  get(name: string): Promise<T | undefined> {
    return readEntry(this.db, this.db.read, `${this.word}/${name}`);
  }

  set(name: string, value: T): Promise<void> {
    return this.db.write((sql) => writeEntry(this.db, sql, `${this.word}/${name}`, value));
  }

  /** False if there was none. */
  async remove(name: string): Promise<boolean> {
    const result = await this.db.write((sql) =>
      sql.deleteFrom("entries").where("name", "=", `${this.word}/${name}`).executeTakeFirst(),
    );
    return result.numDeletedRows > 0;
  }
}
