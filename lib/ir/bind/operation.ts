// One operation against one model.

import { isTree, type Tree } from "../../model/data/tree.js";
import { checkMandatory } from "../../model/validate/change.js";
import { viewUri } from "../../model/view/uri.js";
import { collecting, fail, irError, pointer } from "../errors.js";
import type { DeviceFacts } from "../fleet.js";
import { showPath } from "../report/delta.js";
import type { Intent } from "../request/request.js";
import { isInvocation, isRead } from "../schema.js";
import { bindInvocation, bindRead, type Invocation, type Read } from "./call.js";
import { bindChecks } from "./checks.js";
import { bindDatastore } from "./datastore.js";
import { type Guidance, guidanceFor } from "./guidance.js";
import { locate, type Scope } from "./scope.js";
import { bindWrite, type Write } from "./write.js";

export type Action = Write | Read | Invocation;

export interface Bound<A extends Action = Action> extends Guidance {
  readonly intent: Intent;
  readonly action: A;
  readonly datastore: string | undefined;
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
      : irError(type, at, `${showPath({ root: node }, path)}: ${message}`, expected);
    scope.errors.push({ ...error, view: viewUri(scope.device, action.node) });
  }
}

/** Undefined if anything is wrong; `scope.errors` then has all of it. */
export function bindOperation(scope: Scope, intent: Intent, facts: DeviceFacts): Bound | undefined {
  const known = scope.errors.length;
  const action = collecting(scope.errors, () => bindAction(scope, intent));
  if (action) checkComplete(scope, action, `${intent.pointer}/values`);
  const datastore = collecting(scope.errors, () => bindDatastore(intent, facts, action));
  const stated = bindChecks(scope, intent);
  if (!action) return undefined;
  const { checks, ...words } = guidanceFor(scope, action, `${intent.pointer}/target`);
  return scope.errors.length > known
    ? undefined
    : { intent, action, datastore, checks: [...stated, ...checks], ...words };
}
