// One operation against one model.
import type { WriteOperation } from "../../model/annotation.js";
import { formatPath } from "../../model/data/path.js";
import type { Tree } from "../../model/data/tree.js";
import { isTree } from "../../model/data/tree.js";
import { lineage, walk } from "../../model/data/walk.js";
import { checkMandatory } from "../../model/validate/change.js";
import { viewUri } from "../../model/view/uri.js";
import { collecting, fail, irError, pointer } from "../errors.js";
import type { Check } from "../expression.js";
import type { DeviceFacts } from "../fleet.js";
import type { Intent } from "../request/request.js";
import { isInvocation, isRead } from "../schema.js";
import { bindInvocation, bindRead, type Invocation, type Read } from "./call.js";
import { bindChecks, bindModelPrecondition } from "./checks.js";
import { bindDatastore } from "./datastore.js";
import { locate, type Scope } from "./scope.js";
import { bindWrite, type Write } from "./write.js";

export type Action = Write | Read | Invocation;

export interface Bound<A extends Action = Action> {
  readonly intent: Intent;
  readonly action: A;
  readonly datastore: string | undefined;
  readonly checks: readonly Check[];
  /** From the model's annotations, in words. */
  readonly sideEffects: readonly string[];
  readonly manualChecks: readonly string[];
}

function bindAction(scope: Scope, intent: Intent): Action {
  const { operation, target: text, context, filter, insert } = intent.ir;
  const qualified = context?.module && /^\/[^/:[]+($|[/[])/.test(text) ? `/${context.module}:${text.slice(1)}` : text;
  const target = locate(scope, qualified, `${intent.pointer}/target`);
  const refuse = (member: string): never =>
    fail("invalid_request", `${intent.pointer}/${member}`, `${member} does not apply to ${operation}`, `no ${member}`);
  if (filter && !isRead(operation)) refuse("filter");
  if (insert && (isRead(operation) || isInvocation(operation))) refuse("insert");
  if (isRead(operation)) return bindRead(scope, target, operation, intent);
  return isInvocation(operation)
    ? bindInvocation(scope, target, operation, intent)
    : bindWrite(scope, target, operation, intent);
}

/** What is given whole needs no device to tell that a mandatory node is missing. */
function checkComplete(scope: Scope, action: Action, at: string): void {
  if (!("values" in action) || !isTree(action.values?.data) || action.kind === "update") return;
  const node = "input" in action ? action.input : action.node;
  const tree: Tree = { ...action.path.at(-1)?.keys, ...action.values.data };
  for (const { tag, path, message, expected } of checkMandatory(node, tree)) {
    const type = tag === "missing-element" ? "missing_required_field" : "constraint_violation";
    const isPlain = path.every(({ keys }) => !keys);
    const error = isPlain
      ? irError(type, pointer(at, ...path.map(({ member }) => member)), message, expected)
      : irError(type, at, `${formatPath(path)}: ${message}`, expected);
    scope.errors.push({ ...error, view: viewUri(scope.device, action.node) });
  }
}

/** What the annotations on the way to the target, and within the values, say of this operation. */
function guidance(scope: Scope, action: Action, at: string): Omit<Bound, "intent" | "action" | "datastore"> {
  const [checks, sideEffects, manualChecks] = [[] as Check[], new Set<string>(), new Set<string>()];
  const { node, path, kind } = action;
  const given = "insert" in action && action.values ? walk(node, path, action.values.data) : [{ node, path }];
  const above = isRead(kind) || isInvocation(kind) ? [] : [...lineage(scope.model.root, path.slice(0, -1))];
  for (const instance of isRead(kind) ? [] : [...above, ...given]) {
    const { preconditions = [], sideEffects: effects = [] } = instance.node.annotation ?? {};
    const operation = (instance.path.length < path.length ? "update" : kind) as WriteOperation;
    const applies = ({ operations }: { operations?: readonly WriteOperation[] }): boolean =>
      operations?.includes(operation) ?? true;
    for (const { description } of effects.filter(applies)) sideEffects.add(description);
    for (const precondition of preconditions.filter(applies)) {
      if (precondition.state) checks.push(...bindModelPrecondition(scope, instance.path, precondition, at));
      else manualChecks.add(precondition.description);
    }
  }
  return { checks, sideEffects: [...sideEffects], manualChecks: [...manualChecks] };
}

/** Undefined if anything is wrong; `scope.errors` then has all of it. */
export function bindOperation(scope: Scope, intent: Intent, facts: DeviceFacts): Bound | undefined {
  const known = scope.errors.length;
  const action = collecting(scope.errors, () => bindAction(scope, intent));
  if (action) checkComplete(scope, action, `${intent.pointer}/values`);
  const datastore = collecting(scope.errors, () => bindDatastore(intent, facts));
  const stated = bindChecks(scope, intent);
  if (!action) return undefined;
  const { checks, ...words } = guidance(scope, action, `${intent.pointer}/target`);
  return scope.errors.length > known
    ? undefined
    : { intent, action, datastore, checks: [...stated, ...checks], ...words };
}
