import { fail } from "../errors.js";

export const LIMITS = {
  bytes: 32 * 1024 * 1024,
  nesting: 100,
  operations: 50_000,
  /** Operations times their devices. */
  deviceOperations: 500_000,
  stages: 10_000,
} as const;

export function enforce(limit: keyof typeof LIMITS, count: number, what: string): void {
  if (count <= LIMITS[limit]) return;
  fail(
    "limit_exceeded",
    "",
    `The request has more than ${LIMITS[limit]} ${what}`,
    "a smaller request: split the change",
  );
}

/** Goes level by level, since recursion is what deep nesting would break. */
export function enforceNesting(request: unknown): void {
  let level = [request];
  for (let depth = 0; level.length > 0; depth++) {
    enforce("nesting", depth, "levels of nesting");
    level = level.flatMap((value) => (typeof value === "object" && value !== null ? Object.values(value) : []));
  }
}
