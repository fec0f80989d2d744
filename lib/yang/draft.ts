// The schema tree while it is being compiled. Subtrees are shared, so a change copies the path to it.
import { joined } from "../model/document/deviate.js";
import type { NodeFacts } from "../model/document/document.js";
import type { Statement } from "./statement.js";

export interface Facts extends Omit<NodeFacts, "kind" | "name" | "annotation"> {
  /** An if-feature is false. The node stays until the end, because augments and deviations may name it. */
  readonly disabled?: boolean;
}

export interface DraftNode extends Facts, Pick<NodeFacts, "kind" | "name"> {
  readonly at: Statement;
  readonly children?: readonly DraftItem[];
}

/** A compiled grouping. It stands in the tree wherever it is used unchanged. */
export interface DraftGrouping {
  readonly kind: "uses";
  readonly name: string;
  readonly children: readonly DraftItem[];
  /** `children` with the groupings among them expanded. */
  readonly nodes: readonly DraftNode[];
}

export type DraftItem = DraftNode | DraftGrouping;

export function nodesOf(items: readonly DraftItem[] = []): DraftNode[] {
  const nodes: DraftNode[] = [];
  for (const item of items) {
    if (item.kind === "uses") for (const node of item.nodes) nodes.push(node);
    else nodes.push(item);
  }
  return nodes;
}

/** In a choice, any other node stands for a case of the same name (RFC 7950 section 7.9.2). */
export function asCases(items: readonly DraftItem[]): DraftNode[] {
  return nodesOf(items).map((node) =>
    node.kind === "case"
      ? node
      : { kind: "case", name: node.name, at: node.at, disabled: node.disabled, children: [node] },
  );
}

/** Hands the conditions, status and extensions of a uses or augment statement down to each of its nodes. */
export function inherit(items: readonly DraftItem[], facts: Facts): readonly DraftItem[] {
  if (!facts.when && !facts.ifFeatures && !facts.status && !facts.extensions) return items;
  return nodesOf(items).map((node) => ({
    ...node,
    status: node.status ?? facts.status,
    when: node.kind === "case" ? caseCondition(node, facts) : joined(node.when, facts.when),
    ifFeatures: joined(node.ifFeatures, facts.ifFeatures),
    extensions: joined(node.extensions, facts.extensions),
    disabled: node.disabled || facts.disabled,
  }));
}

/** YANG has no way to write two conditions on a case, so they become one. */
function caseCondition({ when: own }: Facts, { when: added }: Facts): Facts["when"] {
  return own && added ? [{ xpath: `(${own[0]!.xpath}) and (${added[0]!.xpath})`, context: "parent" }] : (own ?? added);
}

/** The items with one descendant changed; undefined if there is no such node. */
export function changeAt(
  items: readonly DraftItem[],
  [name, ...rest]: readonly string[],
  change: (node: DraftNode) => DraftNode,
): DraftItem[] | undefined {
  const index = items.findIndex((it) => (it.kind === "uses" ? it.nodes : [it]).some((node) => node.name === name));
  const item = items[index];
  if (!item) return undefined;
  if (item.kind === "uses") return changeAt(items.toSpliced(index, 1, ...item.children), [name!, ...rest], change);
  if (rest.length === 0) return items.with(index, change(item));
  const children = changeAt(item.children ?? [], rest, change);
  return children && items.with(index, { ...item, children });
}
