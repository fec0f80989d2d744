// Seals everything again under a new key, while workers go on.
import { setTimeout as sleep } from "node:timers/promises";
import { sql as raw } from "kysely";
import type { Database } from "./database.js";
import { KEYS_FRESH_MS } from "./sealer.js";

const ROWS_PER_STEP = 200;

/** For each table: the columns that identify a row, and its sealed ones. A value's place is made of both. */
const SEALED = {
  transactions: [["key"], ["request", "plan", "state", "command", "summary", "report"]],
  units: [
    ["key", "id"],
    ["plan", "journal"],
  ],
  audit: [["seq"], ["event"]],
  entries: [["name"], ["value"]],
  models: [["hash"], ["files"]],
} as const;

type Row = Record<string, string>;

async function resealColumn(db: Database, table: string, keys: readonly string[], column: string): Promise<number> {
  const [from, value] = [raw.table(table), raw.ref(column)];
  const tuple = raw`(${raw.join(keys.map((key) => raw.ref(key)))})`;
  const identity = (row: Row): unknown => raw`(${raw.join(keys.map((key) => row[key]))})`;
  let [count, last] = [0, undefined as Row | undefined];
  for (;;) {
    const after = last ? raw`and ${tuple} > ${identity(last)}` : raw``;
    const columns = raw.join(keys.map((key) => raw.ref(key)));
    const { rows } =
      await raw<Row>`select ${columns}, ${value} from ${from} where ${value} not like ${`${db.sealer.prefix}%`} ${after}
      order by ${columns} limit ${ROWS_PER_STEP}`.execute(db.read);
    if (rows.length === 0) return count;
    await db.write(async (sql) => {
      for (const row of rows) {
        const place = [...keys.map((key) => row[key]), column].join("/");
        const sealed = db.sealer.seal(place, db.sealer.open(place, row[column]));
        // A value that has changed since was sealed with the new key.
        await raw`update ${from} set ${value} = ${sealed} where ${tuple} = ${identity(row)} and ${value} = ${row[column]}`.execute(
          sql,
        );
      }
    });
    [count, last] = [count + rows.length, rows.at(-1)];
  }
}

/** Returns how many values it sealed again. The key before is kept until the next rotation, for writes under way. */
export async function rotateKey(db: Database): Promise<number> {
  const previous = db.sealer.file.addKey();
  await sleep(2 * KEYS_FRESH_MS);
  let count = 0;
  for (const [table, [keys, columns]] of Object.entries(SEALED)) {
    for (const column of columns) count += await resealColumn(db, table, keys, column);
  }
  db.sealer.file.dropKeysBefore(previous);
  return count;
}
