// create, update, replace and delete.
import { isDeepStrictEqual } from "node:util";
import { redact } from "../../model/annotations/secret.js";
import { predicateForm } from "../../model/data/parse-path.js";
import { type InstancePath, keysOf, type Step, stepTo } from "../../model/data/path.js";
import { entriesOf } from "../../model/data/select.js";
import { isTree, memberOf } from "../../model/data/tree.js";
import { isSequence } from "../../model/data/walk.js";
import type { SchemaNode } from "../../model/schema.js";
import { decodeJson } from "../../model/validate/decode.js";
import { fail, pointer } from "../errors.js";
import { showPath } from "../report/delta.js";
import type { Intent } from "../request/request.js";
import type { WriteKind } from "../schema.js";
import { type Located, reportProblems, requireData, requireKeys, type Scope } from "./scope.js";
import { bindValues, type Values } from "./values.js";

export type Position = "first" | "last" | { readonly side: "before" | "after"; readonly anchor: Step };

export interface Write extends Located {
  readonly kind: WriteKind;
  readonly values: Values | undefined;
  readonly insert: Position | undefined;
}

function requireWritable(scope: Scope, { node, path }: Located, at: string): void {
  if (path.length === 0)
    fail("invalid_target", at, "The whole datastore cannot be written at once", "a path to a node");
  requireData(scope, path, at);
  if (!node.config) fail("invalid_target", at, `${node.path} is read-only state`, "a writable node");
  requireKeys(scope, path, at);
  if (node.dataParent?.keys.includes(node.member)) {
    fail(
      "invalid_target",
      at,
      `${node.name} is a key, which cannot change`,
      `the entry itself: ${showPath(scope.model, path.slice(0, -1))}`,
    );
  }
}

function requireSameKeys({ node, path }: Located, { data }: Values, at: string): void {
  for (const [name, key] of Object.entries(path.at(-1)?.keys ?? {})) {
    const given = isTree(data) ? memberOf(data, name) : undefined;
    if (given !== undefined && !isDeepStrictEqual(given, key)) {
      fail(
        "constraint_violation",
        pointer(at, name),
        `The key "${name}" of ${node.name} differs from the target's`,
        `${JSON.stringify(redact(node.child(name) ?? node, key))}, or leave it out`,
      );
    }
  }
}

/** A target that stops at the list takes its keys from the values. */
function entryFromValues({ node, path }: Located, { data }: Values, at: string): InstancePath {
  const missing = node.keys.find((name) => !isTree(data) || memberOf(data, name) === undefined);
  if (missing !== undefined || !isTree(data))
    fail("invalid_target", at, `The path does not say which ${node.name}`, predicateForm(node));
  return [...path.slice(0, -1), stepTo(node, data)];
}

function bindAnchor(scope: Scope, list: SchemaNode, key: unknown, at: string): Step | undefined {
  const [onlyKey, secondKey] = list.keys;
  const entry = onlyKey !== undefined && secondKey === undefined && !isTree(key) ? { [onlyKey]: key } : key;
  const { value, problems } = decodeJson(list, [entry], { mode: "lenient", content: "config" });
  reportProblems(
    scope,
    list,
    problems.map((problem) => ({ ...problem, pointer: [] })),
    at,
  );
  const [anchor] = entriesOf(value);
  return problems.length > 0 || anchor === undefined
    ? undefined
    : { member: list.member, keys: keysOf(anchor, list.keys) };
}

function bindInsert(scope: Scope, { node, path }: Located, { ir, pointer: base }: Intent): Position | undefined {
  const at = `${base}/insert`;
  if (ir.insert === undefined) return undefined;
  if (!node.orderedByUser || !path.at(-1)?.keys || ir.operation === "delete") {
    fail(
      "invalid_request",
      at,
      "insert does not apply here",
      "create, update or replace of one entry of a user-ordered list",
    );
  }
  if (typeof ir.insert === "string") return ir.insert as "first" | "last";
  const side = "before" in ir.insert ? "before" : "after";
  const anchor = bindAnchor(scope, node, ir.insert[side], `${at}/${side}`);
  return anchor && { side, anchor };
}

function bindContent(scope: Scope, target: Located, { ir, pointer: base }: Intent): Located & Pick<Write, "values"> {
  const { node, path } = target;
  const at = `${base}/values`;
  const isEntry = path.at(-1)?.keys !== undefined;
  const isEmpty = ir.values === undefined || isDeepStrictEqual(ir.values, {});
  if (ir.operation === "delete" || (node.kind === "leaf-list" && isEntry)) {
    if (!isEmpty && !isDeepStrictEqual(ir.values, path.at(-1)?.keys?.["."])) {
      fail(
        "invalid_request",
        at,
        `${ir.operation} takes no values here: it acts on the target as a whole`,
        "no values, and the very node as the target",
      );
    }
    if (node.kind === "list" && !isEntry) {
      fail(
        "invalid_target",
        `${base}/target`,
        `The path does not say which ${node.name}`,
        `${predicateForm(node)}; to empty the list, replace it with []`,
      );
    }
    return { ...target, values: undefined };
  }
  const mayBeBare =
    ir.operation === "create" ? isEntry || node.presence : ir.operation === "update" && ir.insert !== undefined;
  if (ir.values === undefined && !mayBeBare) {
    fail(
      "missing_required_field",
      at,
      `${ir.operation} needs values`,
      node.kind === "leaf" ? "the leaf's value" : "the target's children",
    );
  }
  const isOneEntry = node.kind === "list" && (isEntry || !Array.isArray(ir.values));
  const values = bindValues(scope, node, ir.values === undefined ? {} : ir.values, isOneEntry, at);
  if (values && isEntry) requireSameKeys(target, values, at);
  return {
    node,
    values,
    path: values && isOneEntry && !isEntry ? entryFromValues(target, values, `${base}/target`) : path,
  };
}

export function bindWrite(scope: Scope, target: Located, kind: WriteKind, intent: Intent): Write {
  requireWritable(scope, target, `${intent.pointer}/target`);
  const content = bindContent(scope, target, intent);
  return { ...content, kind, insert: bindInsert(scope, content, intent) };
}

/** The nodes that the write is about: the target, or each entry given for a whole list. */
export function subjectsOf({ kind, node, path, values }: Write): InstancePath[] {
  if (!isSequence(node) || path.at(-1)?.keys || kind === "replace" || kind === "delete") return [path];
  return entriesOf(values?.data).map((entry) => [...path.slice(0, -1), stepTo(node, entry)]);
}
