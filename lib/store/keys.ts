// keys.json: the keys that seal the store, and the one that chains the audit trail.
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";

export interface Keys {
  readonly version: 1;
  /** The id of the key that seals from now on. */
  readonly current: string;
  readonly keys: Readonly<Record<string, string>>;
  /** Never rotated, or old entries could not be verified. */
  readonly audit: string;
}

const newKey = (): string => randomBytes(32).toString("base64");
const newId = (): string => randomBytes(4).toString("hex");

export class KeyFile {
  private loaded?: { readonly inode: number; readonly changed: number; readonly keys: Keys };

  constructor(readonly path: string) {
    if (!existsSync(path)) this.create();
  }

  /** Reads the file again after another process has rotated the key. */
  read(): Keys {
    const { ino: inode, ctimeMs: changed } = statSync(this.path);
    if (this.loaded?.inode !== inode || this.loaded.changed !== changed) {
      this.loaded = { inode, changed, keys: JSON.parse(readFileSync(this.path, "utf8")) as Keys };
    }
    return this.loaded.keys;
  }

  private writeDraft(keys: Keys): string {
    const draft = `${this.path}.${newId()}`;
    writeFileSync(draft, JSON.stringify(keys), { mode: 0o600, flush: true });
    return draft;
  }

  /** A link either makes the whole file or finds that another process has. */
  private create(): void {
    const current = newId();
    const draft = this.writeDraft({ version: 1, current, keys: { [current]: newKey() }, audit: newKey() });
    try {
      linkSync(draft, this.path);
    } catch (error) {
      if (!existsSync(this.path)) throw error;
    } finally {
      rmSync(draft);
    }
  }

  /** Makes a new key the current one, and returns the id of the one before. */
  addKey(): string {
    const [before, current] = [this.read(), newId()];
    renameSync(this.writeDraft({ ...before, current, keys: { ...before.keys, [current]: newKey() } }), this.path);
    return before.current;
  }

  /** Forgets every key but the current one and `previous`. */
  dropKeysBefore(previous: string): void {
    const now = this.read();
    const keys = Object.fromEntries(Object.entries(now.keys).filter(([id]) => id === now.current || id === previous));
    renameSync(this.writeDraft({ ...now, keys }), this.path);
  }
}
