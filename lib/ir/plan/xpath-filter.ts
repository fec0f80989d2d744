// Keeps of a tree what an XPath filter selects. It goes by nodes and not by paths, which cannot tell apart
// the entries of a list that has no keys.
import { type Data, memberOf, type Tree } from "../../model/data/tree.js";
import { isSequence } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { DataNode } from "../../model/xpath/data-node.js";
import { evaluate } from "../../model/xpath/evaluate.js";
import type { NodeSet } from "../../model/xpath/result.js";
import { type Expr, XPathError } from "../../model/xpath/syntax.js";
import { fail } from "../errors.js";

/** Nested searches multiply, and the worker can do nothing else meanwhile. In nodes visited. */
const MOST_WORK = 2_000_000;

function select(root: DataNode, filter: Expr, at: string): NodeSet {
  try {
    return evaluate(filter, root) as NodeSet;
  } catch (error) {
    if (!(error instanceof XPathError)) throw error;
    return fail("invalid_request", at, `The filter cannot be evaluated: ${error.message}`, "another filter");
  }
}

export function filterByXPath(model: Model, tree: Tree, filter: Expr, at: string): Tree {
  let work = 0;
  const spend = (nodes: number): void => {
    if ((work += nodes) <= MOST_WORK) return;
    fail(
      "limit_exceeded",
      at,
      `The filter visits more than ${MOST_WORK} nodes`,
      "named steps in place of // and *, or a narrower target",
    );
  };
  const root = new DataNode(model.root, tree, undefined, 0, { spend });
  const selected = new Set(select(root, filter, at).map((node) => (node.isText && node.parent) || node));
  const leadsTo = new Map<DataNode, Set<DataNode>>();
  for (let node of selected)
    for (; node.parent; node = node.parent) leadsTo.getOrInsertComputed(node.parent, () => new Set()).add(node);

  function keep(node: DataNode): Data {
    if (selected.has(node)) return node.data;
    const members = new Map<string, Data | undefined>(
      node.schema.keys.map((key) => [key, memberOf(node.data as Tree, key)]),
    );
    for (const child of leadsTo.get(node) ?? []) {
      const { member } = child.schema;
      if (isSequence(child.schema)) (members.getOrInsert(member, []) as Data[]).push(keep(child));
      else members.set(member, keep(child));
    }
    return Object.fromEntries(members) as Tree;
  }
  return keep(root) as Tree;
}
