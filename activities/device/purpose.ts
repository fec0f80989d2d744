import type { Purpose } from "../../lib/devices/purpose.js";
import { type AnyWork, invokes } from "../../lib/ir/plan/unit.js";

/** What a unit does on its device, which decides the credentials. An rpc or action counts as a write. */
export function purposeOf(unit: AnyWork): Purpose {
  if (unit.role === "compensation") return [unit.remedy.path];
  if (unit.role === "call") return invokes(unit.call) ? [unit.call.path] : "read";
  return unit.changes.map(({ path }) => path);
}
