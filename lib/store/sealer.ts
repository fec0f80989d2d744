// Authenticated encryption of what the store holds. A sealed value is `FORMAT.KEY_ID.BASE64(nonce, tag, data)`.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { StoreError } from "./store-error.js";
import type { Sealed } from "./tables.js";

const FORMAT = "1";
const CIPHER = "aes-256-gcm";
const [NONCE, TAG] = [12, 16];

interface KeyFile {
  readonly version: 1;
  readonly current: string;
  readonly keys: Readonly<Record<string, string>>;
}

/** A link either makes the whole file or finds that another process has. */
function createKeyFile(file: string): void {
  const current = randomBytes(4).toString("hex");
  const content: KeyFile = { version: 1, current, keys: { [current]: randomBytes(32).toString("base64") } };
  const draft = `${file}.${current}`;
  writeFileSync(draft, JSON.stringify(content), { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

export class Sealer {
  private readonly current: string;
  private readonly keys: ReadonlyMap<string, Buffer>;

  constructor(private readonly file: string) {
    if (!existsSync(file)) createKeyFile(file);
    const { current, keys } = JSON.parse(readFileSync(file, "utf8")) as KeyFile;
    this.current = current;
    this.keys = new Map(Object.entries(keys).map(([id, key]) => [id, Buffer.from(key, "base64")]));
  }

  private key(id: string): Buffer {
    const key = this.keys.get(id);
    if (key) return key;
    throw new StoreError(
      `The store was sealed with the key ${id}, which is not in ${this.file}. Restore that file from a backup.`,
    );
  }

  /** `place` names the row and column, so that a value cannot be moved to another. */
  seal(place: string, value: unknown): Sealed {
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv(CIPHER, this.key(this.current), nonce).setAAD(Buffer.from(place));
    const data = [cipher.update(JSON.stringify(value), "utf8"), cipher.final()];
    return `${FORMAT}.${this.current}.${Buffer.concat([nonce, cipher.getAuthTag(), ...data]).toString("base64")}`;
  }

  open<T>(place: string, sealed: Sealed): T;
  open<T>(place: string, sealed: Sealed | null | undefined): T | undefined;
  open<T>(place: string, sealed: Sealed | null | undefined): T | undefined {
    if (!sealed) return undefined;
    const [, id = "", text = ""] = sealed.split(".");
    const [key, bytes] = [this.key(id), Buffer.from(text, "base64")];
    try {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE), { authTagLength: TAG });
      decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(NONCE, NONCE + TAG));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(NONCE + TAG)), decipher.final()]).toString(),
      ) as T;
    } catch (cause) {
      throw new StoreError(
        `The store's record ${place} is damaged or was tampered with. Restore the store from a backup.`,
        { cause },
      );
    }
  }
}
