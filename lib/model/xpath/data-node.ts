// A data tree as XPath walks it. Nodes are made when first reached, and are then the same objects every time.
import { type Entry, entryId, type InstancePath, keysOf, type Step, stepTo } from "../data/path.js";
import { entriesOf } from "../data/select.js";
import { type Data, isTree, memberOf, type Value } from "../data/tree.js";
import { isSequence } from "../data/walk.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { lexical } from "../types/codec.js";

/** How a whole tree is read. */
export interface View {
  /** The instances of `child` that exist under `parent` although the data does not hold them. */
  readonly implied?: (parent: DataNode, child: SchemaNode) => readonly DataNode[];
  /**
   * As some vendors' modules and devices have it, against XPath and RFC 7950: a boolean leaf that is false equals
   * false(), and an identity of any module equals its bare name.
   */
  readonly isLoose?: boolean;
  /** Told of the work that evaluation does, in nodes. It may throw to end it. */
  readonly spend?: (nodes: number) => void;
}

const NONE: readonly DataNode[] = [];

export class DataNode {
  /** Results that evaluation keeps because they were costly. */
  selections: Map<object, readonly DataNode[]> | undefined;
  private known: Map<SchemaNode, readonly DataNode[]> | undefined;
  private textNode: DataNode | undefined;

  constructor(
    readonly schema: SchemaNode,
    readonly data: Data,
    readonly parent?: DataNode,
    /** Its place among the entries of its list. */
    readonly index = 0,
    readonly view: View = parent?.view ?? {},
  ) {}

  get root(): DataNode {
    return this.parent?.root ?? this;
  }

  /** Whether this is the text within a leaf, and not the leaf. */
  get isText(): boolean {
    return this.schema === this.parent?.schema;
  }

  get path(): InstancePath {
    if (!this.parent || this.isText) return this.parent?.path ?? [];
    const { schema } = this;
    return [...this.parent.path, isSequence(schema) ? stepTo(schema, this.data as Entry) : { member: schema.member }];
  }

  /** The string-value of XPath 1.0 section 5. */
  get text(): string {
    if (this.schema.type) return lexical(this.data as Value);
    this.view.spend?.(this.schema.dataChildren.length);
    return this.allChildren()
      .map((child) => child.text)
      .join("");
  }

  /** Whether the data itself holds `child`. */
  holds(child: SchemaNode): boolean {
    return this.dataOf(child) !== undefined;
  }

  private dataOf(child: SchemaNode): Data | undefined {
    const data = isTree(this.data) ? memberOf(this.data, child.member) : undefined;
    // An empty container without presence chooses no case (RFC 7950 section 7.5.1).
    return data !== undefined && (isSequence(child) || child.parent?.kind === "case") && isVoid(child, data)
      ? undefined
      : data;
  }

  children(child: SchemaNode): readonly DataNode[] {
    let nodes = this.known?.get(child);
    if (nodes) return nodes;
    // A when that leads back here while it is being evaluated finds nothing (RFC 7950 section 7.21.5).
    (this.known ??= new Map()).set(child, NONE);
    nodes = this.instances(child);
    this.known.set(child, nodes);
    return nodes;
  }

  /** The one entry with these keys, or without keys every instance. */
  at(child: SchemaNode, keys: Step["keys"]): readonly DataNode[] {
    const nodes = this.children(child);
    if (!keys || !nodes.length) return nodes;
    const entry = byKeys(nodes).get(entryId(keys));
    return entry ? [entry] : NONE;
  }

  /** The nodes at a path below this one, in which any list step may be without keys. */
  find(path: InstancePath): readonly DataNode[] {
    let nodes: readonly DataNode[] = [this];
    for (const { member, keys } of path) {
      const child = nodes[0]?.schema.child(member);
      if (!child) return NONE;
      nodes =
        nodes.length === 1 ? (nodes[0] as DataNode).at(child, keys) : nodes.flatMap((node) => node.at(child, keys));
    }
    return nodes;
  }

  private instances(child: SchemaNode): readonly DataNode[] {
    const data = this.dataOf(child);
    if (data === undefined) return this.view.implied?.(this, child) ?? NONE;
    if (!isSequence(child)) return [new DataNode(child, data, this)];
    return entriesOf(data).map((entry, index) => new DataNode(child, entry, this, index));
  }

  allChildren(): readonly DataNode[] {
    if (this.schema.type) {
      return this.isText || !this.text ? NONE : [(this.textNode ??= new DataNode(this.schema, this.data, this))];
    }
    return this.childSchemas().flatMap((child) => this.children(child));
  }

  private childSchemas(): readonly SchemaNode[] {
    const { schema, data } = this;
    if (schema.kind !== "root" || this.view.implied) return schema.dataChildren;
    // Only the Documents that the data needs are opened.
    return schema.model.topLevel.flatMap(
      ({ member }) => (Object.hasOwn(data as object, member) && schema.child(member)) || [],
    );
  }
}

function isVoid(node: SchemaNode | undefined, data: Data): boolean {
  if (!node) return true;
  if (isSequence(node)) return entriesOf(data).length === 0;
  if (node.kind !== "container" || node.presence) return false;
  return Object.entries(data).every(([member, inner]) => isVoid(node.child(member), inner as Data));
}

const byKeys = memo(
  (entries: readonly DataNode[]) =>
    new Map(entries.map((entry) => [entryId(keysOf(entry.data as Entry, entry.schema.keys)), entry])),
);

/** Each node once, in document order: by the schema's order, then by place in the list. */
export function inDocumentOrder(nodes: readonly DataNode[]): readonly DataNode[] {
  const distinct = [...new Set(nodes)];
  if (distinct.length < 2) return distinct;
  const ranked = distinct.map((node) => ({ node, rank: rankOf(node) }));
  return ranked.sort((a, b) => compareRanks(a.rank, b.rank)).map(({ node }) => node);
}

function rankOf({ schema, parent, index }: DataNode): number[] {
  if (!parent) return [];
  const siblings: readonly { member: string }[] = parent.parent ? parent.schema.dataChildren : schema.model.topLevel;
  return [...rankOf(parent), siblings.findIndex(({ member }) => member === schema.member), index];
}

function compareRanks(a: readonly number[], b: readonly number[]): number {
  const at = a.findIndex((rank, depth) => rank !== b[depth]);
  return at < 0 || at >= b.length ? a.length - b.length : (a[at] ?? 0) - (b[at] ?? 0);
}
