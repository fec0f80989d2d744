// `order` sorts a transaction's operations into levels that run one after another.
import { fail, listNames } from "../errors.js";
import { isWrite } from "../schema.js";
import type { Operation } from "./request.js";

type Dependency = { id?: string | number; after?: readonly (string | number)[] };

const dependencyOf = ({ ir }: Operation): Dependency => (typeof ir.order === "object" ? ir.order : {});

/** For each operation, those that wait for it. */
function successors(operations: readonly Operation[]): Map<Operation, Operation[]> {
  const byId = new Map<string, Operation>();
  for (const operation of operations) {
    const { id } = dependencyOf(operation);
    if (id === undefined) continue;
    if (byId.has(String(id)))
      fail("invalid_request", `${operation.pointer}/order/id`, `The id "${id}" is used twice`, "an id of its own");
    byId.set(String(id), operation);
  }
  const waiting = new Map(operations.map((operation) => [operation, [] as Operation[]]));
  for (const operation of operations) {
    dependencyOf(operation).after?.forEach((id, position) => {
      const at = `${operation.pointer}/order/after/${position}`;
      const earlier =
        byId.get(String(id)) ??
        fail("invalid_request", at, `No operation has the id "${id}"`, `one of: ${listNames([...byId.keys()], 20)}`);
      waiting.get(earlier)?.push(operation);
    });
  }
  return waiting;
}

function byDependency(operations: readonly Operation[]): Operation[][] {
  const waiting = successors(operations);
  const unmet = new Map(operations.map((operation) => [operation, dependencyOf(operation).after?.length ?? 0]));
  const levels: Operation[][] = [];
  let ready = operations.filter((operation) => unmet.get(operation) === 0);
  while (ready.length > 0) {
    levels.push(ready.sort((a, b) => a.index - b.index));
    ready = ready
      .flatMap((done) => waiting.get(done) ?? [])
      .filter((next) => unmet.set(next, (unmet.get(next) ?? 0) - 1).get(next) === 0);
  }
  const stuck = operations.filter((operation) => unmet.get(operation) !== 0);
  if (stuck[0]) {
    const ids = stuck.map((operation) => String(dependencyOf(operation).id ?? `step_${operation.index + 1}`));
    fail(
      "invalid_request",
      `${stuck[0].pointer}/order/after`,
      `A cycle keeps these from starting: ${listNames(ids)}`,
      "dependencies with no cycle",
    );
  }
  return levels;
}

function byNumber(operations: readonly Operation[]): Operation[][] {
  const levels = Map.groupBy(operations, ({ ir }) => Number(ir.order ?? 0));
  return [...levels].sort(([a], [b]) => a - b).map(([, level]) => level);
}

/** Writes of equal order are one commit. Reads and calls go before it if they stand before the first write. */
function separateWrites(level: readonly Operation[]): Operation[][] {
  const firstWrite = level.findIndex(({ ir }) => isWrite(ir.operation));
  if (firstWrite < 0) return [[...level]];
  const rest = level.slice(firstWrite);
  const parts = [
    level.slice(0, firstWrite),
    rest.filter(({ ir }) => isWrite(ir.operation)),
    rest.filter(({ ir }) => !isWrite(ir.operation)),
  ];
  return parts.filter((part) => part.length > 0);
}

/** Each level holds writes only, or none. */
export function levelsOf(operations: readonly Operation[]): Operation[][] {
  const numbered = operations.find(({ ir }) => typeof ir.order === "number");
  const dependent = operations.some(({ ir }) => typeof ir.order === "object");
  if (numbered && dependent) {
    fail(
      "invalid_request",
      `${numbered.pointer}/order`,
      "Numbers and dependencies are mixed in order",
      "numbers throughout, or {id, after} throughout",
    );
  }
  return (dependent ? byDependency(operations) : byNumber(operations)).flatMap(separateWrites);
}
