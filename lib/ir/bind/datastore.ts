// context.datastore. One that the device cannot serve is an error, never a fallback.
import { fail } from "../errors.js";
import type { DeviceFacts } from "../fleet.js";
import type { Intent } from "../request/request.js";
import { isInvocation, isWrite, type OperationKind } from "../schema.js";
import type { Located } from "./scope.js";

const STANDARD_PREFIX = /^(ds|ietf-datastores|ietf-system-datastore|ietf-factory-default):/;

/** A vendor's datastore may be named without its module. */
function offered(names: readonly string[], wanted: string): string | undefined {
  const name = wanted.replace(STANDARD_PREFIX, "");
  return names.find((each) => each === name) ?? names.find((each) => each.endsWith(`:${name}`));
}

const DEFAULTS: Partial<Record<OperationKind, string>> = { get: "operational", "get-config": "running" };

function datastoresFor(operation: OperationKind, { readable, writable }: DeviceFacts): readonly string[] {
  if (isWrite(operation)) return writable;
  return operation === "get-config" ? readable.filter((name) => name !== "operational") : readable;
}

/** Undefined for a write that leaves the choice to naim, and for an rpc or action. */
export function bindDatastore(
  { ir, pointer }: Intent,
  facts: DeviceFacts,
  target: Located | undefined,
): string | undefined {
  const at = `${pointer}/context/datastore`;
  const names = datastoresFor(ir.operation, facts);
  const wanted = ir.context?.datastore ?? DEFAULTS[ir.operation];
  if (names.length === 0)
    fail("unsupported_datastore", at, `The device has no datastore for ${ir.operation}`, "another device");
  if (wanted === undefined) return undefined;
  const message = `The device does not offer the datastore "${wanted}" for ${ir.operation}`;
  const found =
    offered(names, wanted) ??
    fail("unsupported_datastore", at, message, `one of: ${names.join(", ")}; or leave it out`);
  // The answer would be "absent", whatever the state is.
  if (ir.operation === "get" && found !== "operational" && target?.path.length && !target.node.config)
    fail(
      "unsupported_datastore",
      at,
      `${target.node.path} is state, which "${found}" does not hold`,
      "operational, or leave it out",
    );
  return isInvocation(ir.operation) ? undefined : found;
}

/** Where a write to `datastore` ends up: writing the candidate includes the commit. */
export const destinationOf = (datastore: string): string => (datastore === "candidate" ? "running" : datastore);
