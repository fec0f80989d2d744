// Mandatory nodes, the number of entries, and unique (RFC 7950 sections 7.6.5, 7.7.5, 7.7.6, 7.8.3 and 7.9.4).
import { isSecret } from "../annotations/secret.js";
import { formatStep } from "../data/path.js";
import { entriesOf } from "../data/select.js";
import { type Data, isTree, memberOf, type Tree } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import { describeType, shortList } from "../types/describe.js";
import type { DataNode } from "../xpath/data-node.js";
import type { Reach } from "../xpath/reach.js";
import { casesOf, isKey, lineageOf } from "../xpath/schema-tree.js";
import { isAllowed, isChosen } from "./accessible-tree.js";
import { type Constraint, SATISFIED, type Violation } from "./constraint.js";

export function structuralConstraints(node: SchemaNode, parent: SchemaNode): Constraint[] {
  return [
    ...(node.mandatory && !isKey(node) ? [mandatory(node, parent)] : []),
    ...(node.minElements > 0 ? [minElements(node, parent)] : []),
    ...(node.maxElements < Infinity ? [maxElements(node, parent)] : []),
    ...node.unique.map((leaves) => unique(node, parent, leaves)),
  ];
}

function under(parent: SchemaNode, nodes: readonly SchemaNode[]): () => Reach[] {
  return () => nodes.map((node) => ({ node, anchor: lineageOf(parent).length, deep: false }));
}

function isDemanded(parent: DataNode, node: SchemaNode): boolean {
  return casesOf(node).every((own) => isChosen(parent, own)) && isAllowed(parent, node);
}

function countOf(data: Data, list: SchemaNode): number {
  return entriesOf(memberOf(data as Tree, list.member)).length;
}

function at(parent: DataNode, node: SchemaNode, tag: string, message: string, expected: string): Violation[] {
  return [
    { tag, path: node.kind === "choice" ? parent.path : [...parent.path, { member: node.member }], message, expected },
  ];
}

function mandatory(node: SchemaNode, context: SchemaNode): Constraint {
  const isChoice = node.kind === "choice";
  const leaves = (isChoice ? node.dataChildren : [node]).filter(({ kind }) => kind === "leaf");
  return {
    kind: "mandatory",
    node,
    context,
    statement: `the mandatory ${node.name}`,
    reaches: under(context, isChoice ? [] : [node]),
    isPlainlyMet: (tree) => leaves.some(({ member }) => Object.hasOwn(tree, member)),
    check(parent) {
      if ((isChoice ? isChosen(parent, node) : parent.holds(node)) || !isDemanded(parent, node)) return SATISFIED;
      if (!isChoice) return at(parent, node, "missing-element", `${node.name} is mandatory`, describeType(node));
      const members = shortList(node.dataChildren.map(({ member }) => member));
      return at(parent, node, "missing-element", `The choice ${node.name} is mandatory`, `one of ${members}`);
    },
  };
}

function minElements(node: SchemaNode, context: SchemaNode): Constraint {
  const expected = `at least ${entries(node.minElements)}`;
  return {
    kind: "mandatory",
    node,
    context,
    statement: `min-elements ${node.minElements}`,
    reaches: under(context, [node]),
    isPlainlyMet: (tree) => countOf(tree, node) >= node.minElements,
    check(parent) {
      const count = countOf(parent.data, node);
      if (count >= node.minElements || (count === 0 && !isDemanded(parent, node))) return SATISFIED;
      return at(parent, node, "too-few-elements", `${node.name} has ${entries(count)} but needs ${expected}`, expected);
    },
    isTouched: (before, after) => countOf(after.data, node) < countOf(before.data, node),
  };
}

function maxElements(node: SchemaNode, context: SchemaNode): Constraint {
  const expected = `at most ${entries(node.maxElements)}`;
  return {
    kind: "max-elements",
    node,
    context,
    statement: `max-elements ${node.maxElements}`,
    reaches: under(context, [node]),
    isPlainlyMet: (tree) => countOf(tree, node) <= node.maxElements,
    check(parent) {
      const count = countOf(parent.data, node);
      if (count <= node.maxElements) return SATISFIED;
      return at(
        parent,
        node,
        "too-many-elements",
        `${node.name} has ${entries(count)} but may have ${expected}`,
        expected,
      );
    },
    isTouched: (before, after) => countOf(after.data, node) > countOf(before.data, node),
  };
}

function entries(count: number): string {
  return count === 1 ? "1 entry" : `${count} entries`;
}

function unique(node: SchemaNode, context: SchemaNode, leaves: readonly string[]): Constraint {
  const paths = leaves.map((leaf) => leaf.split("/").map((member) => ({ member })));
  const schemas = paths.flatMap(
    (path) => path.reduce<SchemaNode | undefined>((parent, { member }) => parent?.child(member), node) ?? [],
  );
  const names = leaves.join(" and ");
  return {
    kind: "unique",
    node,
    context,
    statement: `unique "${leaves.join(" ")}"`,
    reaches: under(context, schemas),
    check(parent) {
      const firsts = new Map<string, DataNode>();
      return parent.children(node).flatMap((entry) => {
        const values = paths.map((path) => entry.find(path)[0]);
        // An object in place of a value is an expression that has yet to be evaluated.
        if (values.some((value) => !value || isTree(value.data))) return [];
        const id = JSON.stringify(values.map((value) => value?.text));
        const first = firsts.get(id)?.path.at(-1);
        if (!first) firsts.set(id, entry);
        if (!first) return [];
        const isHidden = node.keys.some((key) => isSecret(node.child(key) ?? node));
        const message = `${isHidden ? "Another entry" : formatStep(first)} has the same ${names}`;
        return { tag: "data-not-unique", path: entry.path, message, expected: `a different ${names} in each entry` };
      });
    },
  };
}
