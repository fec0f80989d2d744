// Binding ties a request's text to one device's model.
import { parsePath, PathError, predicateForm } from "../../model/data/parse-path.js";
import type { InstancePath } from "../../model/data/path.js";
import { lineage } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import type { Problem } from "../../model/validate/decode.js";
import { viewUri } from "../../model/view/uri.js";
import { type ErrorType, fail, type IrError, irError, IrFault, pointer } from "../errors.js";
import type { Fleet } from "../fleet.js";

export interface Scope {
  readonly fleet: Fleet;
  /** Any one of the devices that share this model. */
  readonly device: string;
  readonly model: Model;
  readonly errors: IrError[];
  readonly warnings: string[];
  /** A list without keys stands for all its entries. */
  readonly everyEntry?: true;
}

export interface Located {
  readonly path: InstancePath;
  readonly node: SchemaNode;
}

export function locate(
  { model, device }: Scope,
  text: string,
  at: string,
  type: ErrorType = "invalid_target",
): Located {
  try {
    return parsePath(model, text);
  } catch (error) {
    if (!(error instanceof PathError)) throw error;
    throw new IrFault({ ...irError(type, at, error.message, error.expected), view: viewUri(device, error.reached) });
  }
}

/** Every list above the last step must name one entry. */
export function requireKeys(
  { model, everyEntry }: Scope,
  path: InstancePath,
  at: string,
  type: ErrorType = "invalid_target",
): void {
  if (everyEntry) return;
  for (const { node, path: reached } of lineage(model.root, path.slice(0, -1))) {
    if (node.kind === "list" && !reached.at(-1)?.keys)
      fail(type, at, `The path does not say which ${node.name}`, predicateForm(node));
  }
}

const OPERATION_KINDS = new Set(["rpc", "action", "notification"]);

export function requireData(
  { model }: Scope,
  path: InstancePath,
  at: string,
  type: ErrorType = "invalid_target",
): void {
  for (const { node } of lineage(model.root, path)) {
    if (OPERATION_KINDS.has(node.kind)) {
      fail(
        type,
        at,
        `The ${node.kind} ${node.path} is not data`,
        'a data node; use the operation "rpc" or "action" to call one',
      );
    }
  }
}

const PROBLEM_TYPES: Record<Problem["tag"], ErrorType> = {
  "unknown-element": "unknown_field",
  "invalid-value": "constraint_violation",
  "missing-element": "missing_required_field",
  "not-writable": "constraint_violation",
  duplicate: "constraint_violation",
};

export function reportProblems(scope: Scope, node: SchemaNode, problems: readonly Problem[], at: string): void {
  for (const { tag, pointer: tokens, message, expected } of problems) {
    const error = irError(PROBLEM_TYPES[tag], pointer(at, ...tokens), message, expected);
    scope.errors.push({ ...error, view: viewUri(scope.device, node) });
  }
}
