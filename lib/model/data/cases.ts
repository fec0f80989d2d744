import type { SchemaNode } from "../schema.js";

/** The nodes in the other cases of every choice that `node` is in: creating it deletes them (RFC 7950 section 7.9). */
export function rivalsOf(node: SchemaNode): SchemaNode[] {
  const rivals: SchemaNode[] = [];
  for (let own = node.parent; own?.kind === "case" && own.parent; own = own.parent.parent) {
    for (const other of own.parent.children) if (other !== own) rivals.push(...other.dataChildren);
  }
  return rivals;
}
