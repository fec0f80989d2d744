// get, get-config, rpc and action.
import { isProtocolOperation } from "../../model/annotations/protocol.js";
import type { SchemaNode } from "../../model/schema.js";
import { fail } from "../errors.js";
import type { Intent } from "../request/request.js";
import { bindFilter, type Filter } from "./filter.js";
import { type Located, requireData, requireKeys, type Scope } from "./scope.js";
import { bindValues, type Values } from "./values.js";

export interface Read extends Located {
  readonly kind: "get" | "get-config";
  readonly filter: Filter | undefined;
}

export interface Invocation extends Located {
  readonly kind: "rpc" | "action";
  readonly input: SchemaNode;
  readonly values: Values | undefined;
}

export function bindRead(scope: Scope, target: Located, kind: Read["kind"], { ir, pointer }: Intent): Read {
  requireData(scope, target.path, `${pointer}/target`);
  if (kind === "get-config" && target.path.length > 0 && !target.node.config) {
    fail(
      "invalid_target",
      `${pointer}/target`,
      `${target.node.path} is state, not configuration`,
      'the operation "get"',
    );
  }
  if (ir.values !== undefined && JSON.stringify(ir.values) !== "{}") {
    fail("invalid_request", `${pointer}/values`, "A read takes no values", "a filter, or nothing");
  }
  return { ...target, kind, filter: ir.filter && bindFilter(scope, target, ir.filter, `${pointer}/filter`) };
}

export function bindInvocation(
  scope: Scope,
  target: Located,
  kind: Invocation["kind"],
  { ir, pointer }: Intent,
): Invocation {
  const { node, path } = target;
  const at = `${pointer}/target`;
  const input = node.children.find((child) => child.kind === "input");
  if (node.kind !== kind || !input) {
    fail(
      "invalid_target",
      at,
      `${node.path || "/"} is a node of kind ${node.kind}, not ${kind}`,
      input ? `the operation "${node.kind}"` : `the path of an ${kind}`,
    );
  }
  if (isProtocolOperation(scope.model, node)) {
    fail(
      "invalid_target",
      at,
      `${node.name} is an operation of the protocol, which naim alone sends`,
      "create, update, replace, delete, get or get-config",
    );
  }
  requireKeys(scope, path, at);
  return { ...target, kind, input, values: bindValues(scope, input, ir.values ?? {}, false, `${pointer}/values`) };
}
