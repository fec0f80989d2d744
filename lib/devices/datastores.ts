/**
 * The datastores that can be written, from those that the protocol edits by itself and those in the yang-library.
 * The first is used when a request names none, so it is never startup or a vendor's.
 * No library says whether a vendor's datastore is writable: if it is not, the device refuses the edit.
 */
export function writableOf(conventional: readonly string[], listed: readonly string[]): string[] {
  const others = listed.filter((name) => name === "startup" || name.includes(":")).sort();
  return conventional.length > 0 ? [...conventional, ...others] : [];
}
