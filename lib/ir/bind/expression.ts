// {"op": "-", "args": [{"ref": "/…/mtu", "device": "r2"}, 4]}
import { isSecret } from "../../model/annotations/secret.js";
import { isTree, type Json } from "../../model/data/tree.js";
import { isSequence } from "../../model/data/walk.js";
import { parseValue } from "../../model/types/value.js";
import { fail, pointer } from "../errors.js";
import { type Expression, type Operator, OPERATORS, type Reference } from "../expression.js";
import { modelOf } from "../fleet.js";
import { requireDevice } from "../request/devices.js";
import { locate, type Located, requireData, requireKeys, type Scope } from "./scope.js";

const UNRESOLVED = "unresolved_dynamic_reference";
const FORMS = 'a number, text or boolean, {"ref": PATH} with an optional "device", or {"op": OPERATOR, "args": […]}';
const SPELLINGS = new Map([
  ["=", "=="],
  ["&&", "and"],
  ["||", "or"],
  ["!", "not"],
]);

export const isExpression = (raw: unknown): raw is { $expr: unknown } => isTree(raw) && "$expr" in raw;

/** Thrown when a reference names a device that has never been synced: only the worker can go further. */
export class ModelMissing extends Error {}

export function referTo(
  scope: Scope,
  text: string,
  at: string,
  type: "invalid_target" | typeof UNRESOLVED,
): Located & { ref: Reference } {
  const { path, node } = locate(scope, text, at, type);
  requireData(scope, path, at, type);
  requireKeys(scope, path, at, type);
  return { path, node, ref: { path, state: !node.config } };
}

/** Comparing with a secret would let a caller test guesses at it. */
export function refuseSecret({ node }: Pick<Located, "node">, at: string): void {
  if (isSecret(node))
    fail(
      "constraint_violation",
      at,
      `${node.path} is secret, so its value cannot be used`,
      "a test of whether it exists",
    );
}

function onlyMembers(raw: object, allowed: readonly string[], at: string): void {
  const extra = Object.keys(raw).find((member) => !allowed.includes(member));
  if (extra !== undefined)
    fail("unsupported_extension", pointer(at, extra), `An expression has no member "${extra}" here`, FORMS);
}

function bindReference(scope: Scope, raw: Record<string, unknown>, at: string): Located & { ref: Reference } {
  onlyMembers(raw, ["ref", "device"], at);
  const { ref: text, device } = raw;
  if (typeof text !== "string") fail("invalid_request", `${at}/ref`, "ref is not text", "an absolute path");
  if (device === undefined) return referTo(scope, text, `${at}/ref`, UNRESOLVED);
  if (typeof device !== "string") fail("invalid_request", `${at}/device`, "device is not text", "one device's name");
  const model = modelOf(scope.fleet, requireDevice(scope.fleet, device, `${at}/device`));
  if (!model) throw new ModelMissing(device);
  const found = referTo({ ...scope, device, model }, text, `${at}/ref`, UNRESOLVED);
  return { ...found, ref: { ...found.ref, device } };
}

const isReference = (raw: unknown): raw is Record<string, unknown> => isTree(raw) && "ref" in raw;

function bindValueReference(scope: Scope, raw: Record<string, unknown>, at: string): Located & { ref: Reference } {
  const found = bindReference(scope, raw, at);
  if (found.node.kind !== "leaf") {
    fail(
      UNRESOLVED,
      `${at}/ref`,
      `${found.node.path} is a ${found.node.kind}, which has no single value`,
      "a leaf, or the operator exists or count",
    );
  }
  refuseSecret(found, `${at}/ref`);
  return found;
}

/** A literal that is compared with a leaf takes the leaf's type, so a misspelt value is an error and not just unequal. */
function bindEquality(scope: Scope, op: "==" | "!=", args: readonly unknown[], at: string): Expression | undefined {
  const position = args.findIndex(isReference);
  const [raw, other] = [args[position], args[1 - position]];
  if (!isReference(raw) || isTree(other)) return undefined;
  const here = pointer(at, "args", position);
  if (other === null) {
    const exists: Expression = { op: "exists", args: [{ ref: bindReference(scope, raw, here).ref }] };
    return op === "!=" ? exists : { op: "not", args: [exists] };
  }
  const { node, ref } = bindValueReference(scope, raw, here);
  const parsed = parseValue(node, other);
  // Any number can be compared with a numeric leaf, in or out of its range.
  if (!parsed.ok && typeof other !== "number")
    fail("constraint_violation", pointer(at, "args", 1 - position), parsed.message, parsed.expected);
  return { op, args: [{ ref }, { literal: parsed.ok ? parsed.value : (other as Json) }] };
}

function bindCall(scope: Scope, raw: Record<string, unknown>, at: string): Expression {
  onlyMembers(raw, ["op", "args"], at);
  const name = typeof raw.op === "string" ? (SPELLINGS.get(raw.op) ?? raw.op) : "";
  if (!Object.hasOwn(OPERATORS, name))
    fail("invalid_request", `${at}/op`, "The operator is unknown", `one of: ${Object.keys(OPERATORS).join(" ")}`);
  const op = name as Operator;
  const [fewest, most] = OPERATORS[op];
  const { args } = raw;
  if (!Array.isArray(args) || args.length < fewest || args.length > most) {
    fail(
      "invalid_request",
      `${at}/args`,
      `"${op}" has the wrong number of arguments`,
      `an array of ${fewest}${most > fewest ? " or more" : ""}`,
    );
  }
  if (op === "exists" || op === "count") {
    if (!isReference(args[0])) fail("invalid_request", `${at}/args/0`, `"${op}" takes a reference`, '{"ref": PATH}');
    const { node, ref } = bindReference(scope, args[0], `${at}/args/0`);
    if (op === "count" && !isSequence(node))
      fail(UNRESOLVED, `${at}/args/0/ref`, `${node.path} has no entries to count`, "a list or leaf-list");
    return { op, args: [{ ref }] };
  }
  const typed = op === "==" || op === "!=" ? bindEquality(scope, op, args, at) : undefined;
  return typed ?? { op, args: args.map((arg, position) => bindExpression(scope, arg, pointer(at, "args", position))) };
}

export function bindExpression(scope: Scope, raw: unknown, at: string): Expression {
  if (["string", "number", "boolean"].includes(typeof raw)) return { literal: raw as Json };
  if (isExpression(raw)) {
    onlyMembers(raw, ["$expr"], at);
    return bindExpression(scope, raw.$expr, `${at}/$expr`);
  }
  if (isReference(raw)) return { ref: bindValueReference(scope, raw, at).ref };
  if (isTree(raw) && "op" in raw) return bindCall(scope, raw, at);
  return fail("invalid_request", at, "This is not an expression", FORMS);
}
