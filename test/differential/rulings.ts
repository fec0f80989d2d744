import type { Model } from "../../lib/model/schema.js";
import type { Disagreement } from "./compare.js";
export function rulingOn(_m: Model, _d: Disagreement): string | undefined {
  return undefined;
}
