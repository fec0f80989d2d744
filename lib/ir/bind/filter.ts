// The three filter forms. naim applies them itself, to data whose secrets are hidden, so they work alike on every device.
import { formatPath, type InstancePath } from "../../model/data/path.js";
import { explainMiss, resolveChild } from "../../model/data/resolve.js";
import { isTree, type Value } from "../../model/data/tree.js";
import type { SchemaNode } from "../../model/schema.js";
import { parseValue } from "../../model/types/value.js";
import type { Expr } from "../../model/xpath/syntax.js";
import { collecting, fail, pointer } from "../errors.js";
import type { OperationIr } from "../schema.js";
import { refuseSecret } from "./expression.js";
import { locate, type Located, type Scope } from "./scope.js";
import { bindXPath } from "./xpath.js";

/** One sibling set of RFC 6241 section 6.2. With nothing selected, all of a matching node is. */
export interface Subtree {
  readonly match: readonly (readonly [member: string, value: Value])[];
  readonly select: readonly (readonly [member: string, alternatives: readonly Subtree[]])[];
}

export type Filter =
  | { readonly fields: readonly InstancePath[] }
  | { readonly subtree: readonly Subtree[] }
  | { readonly xpath: Expr; readonly at: string };

const selectsAll = (raw: unknown): boolean =>
  raw === null || raw === "" || (isTree(raw) && Object.keys(raw).length === 0);

function bindSubtree(scope: Scope, node: SchemaNode, raw: unknown, at: string): Subtree[] {
  if (Array.isArray(raw) && raw.length > 0)
    return raw.flatMap((each, index) => bindSubtree(scope, node, each, pointer(at, index)));
  if (selectsAll(raw) || Array.isArray(raw)) return [{ match: [], select: [] }];
  if (!isTree(raw))
    fail("invalid_request", at, `${node.name} has no value to match`, "{} for all of it, or an object of its children");
  const match: [string, Value][] = [];
  const select: [string, Subtree[]][] = [];
  for (const [name, value] of Object.entries(raw)) {
    collecting(scope.errors, () => {
      const here = pointer(at, name);
      const child = resolveChild(node, name);
      if (!child) {
        const { message, expected } = explainMiss(node, name);
        fail("unknown_field", here, message, expected);
      }
      if (!child.type || selectsAll(value))
        return void select.push([child.member, bindSubtree(scope, child, value, here)]);
      refuseSecret({ node: child }, here);
      const parsed = parseValue(child, value);
      if (!parsed.ok) fail("constraint_violation", here, parsed.message, parsed.expected);
      return void match.push([child.member, parsed.value]);
    });
  }
  return [{ match, select }];
}

/** `name;ipv4(mtu;address/ip)` as separate paths (RFC 8040 section 4.8.3). */
function expandFields(expression: string, at: string): string[] {
  const malformed = (): never =>
    fail(
      "invalid_request",
      at,
      "The parentheses in fields do not match",
      '"name;ipv4(mtu;enabled)", or an array of paths',
    );
  const paths: string[] = [];
  const parents: string[] = [];
  for (const [, text = "", mark] of expression.matchAll(/((?:[^;,()'"]|'[^']*'|"[^"]*")*)([;,()]|$)/g)) {
    if (mark === "(") parents.push(text.trim());
    else if (text.trim()) paths.push([...parents, text.trim()].join("/"));
    if (mark === ")" && parents.pop() === undefined) malformed();
  }
  return parents.length > 0 ? malformed() : paths;
}

export function bindFilter(
  scope: Scope,
  { node, path }: Located,
  filter: NonNullable<OperationIr["filter"]>,
  at: string,
): Filter {
  if (filter.subtree !== undefined) return { subtree: bindSubtree(scope, node, filter.subtree, `${at}/subtree`) };
  if (filter.xpath !== undefined)
    return { xpath: bindXPath({ node, path }, filter.xpath, `${at}/xpath`), at: `${at}/xpath` };
  const here = `${at}/fields`;
  const base = path.length > 0 ? formatPath(path) : "";
  const names = [filter.fields ?? []].flat().flatMap((each) => expandFields(each, here));
  if (names.length === 0) fail("invalid_request", here, "fields names nothing", "at least one path below the target");
  const found = names.flatMap(
    (name) => collecting(scope.errors, () => locate(scope, `${base}/${name}`, here, "unknown_field")) ?? [],
  );
  return { fields: found.map((field) => field.path) };
}
