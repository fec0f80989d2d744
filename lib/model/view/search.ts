// Finds nodes by what an engineer would call them.
import type { Model, NodeKind, SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";
import { lineageOf } from "../xpath/schema-tree.js";
import { holdsFields } from "./field.js";
import { messageOf } from "./operations.js";
import { formsOf, score } from "./rank.js";
import { indexOf, isTemplateList, valuesOf, type SearchIndex } from "./search-index.js";
import { summaryOf } from "./summary.js";
import { literal } from "./text.js";
import { termsOf } from "./type-text.js";
import { findModule, findNode, formatViewUri, ViewError, viewPath } from "./uri.js";
import { queryWords, withPairs, wordsOf } from "./words.js";

export interface SearchHit {
  /** Its `SchemaNode.path`. */
  readonly path: string;
  /** The path of its view. */
  readonly view: string;
  readonly kind: NodeKind;
  readonly readOnly: boolean;
  /** This and the description are Markdown. */
  readonly type?: string;
  readonly description: string;
  /** Those of its enums, bits or identities that match the query. */
  readonly values: readonly string[];
  readonly hasEveryWord: boolean;
}

const LONGEST_QUERY = 500;
const MOST_WORDS = 12;
const MOST_HITS = 100;
const MOST_VALUES = 6;

/** The best matches first. `under` is a view's path: a subtree or a module. */
export function search(model: Model, query: string, options: { under?: string; most?: number } = {}): SearchHit[] {
  const words = query.length > LONGEST_QUERY ? undefined : queryWords(query);
  if (!words || words.length > MOST_WORDS)
    throw new ViewError(`Search for at most ${MOST_WORDS} words, such as "bgp neighbor hold time".`);
  const index = indexOf(model);
  const isWanted = scope(model, index, options.under ?? "");
  if (words.length === 0) return [];
  const forms = formsOf(index, words);
  const most = Math.min(options.most ?? 10, MOST_HITS);
  const hits = new Map<string, SearchHit>();
  const { scores, missing } = score(index, forms);
  // A setting has up to four copies, of which only the best is kept.
  for (const position of best(scores, isWanted, most * 4)) {
    const node = index.nodes[position]!;
    if (hits.size < most && !hits.has(originalOf(node)))
      hits.set(originalOf(node), hitFor(node, forms, missing[position] === 0));
  }
  return [...hits.values()];
}

function scope(model: Model, { nodes, depths }: SearchIndex, under: string): (position: number) => boolean {
  const module = findModule(model, under);
  if (module) return (position) => nodes[position]!.module === module.name;
  const top = findNode(model, under);
  if (top.kind === "root") return () => true;
  const start = nodes.indexOf(top);
  if (start < 0) return () => false;
  let end = start + 1;
  while (end < depths.length && depths[end]! > depths[start]!) end++;
  return (position) => position >= start && position < end;
}

/** The positions of the highest scores, in order. */
function best(scores: Float32Array, isWanted: (position: number) => boolean, most: number): number[] {
  const top: number[] = [];
  let floor = 0;
  for (let position = 0; position < scores.length; position++) {
    const worth = scores[position]!;
    if (worth <= floor || !isWanted(position)) continue;
    top.splice(top.findLastIndex((other) => scores[other]! >= worth) + 1, 0, position);
    if (top.length > most) floor = scores[top.pop()!]!;
  }
  return top;
}

/** The same for a setting, its twin in operational state and its copy in a template. */
function originalOf(node: SchemaNode): string {
  return lineageOf(node)
    .filter((each) => each === node || !(isTemplateList(each) || each.name === "config" || each.name === "state"))
    .map(({ member }, depth) => (depth === 0 ? member.replace(/-state$/, "") : member))
    .join("/");
}

function hitFor(node: SchemaNode, forms: readonly ReadonlyMap<string, number>[], hasEveryWord: boolean): SearchHit {
  const worthOf = (name: string): number => {
    const words = withPairs(wordsOf(localName(name)));
    const matched = forms.reduce((sum, ofWord) => sum + Math.max(0, ...words.map((word) => ofWord.get(word) ?? 0)), 0);
    return matched && matched + 1 / (1 + words.length);
  };
  const values = valuesOf(node)
    .map(({ name }) => ({ name, worth: worthOf(name) }))
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => b.worth - a.worth);
  return {
    path: node.path,
    view: viewPath(node),
    kind: node.kind,
    readOnly: !node.config && !messageOf(node),
    ...(!holdsFields(node) && { type: typeName(node) }),
    description: summaryOf(node),
    hasEveryWord,
    values: values.slice(0, MOST_VALUES).map(({ name }) => name),
  };
}

function typeName(node: SchemaNode): string {
  return termsOf(node)
    .map(({ name, definition }) => name ?? definition)
    .join(" or ");
}

export function renderHits(device: string, hits: readonly SearchHit[]): string {
  if (hits.length === 0)
    return `Nothing matches. Try fewer or other words, or start from ${formatViewUri({ device, path: "" })}`;
  const lines = hits.map(({ view, kind, readOnly, type, description, values }) => {
    const facts = [
      kind,
      type,
      readOnly && "read-only",
      values.length > 0 && `takes ${values.map(literal).join(" or ")}`,
    ];
    return `- ${formatViewUri({ device, path: view })} (${facts.filter(Boolean).join(", ")})${description && ` ${description}`}`;
  });
  const caveat = hits.some((hit) => hit.hasEveryWord) ? "" : "No node matches every word; these match some. ";
  const advice = "Best match first. Read a node's view for its target path, constraints and an example.";
  return [caveat + advice, "", ...lines].join("\n");
}
