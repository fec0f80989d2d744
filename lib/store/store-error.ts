/** The store could not be read or written. A saga waits for it to recover rather than go on unrecorded. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  readonly expose = true;
}
