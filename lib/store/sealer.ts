// Authenticated encryption of what the store holds. A sealed value is `FORMAT.KEY_ID.BASE64(nonce, tag, data)`.
// Only a holder of the key can write one, which is how the worker knows that a request came from a front end.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import type { KeyFile, Keys } from "./keys.js";
import { StoreError } from "./store-error.js";
import type { Sealed } from "./tables.js";

const FORMAT = "1";
const CIPHER = "aes-256-gcm";
const [NONCE, TAG] = [12, 16];
/** For this long after a rotation, a process may still seal with the key before. */
export const KEYS_FRESH_MS = 500;

export class Sealer {
  private keys: Keys;
  private readAt = Date.now();
  private nonces: Buffer = Buffer.alloc(0);

  constructor(readonly file: KeyFile) {
    this.keys = file.read();
  }

  private refresh(): Keys {
    this.readAt = Date.now();
    return (this.keys = this.file.read());
  }

  private key(id: string): Buffer {
    const key = this.keys.keys[id] ?? this.refresh().keys[id];
    if (key) return Buffer.from(key, "base64");
    throw new StoreError(
      `The store was sealed with the key ${id}, which is not in ${this.file.path}. Restore that file from a backup.`,
    );
  }

  /** Drawn many at a time, since each draw costs a third of what sealing does. */
  private nonce(): Buffer {
    const drawn = this.nonces.length > 0 ? this.nonces : randomBytes(NONCE * 256);
    this.nonces = drawn.subarray(NONCE);
    return drawn.subarray(0, NONCE);
  }

  /** What every value that is sealed with the current key starts with. */
  get prefix(): string {
    return `${FORMAT}.${(Math.abs(Date.now() - this.readAt) > KEYS_FRESH_MS ? this.refresh() : this.keys).current}.`;
  }

  /** `place` names the row and column, so that a value cannot be moved to another. */
  seal(place: string, value: unknown): Sealed {
    const [{ prefix }, nonce] = [this, this.nonce()];
    const cipher = createCipheriv(CIPHER, this.key(this.keys.current), nonce).setAAD(Buffer.from(place));
    const data = [cipher.update(JSON.stringify(value), "utf8"), cipher.final()];
    return prefix + Buffer.concat([nonce, cipher.getAuthTag(), ...data]).toString("base64");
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

  /** A keyed hash: it cannot be forged, nor used to test a guess at `value`. */
  mac(value: unknown): string {
    return createHmac("sha256", Buffer.from(this.keys.audit, "base64")).update(JSON.stringify(value)).digest("hex");
  }
}
