// Chooses how much of a subtree a view shows.
import type { SchemaNode } from "../schema.js";
import { FieldList, sizeOf } from "./field-list.js";
import { holdsFields, listedChildren } from "./field.js";
import { costOfLines, pagesOfLines } from "./page.js";

/** More fields than this never fit, however many of them repeat. */
const MOST_FIELDS = 1200;
const MOST_OPENED_WHOLE = 300;
/** A node with no more children than this is only wrapping. */
const MOST_WRAPPED = 2;
/** A page of a wide node is filled this far with its own fields, leaving room to open the small ones. */
const PAGE_FILL = 0.7;

export interface Content {
  readonly lines: readonly string[];
  readonly fields: readonly SchemaNode[];
}

/** Splits a view into pages of at most `budget` tokens: its lines first, then its fields. */
export function paginate(device: string, { lines, fields }: Content, budget: number): Content[] {
  const first = pagesOfLines(lines, budget);
  const sharesPage = fields.length === 0 || costOfLines(first.at(-1) ?? []) < budget / 3;
  const shared = (sharesPage && first.pop()) || [];
  const rest = pagesOfFields(device, fields, budget - costOfLines(shared));
  return [
    ...first.map((page) => ({ lines: page, fields: [] })),
    ...rest.map((page, index) => ({ lines: index === 0 ? shared : [], fields: page })),
  ];
}

function pagesOfFields(device: string, nodes: readonly SchemaNode[], budget: number): SchemaNode[][] {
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
  const { ranks, steps } = openingRanks(nodes);
  const opening = (count: number): FieldList =>
    new FieldList(device, (node) => (ranks.get(node) ?? Infinity) < count).add(nodes);

  let best: FieldList | undefined;
  let [fits, tooMany] = [0, steps + 1];
  for (let count = steps; count > fits; count = (fits + tooMany) >> 1) {
    const list = opening(count);
    if (list.cost <= budget) [best, fits] = [list, count];
    else tooMany = count;
  }
  return best ?? opening(0);
}

/**
 * The order in which nodes open: small subtrees first, settings before state. Each opens whole, so that a link
 * leads to enough to be worth another read. Of a large subtree only the wrapping opens.
 */
function openingRanks(nodes: readonly SchemaNode[]): { ranks: Map<SchemaNode, number>; steps: number } {
  const weight = (node: SchemaNode): number => sizeOf(node) * (node.config ? (node.name === "config" ? 0 : 1) : 3);
  const subtrees = (node: SchemaNode): SchemaNode[] => {
    if (!holdsFields(node)) return [];
    if (sizeOf(node) <= MOST_OPENED_WHOLE) return [node];
    return node.dataChildren.length <= MOST_WRAPPED ? [node, ...listedChildren(node).flatMap(subtrees)] : [];
  };
  const isWrapping = (node: SchemaNode): boolean => sizeOf(node) > MOST_OPENED_WHOLE;
  const order = nodes
    .flatMap(subtrees)
    .sort((a, b) => (isWrapping(a) ? 0 : weight(a)) - (isWrapping(b) ? 0 : weight(b)));

  const ranks = new Map<SchemaNode, number>();
  const open = (node: SchemaNode, rank: number): void => {
    ranks.set(node, rank);
    if (!isWrapping(node)) for (const child of node.dataChildren) if (holdsFields(child)) open(child, rank);
  };
  let [steps, fields] = [0, nodes.length];
  for (const node of order) {
    fields += isWrapping(node) ? node.dataChildren.length : sizeOf(node);
    if (fields > MOST_FIELDS) break;
    open(node, steps++);
  }
  return { ranks, steps };
}
