// Preconditions and constraints, from the request and from the model's annotations.
import type { Precondition } from "../../model/annotation.js";
import { formatStep, type InstancePath } from "../../model/data/path.js";
import { entriesOf } from "../../model/data/select.js";
import { isTree } from "../../model/data/tree.js";
import { type Instance, isSequence, walk } from "../../model/data/walk.js";
import { decodeJson } from "../../model/validate/decode.js";
import { collecting, type IrError, irError, pointer } from "../errors.js";
import type { Check, Expression } from "../expression.js";
import { maskPath } from "../mask.js";
import { showPath } from "../report/delta.js";
import type { Intent } from "../request/request.js";
import { bindExpression, isExpression, referTo, refuseSecret } from "./expression.js";
import { reportProblems, type Scope } from "./scope.js";

type Test = Pick<Check, "pointer" | "description" | "expression">;

const HARD = { at: "before", soft: false, within: 0 } as const;

/** The data at the path `text` must be `expected`. An object need only be part of what is there. */
function bindExpectation(scope: Scope, text: string, expected: unknown, at: string): Test {
  const { node, path, ref } = referTo(scope, text, at, "invalid_target");
  const test = (description: string, expression: Expression): Test => ({ pointer: at, description, expression });
  if (isExpression(expected)) return test(JSON.stringify(expected.$expr), bindExpression(scope, expected, at));
  if (expected === null)
    return test(`${showPath(scope.model, path)} is absent`, { op: "not", args: [{ op: "exists", args: [{ ref }] }] });
  const isEntry = path.at(-1)?.keys !== undefined;
  const raw = node.kind === "leaf-list" && isEntry ? [expected] : expected;
  const { value, problems } = decodeJson(node, raw, {
    mode: "lenient",
    content: "all",
    entry: isEntry && node.kind === "list",
  });
  reportProblems(scope, node, problems, at);
  const isWholeLeafList = node.kind === "leaf-list" && !isEntry;
  const instances = isWholeLeafList
    ? [{ node, path, data: value }]
    : problems.length > 0
      ? []
      : [...walk(node, path, value)];
  // Its leaves speak for a container without presence, and they may have defaults while it is absent.
  const isStated = ({ node: { kind, presence }, data }: Instance): boolean =>
    kind !== "container" || presence || Object.keys(data).length === 0;
  const args = instances.filter(isStated).map((instance): Expression => {
    refuseSecret(instance, at);
    const subject = { path: instance.path, state: !instance.node.config };
    const hasValue = isWholeLeafList || instance.node.kind === "leaf";
    return hasValue ? { subject, expected: instance.data } : { op: "exists", args: [{ ref: subject }] };
  });
  if (isSequence(node) && !isEntry && entriesOf(value).length === 0)
    args.push({ op: "not", args: [{ op: "exists", args: [{ ref }] }] });
  return test(`${showPath(scope.model, path)} is ${JSON.stringify(value)}`, { op: "and", args });
}

function bindExpectations(scope: Scope, expectations: object, at: string): Test[] {
  return Object.entries(expectations).flatMap(
    ([text, expected]) =>
      collecting(scope.errors, () =>
        bindExpectation(scope, text, expected, pointer(at, maskPath([scope.model], text))),
      ) ?? [],
  );
}

function bindConstraint(scope: Scope, check: object, at: string): Test[] {
  if (!["$expr", "op", "ref"].some((member) => member in check)) return bindExpectations(scope, check, at);
  const expression = collecting(scope.errors, () => bindExpression(scope, check, at));
  return expression
    ? [{ pointer: at, description: JSON.stringify(isExpression(check) ? check.$expr : check), expression }]
    : [];
}

export function bindChecks(scope: Scope, { ir, pointer: base }: Intent): Check[] {
  const preconditions = bindExpectations(scope, ir.precondition_state ?? {}, `${base}/precondition_state`);
  const constraints = (ir.constraints ?? []).flatMap(({ check, ...options }, position) => {
    const at = `${base}/constraints/${position}`;
    if (options.within && options.at !== "after")
      scope.errors.push(
        irError(
          "invalid_request",
          `${at}/within`,
          "Only a check after the change is polled",
          '"at": "after", or no within',
        ),
      );
    return bindConstraint(scope, check, `${at}/check`).map((test) => ({ ...HARD, ...test, ...options }));
  });
  return [...preconditions.map((test) => ({ ...HARD, ...test })), ...constraints];
}

function absolute(from: InstancePath, relative: string): string {
  if (relative.startsWith("/")) return relative;
  const [, ups = "", rest = ""] = /^(?:\.(?:\/|$))?((?:\.\.(?:\/|$))*)(.*)$/s.exec(relative) ?? [];
  const base = from.slice(0, from.length - Math.ceil(ups.length / 3));
  return `/${[...base.map(formatStep), rest].filter(Boolean).join("/")}`;
}

/** A Document's structured precondition holds for every write, whether or not the agent repeats it. */
export function bindModelPrecondition(
  scope: Scope,
  from: InstancePath,
  { description, state }: Precondition,
  at: string,
): Check[] {
  if (!isTree(state)) return [];
  const errors: IrError[] = [];
  const tests = Object.entries(state).flatMap(
    ([relative, expected]) =>
      collecting(errors, () => bindExpectation({ ...scope, errors }, absolute(from, relative), expected, at)) ?? [],
  );
  // Passing over it would let through just the writes that the operator meant to stop.
  for (const error of errors) {
    const message = `The model's precondition "${description}" cannot be checked: ${error.message}`;
    scope.errors.push({
      ...error,
      error_type: "precondition_failed",
      field_path: at,
      message,
      expected: "a corrected annotation, from the operator",
    });
  }
  const discreet = scope.fleet.rights?.unlimited === false;
  return tests.map((test) => ({
    ...HARD,
    ...test,
    ...(discreet && { discreet }),
    description: `${description} (${test.description})`,
  }));
}
