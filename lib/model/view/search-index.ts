// A model's nodes as columns of numbers. Big models repeat few texts many times, so each text is indexed once.
import { memo } from "../memo.js";
import type { Model, SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";
import { ownTypes, type YangType } from "../types/yang-type.js";
import { isTarget } from "./operations.js";
import { namedValues, type NamedValue } from "./type-text.js";
import { stem, withPairs, wordsOf } from "./words.js";

/** One text for each node, and where each word occurs. */
export class Column {
  /** The id of each node's text. */
  readonly ofNode: number[] = [];
  /** The words of each text. */
  readonly words: string[][] = [];
  readonly textsWith = new Map<string, number[]>();
  private readonly ids = new Map<string, number>();

  constructor(private readonly expand: (words: string[]) => string[] = (words) => words) {}

  push(text: string): void {
    let id = this.ids.get(text);
    if (id === undefined) {
      const words = wordsOf(text);
      this.ids.set(text, (id = this.words.push(words) - 1));
      for (const word of new Set(this.expand(words))) this.textsWith.getOrInsert(word, []).push(id);
    }
    this.ofNode.push(id);
  }
}

export interface SearchIndex {
  /** In document order, so that a subtree is a run. */
  readonly nodes: readonly SchemaNode[];
  readonly depths: readonly number[];
  /** How much less likely each node is to be the one that is wanted, whatever the query. */
  readonly handicaps: readonly number[];
  readonly wrappers: readonly boolean[];
  readonly names: Column;
  readonly descriptions: Column;
  readonly values: Column;
}

const DESCRIPTION_INDEXED = 240;

export const indexOf: (model: Model) => SearchIndex = memo(build);

export function valuesOf(node: SchemaNode): NamedValue[] {
  return ownTypes(node.type).flatMap((type) => namedValues(node.model, type));
}

function build(model: Model): SearchIndex {
  const index = {
    nodes: [] as SchemaNode[],
    depths: [] as number[],
    handicaps: [] as number[],
    wrappers: [] as boolean[],
    names: new Column(withPairs),
    descriptions: new Column(),
    values: new Column(withPairs),
  };
  const valueTexts = new Map<YangType | undefined, string>();
  const visit = (node: SchemaNode, depth: number, inherited: number): void => {
    if (node.kind === "notification") return;
    const handicap = inherited + handicapOf(node);
    if (!valueTexts.has(node.type))
      valueTexts.set(
        node.type,
        valuesOf(node)
          .map(({ name }) => localName(name))
          .join(" "),
      );
    index.nodes.push(node);
    index.depths.push(depth);
    index.handicaps.push(handicap + (node.annotation ? -0.15 : 0));
    index.wrappers.push(isWrapper(node));
    index.names.push(node.kind === "input" || node.kind === "output" ? "" : node.name);
    index.descriptions.push(node.annotation?.description ?? node.description?.slice(0, DESCRIPTION_INDEXED) ?? "");
    index.values.push(valueTexts.get(node.type)!);
    for (const child of node.dataChildren) visit(child, depth + 1, handicap);
  };
  for (const node of model.root.dataChildren) if (isTarget(model, node)) visit(node, 0, 0);
  return index;
}

/** Junos repeats its whole configuration under a list of templates. */
export function isTemplateList(node: SchemaNode): boolean {
  return node.kind === "list" && node.name === "groups" && node.dataParent?.dataParent?.kind === "root";
}

/** A container that adds no meaning to a path: `vlans` around the list `vlan`, or OpenConfig's `config`. */
function isWrapper({ kind, name, dataChildren }: SchemaNode): boolean {
  if (kind !== "container") return false;
  return name === "config" || (dataChildren.length === 1 && stem(name) === stem(dataChildren[0]!.name));
}

function handicapOf(node: SchemaNode): number {
  const parent = node.dataParent!;
  const startsState = !node.config && (parent.config || parent.kind === "root");
  const startsDisuse = node.status !== "current" && parent.status === "current";
  return (startsState ? 0.3 : 0) + (startsDisuse ? 0.4 : 0) + (isTemplateList(node) ? 0.5 : 0);
}
