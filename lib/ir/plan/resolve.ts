// Turns a bound action into a planned one, by giving its expressions their values.
import type { Data, Tree } from "../../model/data/tree.js";
import { parseValue } from "../../model/types/value.js";
import type { Invocation } from "../bind/call.js";
import { fillIn, type Values } from "../bind/values.js";
import type { Write } from "../bind/write.js";
import { fail } from "../errors.js";
import { evaluate, type Lookup } from "../evaluate.js";
import type { PlannedInvocation, PlannedWrite } from "./unit.js";

/** A result is checked just as a literal is. */
function resolveValues(values: Values | undefined, lookup: Lookup): Data | undefined {
  if (!values) return undefined;
  return fillIn(values, ({ node, pointer, expression }) => {
    const parsed = parseValue(node, evaluate(expression, lookup, pointer));
    return parsed.ok
      ? parsed.value
      : fail("constraint_violation", pointer, `The expression's result: ${parsed.message}`, parsed.expected);
  });
}

export function resolveWrite({ kind, path, values, insert }: Write, lookup: Lookup): PlannedWrite {
  return { kind, path, insert, value: resolveValues(values, lookup) };
}

export function resolveInvocation({ kind, path, values }: Invocation, lookup: Lookup): PlannedInvocation {
  return { kind, path, input: (resolveValues(values, lookup) ?? {}) as Tree };
}
