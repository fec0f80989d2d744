// context.datastore. One that the device cannot serve is an error, never a fallback.
import { fail } from "../errors.js";
import type { DeviceFacts } from "../fleet.js";
import type { Intent } from "../request/request.js";
import { isInvocation, isRead } from "../schema.js";

const STANDARD_PREFIX = /^(ds|ietf-datastores|ietf-system-datastore|ietf-factory-default):/;

/** A vendor's datastore may be named without its module. */
function offered(names: readonly string[], wanted: string): string | undefined {
  const name = wanted.replace(STANDARD_PREFIX, "");
  return names.find((each) => each === name) ?? names.find((each) => each.endsWith(`:${name}`));
}

/** Undefined for a write that leaves the choice to naim, and for an rpc or action. */
export function bindDatastore({ ir, pointer }: Intent, facts: DeviceFacts): string | undefined {
  const at = `${pointer}/context/datastore`;
  if (isInvocation(ir.operation)) return undefined;
  const reads = isRead(ir.operation);
  const names = !reads
    ? facts.writable
    : facts.readable.filter((name) => ir.operation === "get" || name !== "operational");
  const wanted = ir.context?.datastore ?? (reads ? (ir.operation === "get" ? "operational" : "running") : undefined);
  if (names.length === 0)
    fail("unsupported_datastore", at, `The device has no datastore for ${ir.operation}`, "another device");
  if (wanted === undefined) return undefined;
  const message = `The device does not offer the datastore "${wanted}" for ${ir.operation}`;
  return (
    offered(names, wanted) ?? fail("unsupported_datastore", at, message, `one of: ${names.join(", ")}; or leave it out`)
  );
}

/** Where a write to `datastore` ends up: writing the candidate includes the commit. */
export const destinationOf = (datastore: string): string => (datastore === "candidate" ? "running" : datastore);
