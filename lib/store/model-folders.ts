// A model is a folder of NAIM Documents, named by its hash, so that a process opens only the Documents that it needs.
// Where hosts share the database, that holds every model too, and the folders are a cache.
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Database } from "./database.js";
import { StoreError } from "./store-error.js";

/** Each is a file's name, a line feed and its content. One at a time, since a model can outgrow a string. */
type Packed = readonly string[];

async function unpack(folder: string, files: Packed): Promise<void> {
  const [draft, now] = [await mkdtemp(`${folder}.`), new Date()];
  try {
    for (const file of files) {
      const bytes = await promisify(gunzip)(Buffer.from(file, "base64"));
      const end = bytes.indexOf("\n");
      const path = join(draft, bytes.toString("utf8", 0, end));
      await writeFile(path, bytes.subarray(end + 1));
      // An index that is older than a Document counts as stale.
      await utimes(path, now, now);
    }
    await rename(draft, folder);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

export class ModelFolders {
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly db: Database,
    private readonly root: string,
    private readonly isShared: boolean,
  ) {}

  pathOf(hash: string): string {
    return join(this.root, hash);
  }

  has(hash: string): boolean {
    return existsSync(this.pathOf(hash));
  }

  async publish(hash: string): Promise<void> {
    if (!this.isShared) return;
    const packed: string[] = [];
    for (const name of await readdir(this.pathOf(hash))) {
      const bytes = Buffer.concat([Buffer.from(`${name}\n`), await readFile(join(this.pathOf(hash), name))]);
      packed.push((await promisify(gzip)(bytes)).toString("base64"));
    }
    const row = { hash, files: this.db.sealer.seal(`${hash}/files`, packed) };
    await this.db.write((sql) =>
      sql
        .insertInto("models")
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
  }

  /** Brings those of the models that another host has compiled. */
  async fetch(hashes: readonly string[]): Promise<void> {
    if (!this.isShared) return;
    for (const hash of new Set(hashes)) {
      if (this.has(hash)) continue;
      const work = this.underWay.get(hash) ?? this.download(hash).finally(() => this.underWay.delete(hash));
      this.underWay.set(hash, work);
      await work;
    }
  }

  private async download(hash: string): Promise<void> {
    const row = await this.db.read.selectFrom("models").select("files").where("hash", "=", hash).executeTakeFirst();
    if (!row) return;
    await unpack(this.pathOf(hash), this.db.sealer.open<Packed>(`${hash}/files`, row.files)).catch((cause: Error) => {
      // Another process on this host may have been first.
      if (!this.has(hash)) throw new StoreError(`${this.root} cannot be written: ${cause.message}. Put that right.`);
    });
  }
}
