// Gives expressions and checks their values, from data that was read for them.
import { isDeepStrictEqual } from "node:util";
import Big from "big.js";
import { isSecret } from "../model/annotations/secret.js";
import { valueAt } from "../model/data/defaults.js";
import { nodeAt } from "../model/data/path.js";
import { entriesOf, getAt } from "../model/data/select.js";
import type { Data, Json, Tree } from "../model/data/tree.js";
import type { Model } from "../model/schema.js";
import { fail, type IrError, irError, IrFault } from "./errors.js";
import { type Check, type Expression, type Operator, type Reference, referencesOf } from "./expression.js";
import { showPath } from "./report/delta.js";

/** The data that a reference looks into. */
export type Lookup = (reference: Reference) => { readonly model: Model; readonly tree: Tree };

/** Numbers are exact: 64-bit and decimal values do not fit a double. */
type Operand = Big | Json;

const UNRESOLVED = "unresolved_dynamic_reference";
const MAX_DIGITS = 100;
const NUMBER = /^-?\d{1,40}(\.\d{1,40})?$/;

function show(reference: Reference, lookup: Lookup): string {
  const { path, device } = reference;
  return showPath(lookup(reference).model, path) + (device ? ` on ${device}` : "");
}

function isNumeric(operand: Operand): operand is Big | number | string {
  return operand instanceof Big || typeof operand === "number" || (typeof operand === "string" && NUMBER.test(operand));
}

class Evaluation {
  constructor(
    private readonly lookup: Lookup,
    private readonly at: string,
  ) {}

  private number(operand: Operand | undefined): Big {
    if (operand === undefined || !isNumeric(operand))
      fail("constraint_violation", this.at, `${JSON.stringify(operand)} is not a number`, "numbers");
    const number = new Big(operand);
    if (number.c.length + Math.abs(number.e) > MAX_DIGITS)
      fail("limit_exceeded", this.at, "A number grows too long", `at most ${MAX_DIGITS} digits`);
    return number;
  }

  truth(expression: Expression): boolean {
    const value = this.value(expression);
    return typeof value === "boolean"
      ? value
      : fail("constraint_violation", this.at, `${JSON.stringify(value)} is neither true nor false`, "a comparison");
  }

  private read(reference: Reference): Data | undefined {
    const { model, tree } = this.lookup(reference);
    return valueAt(model, tree, reference.path);
  }

  private matches(subject: Reference, expected: Json): boolean {
    const actual = this.read(subject);
    const { kind, orderedByUser } = nodeAt(this.lookup(subject).model, subject.path);
    if (kind !== "leaf-list") return isDeepStrictEqual(actual, expected);
    const texts = (data: unknown): string[] => entriesOf(data as Data).map((value) => JSON.stringify(value));
    return orderedByUser
      ? isDeepStrictEqual(texts(actual), texts(expected))
      : isDeepStrictEqual(texts(actual).sort(), texts(expected).sort());
  }

  /** Text that merely looks like a number is compared as text: "007" is not "7". */
  private equal(left: Operand = null, right: Operand = null): boolean {
    const hasNumber = [left, right].some((operand) => operand instanceof Big || typeof operand === "number");
    return hasNumber && isNumeric(left) && isNumeric(right)
      ? this.number(left).eq(this.number(right))
      : isDeepStrictEqual(left, right);
  }

  private compute(op: Operator, operands: readonly Operand[]): Operand {
    if (op === "==" || op === "!=") return this.equal(operands[0], operands[1]) === (op === "==");
    const [left, right] = [this.number(operands[0]), this.number(operands[1])];
    if ((op === "/" || op === "%") && right.eq(0))
      fail("constraint_violation", this.at, "The expression divides by zero", "another divisor");
    const comparison = ({ "<": "lt", "<=": "lte", ">": "gt", ">=": "gte" } as const)[op as "<"];
    if (comparison) return left[comparison](right);
    const method = ({ "+": "plus", "-": "minus", "*": "times", "/": "div", "%": "mod" } as const)[op as "+"];
    return operands.slice(1).reduce<Big>((result, operand) => this.number(result[method](this.number(operand))), left);
  }

  value(expression: Expression): Operand {
    if ("literal" in expression) return expression.literal;
    if ("subject" in expression) return this.matches(expression.subject, expression.expected);
    if ("ref" in expression) {
      return (
        this.read(expression.ref) ??
        fail(
          UNRESOLVED,
          this.at,
          `${show(expression.ref, this.lookup)} has no value`,
          "a reference to data that exists",
        )
      );
    }
    const { op, args } = expression;
    if (op === "and") return args.every((arg) => this.truth(arg));
    if (op === "or") return args.some((arg) => this.truth(arg));
    if (op === "not") return !args.every((arg) => this.truth(arg));
    if (op !== "exists" && op !== "count")
      return this.compute(
        op,
        args.map((arg) => this.value(arg)),
      );
    const [data] = referencesOf(expression).map((reference) => getAt(this.lookup(reference).tree, reference.path));
    if (op === "exists") return data !== undefined;
    return Array.isArray(data) ? data.length : Number(data !== undefined);
  }
}

/** Throws an IrFault at the JSON Pointer `at` if the expression has no value. */
export function evaluate(expression: Expression, lookup: Lookup, at: string): Json {
  const value = new Evaluation(lookup, at).value(expression);
  if (!(value instanceof Big)) return value;
  return value.eq(value.toNumber()) ? value.toNumber() : value.toFixed();
}

function finding(reference: Reference, lookup: Lookup): string {
  const { model, tree } = lookup(reference);
  const node = nodeAt(model, reference.path);
  const data = valueAt(model, tree, reference.path);
  const shown = data === undefined ? "absent" : node.type && !isSecret(node) ? JSON.stringify(data) : "present";
  return `${show(reference, lookup)} is ${shown}`;
}

/** Why the check does not hold, or undefined if it does. */
export function violationOf(check: Check, lookup: Lookup): IrError | undefined {
  try {
    if (new Evaluation(lookup, check.pointer).truth(check.expression)) return undefined;
  } catch (error) {
    if (error instanceof IrFault) return error.error;
    throw error;
  }
  const findings = [
    ...new Set(
      referencesOf(check.expression)
        .slice(0, check.discreet ? 0 : 5)
        .map((reference) => finding(reference, lookup)),
    ),
  ];
  const message = `The check ${check.at} the change is false${findings.length > 0 ? `: ${findings.join(", ")}` : ""}`;
  return irError(
    check.at === "before" ? "precondition_failed" : "verification_failed",
    check.pointer,
    message,
    check.description,
  );
}
