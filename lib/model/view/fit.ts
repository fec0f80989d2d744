// Chooses how much of a subtree a view shows.
import { cached } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { FieldList, sizeOf } from "./field-list.js";
import { holdsFields, listedChildren } from "./field.js";
import { tokenCost } from "./text.js";

/** More fields than this never fit, however many of them repeat. */
const MOST_FIELDS = 900;
/** A page of a wide node is filled this far with its own fields, leaving room to open the small ones. */
const PAGE_FILL = 0.7;

/** Splits the fields of one node into pages of at most `budget` tokens. */
export function pagesOfFields(device: string, nodes: readonly SchemaNode[], budget: number): SchemaNode[][] {
  const closed = (): FieldList => new FieldList(device, () => false);
  if (nodes.length <= MOST_FIELDS && closed().add(nodes).cost <= budget) return [[...nodes]];
  const pages: SchemaNode[][] = [[]];
  let list = closed();
  for (const node of nodes) {
    if (list.add([node]).cost > budget * PAGE_FILL && pages.at(-1)!.length > 0) {
      pages.push([]);
      list = closed().add([node]);
    }
    pages.at(-1)!.push(node);
  }
  return pages;
}

/** Lists `nodes`, and as much of what is below them as `budget` allows. */
export function fitFields(device: string, nodes: readonly SchemaNode[], budget: number): FieldList {
  const ranks = openingRanks(nodes);
  const costs = new Map<string, number>();
  const costOf = (line: string): number => cached(costs, line, tokenCost);
  const opening = (count: number): FieldList =>
    new FieldList(device, (node) => (ranks.get(node) ?? Infinity) < count, costOf).add(nodes);

  let best: FieldList | undefined;
  let [fits, tooMany] = [0, ranks.size + 1];
  for (let count = ranks.size; count > fits; count = (fits + tooMany) >> 1) {
    const list = opening(count);
    if (list.cost <= budget) [best, fits] = [list, count];
    else tooMany = count;
  }
  return best ?? opening(0);
}

/** Small subtrees open first, so that what a link leads to is worth another read. Settings come before state. */
function openingRanks(nodes: readonly SchemaNode[]): Map<SchemaNode, number> {
  const weight = (node: SchemaNode): number =>
    node.config && node.name === "config" ? 0 : sizeOf(node) * (node.config ? 1 : 3);
  const ranks = new Map<SchemaNode, number>();
  const waiting: SchemaNode[] = [];
  const offer = (node: SchemaNode): void => {
    if (!holdsFields(node)) return;
    waiting.splice(waiting.findLastIndex((other) => weight(other) > weight(node)) + 1, 0, node);
  };
  nodes.forEach(offer);
  for (let fields = nodes.length, next; fields < MOST_FIELDS && (next = waiting.pop());) {
    const children = listedChildren(next);
    ranks.set(next, ranks.size);
    fields += children.length;
    if (fields < MOST_FIELDS) children.forEach(offer);
  }
  return ranks;
}
