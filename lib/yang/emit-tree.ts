// Turns draft trees into a Document's nodes. A grouping that the Document uses once is written in place.
import type { DocumentItem, DocumentNode, Grouping } from "../model/document/document.js";
import type { DraftGrouping, DraftItem, DraftNode } from "./draft.js";

type Writable = { -readonly [Member in keyof DocumentNode]: DocumentNode[Member] };

export class TreeEmitter {
  readonly groupings: Grouping[] = [];
  readonly #uses = new Map<DraftGrouping, number>();
  readonly #names = new Map<DraftGrouping, string | undefined>();
  readonly #namesakes = new Map<string, number>();

  /** `trees` are all that will be emitted. */
  constructor(trees: readonly (readonly DraftItem[])[]) {
    for (const items of trees) this.#count(items);
  }

  emit(items: readonly DraftItem[], emitted: DocumentItem[] = []): DocumentItem[] {
    for (const item of items) {
      if (item.kind !== "uses") {
        if (!item.disabled) emitted.push(this.#node(item));
      } else if (this.#uses.get(item) === 1) this.emit(item.children, emitted);
      else {
        const name = this.#share(item);
        if (name) emitted.push({ kind: "uses", name });
      }
    }
    return emitted;
  }

  #count(items: readonly DraftItem[]): void {
    for (const item of items) {
      if (item.kind === "uses") {
        const earlier = this.#uses.get(item) ?? 0;
        this.#uses.set(item, earlier + 1);
        if (earlier === 0) this.#count(item.children);
      } else if (item.children && !item.disabled) this.#count(item.children);
    }
  }

  /** The grouping's name in the Document; undefined if features leave it empty. */
  #share(grouping: DraftGrouping): string | undefined {
    if (!this.#names.has(grouping)) {
      const children = this.emit(grouping.children);
      const name = children.length > 0 ? this.#freeName(grouping.name) : undefined;
      this.#names.set(grouping, name);
      if (name) this.groupings.push({ name, children });
    }
    return this.#names.get(grouping);
  }

  #freeName(wanted: string): string {
    const taken = this.#namesakes.get(wanted) ?? 0;
    this.#namesakes.set(wanted, taken + 1);
    return taken === 0 ? wanted : this.#freeName(`${wanted}-${taken + 1}`);
  }

  /** Members come in their canonical order. They are spelled out because this runs for every node. */
  #node(draft: DraftNode): DocumentNode {
    const node: Writable = { kind: draft.kind, name: draft.name };
    if (draft.status) node.status = draft.status;
    if (draft.description !== undefined) node.description = draft.description;
    if (draft.reference !== undefined) node.reference = draft.reference;
    if (draft.keys?.length) node.keys = draft.keys;
    if (draft.orderedByUser) node.orderedByUser = true;
    if (draft.presence !== undefined) node.presence = draft.presence;
    if (draft.when) node.when = draft.when;
    if (draft.ifFeatures) node.ifFeatures = draft.ifFeatures;
    if (draft.type) node.type = draft.type;
    if (draft.units !== undefined) node.units = draft.units;
    if (draft.defaults) node.defaults = draft.defaults;
    if (draft.config !== undefined) node.config = draft.config;
    if (draft.mandatory !== undefined) node.mandatory = draft.mandatory;
    if (draft.minElements !== undefined) node.minElements = draft.minElements;
    if (draft.maxElements !== undefined) node.maxElements = draft.maxElements;
    if (draft.unique) node.unique = draft.unique;
    if (draft.must) node.must = draft.must;
    if (draft.extensions) node.extensions = draft.extensions;
    const children = draft.children && this.emit(draft.children);
    if (children?.length) node.children = children;
    return node;
  }
}
