// What a leafref's path points to in the schema (RFC 7950 section 9.9).
import type { SchemaNode } from "../schema.js";
import { childNamed, expressionOf, isData, lineageOf, parentOf } from "../xpath/schema-tree.js";
import { type Expr, type LocationStep, XPathError } from "../xpath/syntax.js";
import type { YangType } from "./yang-type.js";

/** The types that a value may have, in the order that they are tried. A leafref stays only if it leads nowhere. */
export function memberTypes(leaf: SchemaNode, type = leaf.type, through: readonly SchemaNode[] = []): YangType[] {
  if (!type) return [];
  if (type.base === "union") return type.types.flatMap((member) => memberTypes(leaf, member, through));
  const target = type.base === "leafref" && leafrefTarget(leaf, type.path);
  return target && !through.includes(target) ? memberTypes(target, target.type, [...through, target]) : [type];
}

export function leafrefTarget(
  leaf: SchemaNode,
  path: string,
  through: readonly SchemaNode[] = [],
): SchemaNode | undefined {
  const expr = expressionOf(leaf, path);
  if (expr instanceof XPathError || through.includes(leaf)) return undefined;

  function follow(part: Expr | undefined): SchemaNode | undefined {
    if (part?.kind === "path") {
      const { start, steps } = part;
      const first = start === "root" ? leaf.model.root : start === "context" ? leaf : follow(start);
      return steps.reduce((node, step) => node && take(node, step, leaf), first);
    }
    // Some vendors start a path with current() or deref(), which RFC 7950 does not allow.
    if (part?.kind !== "call") return undefined;
    if (part.name === "current") return leaf;
    const pointer = part.name === "deref" ? follow(part.args[0]) : undefined;
    return pointer?.type?.base === "leafref"
      ? leafrefTarget(pointer, pointer.type.path, [...through, leaf])
      : undefined;
  }

  const target = follow(expr);
  return target?.type && target;
}

function take(node: SchemaNode, { axis, test }: LocationStep, leaf: SchemaNode): SchemaNode | undefined {
  if (axis === "parent") return parentOf(node);
  if (axis === "self") return node;
  const child = test.kind === "name" ? childNamed(node, test.module ?? leaf.module, test.name) : undefined;
  if (!child || isData(child) || child.kind === "notification") return child;
  return lineageOf(leaf).find(({ parent }) => parent === child);
}
