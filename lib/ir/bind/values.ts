// `values`: checked against the model now, except for expressions, which are checked once they have a value.
import { isSecret } from "../../model/annotations/secret.js";
import { type Data, isTree } from "../../model/data/tree.js";
import type { SchemaNode } from "../../model/schema.js";
import { decodeJson } from "../../model/validate/decode.js";
import { collecting, fail, listNames, pointer } from "../errors.js";
import type { Expression } from "../expression.js";
import { bindExpression, isExpression } from "./expression.js";
import { reportProblems, type Scope } from "./scope.js";

export interface Deferred {
  readonly node: SchemaNode;
  readonly pointer: string;
  readonly expression: Expression;
}

export interface Values {
  /** Canonical, but each expression still stands where it was written. */
  readonly data: Data;
  /** By the very object that stands in `data`. */
  readonly deferred: ReadonlyMap<unknown, Deferred>;
}

const isSecretReference = (raw: unknown): raw is { $secret: unknown } => isTree(raw) && "$secret" in raw;

/** Anywhere but in a secret leaf, a read would show it. */
function bindSecret(
  { fleet: { secrets } }: Scope,
  leaf: SchemaNode,
  reference: { $secret: unknown },
  at: string,
): Expression {
  if (!isSecret(leaf))
    fail("constraint_violation", at, `${leaf.path} is not a secret leaf, so $secret is not allowed there`, "a value");
  const literal = Object.keys(reference).length === 1 ? secrets?.get(String(reference.$secret)) : undefined;
  const expected = secrets?.size
    ? `{"$secret": NAME}, with one of: ${listNames([...secrets.keys()], 20)}`
    : 'a secret that an operator has stored with "naim secret set"';
  return literal === undefined
    ? fail("unresolved_dynamic_reference", at, "There is no such stored secret for you", expected)
    : { literal };
}

function* expressionsIn(raw: unknown, at: string): Generator<[unknown, string]> {
  if (isExpression(raw) || isSecretReference(raw)) yield [raw, at];
  else if (typeof raw === "object" && raw !== null) {
    for (const [member, value] of Object.entries(raw))
      if (typeof value === "object") yield* expressionsIn(value, pointer(at, member));
  }
}

/** Keys decide what is read, so they must be known before anything is. */
const mayBeComputed = (node: SchemaNode): boolean =>
  node.kind === "leaf" && !node.dataParent?.keys.includes(node.member);

/** Undefined if the values have problems, which are then reported. */
export function bindValues(
  scope: Scope,
  node: SchemaNode,
  raw: unknown,
  entry: boolean,
  at: string,
): Values | undefined {
  const leaves = new Map<unknown, SchemaNode>();
  const { value, problems } = decodeJson(node, raw, {
    mode: "lenient",
    content: node.config ? "config" : "all",
    entry,
    skip: (leaf, candidate) =>
      (isExpression(candidate) || isSecretReference(candidate)) &&
      mayBeComputed(leaf) &&
      Boolean(leaves.set(candidate, leaf)),
  });
  reportProblems(scope, node.kind === "input" ? (node.parent ?? node) : node, problems, at);
  const deferred = new Map<unknown, Deferred>();
  for (const [object, here] of leaves.size > 0 ? expressionsIn(raw, at) : []) {
    const leaf = leaves.get(object);
    const expression =
      leaf &&
      collecting(scope.errors, () =>
        isSecretReference(object) ? bindSecret(scope, leaf, object, here) : bindExpression(scope, object, here),
      );
    if (leaf && expression) deferred.set(object, { node: leaf, pointer: here, expression });
  }
  return problems.length === 0 && deferred.size === leaves.size ? { data: value, deferred } : undefined;
}

/** The data with each expression replaced by what `compute` makes of it. */
export function fillIn({ data, deferred }: Values, compute: (each: Deferred) => Data): Data {
  const fill = (part: Data): Data => {
    const pending = deferred.get(part);
    if (pending) return compute(pending);
    if (Array.isArray(part)) return part.map(fill) as Data;
    return isTree(part)
      ? Object.fromEntries(Object.entries(part).map(([member, value]) => [member, fill(value)]))
      : part;
  };
  return deferred.size > 0 ? fill(data) : data;
}
