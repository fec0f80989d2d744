// XPath as a filter on a read (RFC 6241 section 8.9). Defaults are not filled in.
import type { InstancePath } from "../data/path.js";
import type { Tree } from "../data/tree.js";
import { nearest } from "../nearest.js";
import type { Model, SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";
import { selectPaths } from "./evaluate.js";
import { parseXPath } from "./parse.js";
import { lineageOf } from "./schema-tree.js";
import { type Expr, namesIn, requireNodes, XPathError } from "./syntax.js";

/** Starts from each node at `from`. Prefixes are module names, and a bare name matches in any module. */
export function selectXPath(model: Model, tree: Tree, xpath: string, from: InstancePath = []): InstancePath[] {
  return selectPaths(model, tree, parseXPath(xpath), from);
}

/** What is wrong with a filter on the data at `target`, if anything: its syntax, or a name that cannot match. */
export function checkXPath(model: Model, target: SchemaNode, xpath: string): string | undefined {
  let expr: Expr;
  try {
    expr = requireNodes(
      parseXPath(xpath, (prefix) => model.module(prefix)?.name),
      "a filter",
    );
  } catch (error) {
    if (error instanceof XPathError) return error.message;
    throw error;
  }
  const tests = namesIn(expr).filter(({ name }) => name !== "*");
  const known = new Set<string>();
  const spell = ({ module, name }: { module: string | undefined; name: string }): string =>
    module ? `${module}:${name}` : name;
  const missing = new Set(tests.map(spell));
  // Breadth first, so that a large model is opened no further than the filter's own names lie.
  const nodes = new Set([target, ...lineageOf(target)]);
  for (const node of nodes) {
    known.add(spell(node));
    missing.delete(spell(node));
    missing.delete(node.name);
    if (missing.size === 0) return undefined;
    if (node === target || !lineageOf(target).includes(node)) for (const child of node.dataChildren) nodes.add(child);
  }
  const [name = ""] = missing;
  const close = nearest(name, name.includes(":") ? known : Array.from(known, localName));
  return `there is no "${name}" in ${target.path || "the model"}${close.length ? `; did you mean ${close.join(" or ")}?` : ""}`;
}
