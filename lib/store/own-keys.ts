// A store remembers which keys it began with, so that a process that lacks them says so and writes nothing.
import { existsSync } from "node:fs";
import type { Sql } from "./database.js";
import { KeyFile } from "./keys.js";
import { Sealer } from "./sealer.js";
import { StoreError } from "./store-error.js";

const NEXT = "Restore that file from a backup, or set store.keys_file to the one that the other processes use.";

/** Made with the audit key, so it outlasts a rotation. */
const markOf = (sealer: Sealer): string => sealer.mac("keys");

async function storedMark(sql: Sql): Promise<string | undefined> {
  return (await sql.selectFrom("key_mark").select("mark").executeTakeFirst())?.mark;
}

function load(file: string): Sealer {
  try {
    return new Sealer(new KeyFile(file));
  } catch (cause) {
    // A parser's message would quote the keys.
    const reason = (cause as NodeJS.ErrnoException).code ?? "it is damaged";
    throw new StoreError(`The key file ${file} cannot be used: ${reason}. ${NEXT}`);
  }
}

function firstMark(db: Sql, file: string): Promise<string> {
  return db.transaction().execute(async (sql) => {
    const earlier = await storedMark(sql);
    if (earlier) return earlier;
    const mark = markOf(load(file));
    await sql.insertInto("key_mark").values({ mark }).execute();
    return mark;
  });
}

/** Makes the key file only for a new store. */
export async function sealerFor(sql: Sql, file: string): Promise<Sealer> {
  const mark = (await storedMark(sql)) ?? (await firstMark(sql, file));
  if (!existsSync(file)) throw new StoreError(`The store is sealed with keys, and there is no ${file}. ${NEXT}`);
  const sealer = load(file);
  if (markOf(sealer) === mark) return sealer;
  throw new StoreError(`The store is sealed with other keys than those in ${file}. ${NEXT}`);
}
