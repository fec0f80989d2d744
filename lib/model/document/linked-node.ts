// A SchemaNode over a Document's node, with other Documents' augments and deviations linked in when it is reached.
import type { Annotation } from "../annotation.js";
import type { Must, NodeKind, SchemaNode, Status, When } from "../schema.js";
import type { YangType } from "../types/yang-type.js";
import type { Change, Overlay } from "./catalog.js";
import { applyDeviation } from "./deviate.js";
import { type DocumentItem, type DocumentNode, expandUses, moduleOf, type NaimDocument } from "./document.js";
import type { LinkedModel } from "./linked-model.js";
import { splitName } from "./schema-path.js";
import type { ResolvedType } from "./type-resolver.js";

const NONE: readonly never[] = [];
const OPERATIONS = new Set<NodeKind>(["rpc", "action", "notification"]);
const NOT_ANNOTATED = new Set<NodeKind>(["root", "choice", "case", "input", "output"]);

type Source = Omit<DocumentNode, "kind"> & { readonly kind: NodeKind };

export class LinkedNode implements SchemaNode {
  readonly kind: NodeKind;
  readonly name: string;
  readonly module: string;
  readonly member: string;
  readonly dataParent: LinkedNode | undefined;
  readonly config: boolean;
  #path: string | undefined;
  #own: readonly LinkedNode[] | undefined;
  #added: Map<Change, readonly LinkedNode[]> | undefined;
  #children: readonly LinkedNode[] | undefined;
  #dataChildren: readonly LinkedNode[] | undefined;
  #byMember: Map<string, LinkedNode> | undefined;
  #resolvedType: ResolvedType | undefined;
  #unique: readonly (readonly string[])[] | undefined;
  #annotation: { readonly value: Annotation | undefined } | undefined;

  constructor(
    readonly model: LinkedModel,
    readonly parent: LinkedNode | undefined,
    /** Undefined for the root. */
    readonly document: NaimDocument | undefined,
    readonly source: Source,
    /** Undefined if nothing augments or deviates this subtree. */
    readonly overlay: Overlay | undefined,
  ) {
    this.kind = source.kind;
    this.name = source.name;
    this.module = document ? moduleOf(document) : "";
    this.dataParent = parent && isTransparent(parent) ? parent.dataParent : parent;
    this.member = !document || this.module === this.dataParent?.module ? this.name : `${this.module}:${this.name}`;
    this.config = (parent?.config ?? true) && source.config !== false && !OPERATIONS.has(this.kind);
  }

  get path(): string {
    if (!this.dataParent) return "";
    return (this.#path ??= isTransparent(this) ? this.dataParent.path : `${this.dataParent.path}/${this.member}`);
  }

  get children(): readonly LinkedNode[] {
    return (this.#children ??= this.childrenIn(undefined));
  }

  get dataChildren(): readonly LinkedNode[] {
    return (this.#dataChildren ??= flatten(this.children, undefined));
  }

  child(member: string): LinkedNode | undefined {
    return this.#byMember?.get(member) ?? this.#findChild(member);
  }

  /** The children in one module's namespace, or in all, opening no other module's augments. */
  childrenIn(module: string | undefined): readonly LinkedNode[] {
    const own = module === undefined || module === this.module ? this.#ownChildren() : NONE;
    if (!this.overlay?.augments.length) return own;
    const augments = this.overlay.augments.filter(({ entry }) => module === undefined || moduleOf(entry) === module);
    return own.concat(augments.flatMap((change) => this.#addedBy(change)));
  }

  get status(): Status {
    const [own, inherited] = [this.source.status ?? "current", this.parent?.status ?? "current"];
    return own === "obsolete" || inherited === "current" ? own : inherited;
  }

  get description(): string | undefined {
    return this.source.description;
  }

  get mandatory(): boolean {
    return this.source.mandatory ?? false;
  }

  get presence(): boolean {
    return this.source.presence !== undefined;
  }

  get keys(): readonly string[] {
    return this.source.keys ?? NONE;
  }

  get orderedByUser(): boolean {
    return this.source.orderedByUser ?? false;
  }

  get minElements(): number {
    return this.source.minElements ?? 0;
  }

  get maxElements(): number {
    return typeof this.source.maxElements === "number" ? this.source.maxElements : Infinity;
  }

  /** A constraint over a leaf that the device lacks can never be broken (RFC 7950 section 7.8.3), so it is left out. */
  get unique(): readonly (readonly string[])[] {
    return (this.#unique ??= (this.source.unique ?? NONE)
      .map((paths) => paths.map((path) => this.#descendant(path)?.path.slice(this.path.length + 1)))
      .filter((leaves): leaves is string[] => !leaves.includes(undefined)));
  }

  get type(): YangType | undefined {
    return this.#resolved()?.type;
  }

  get units(): string | undefined {
    return this.source.units ?? this.#resolved()?.units;
  }

  /** RFC 7950 sections 7.6.1, 7.7.2 and 7.8.2. */
  get defaults(): readonly string[] {
    const isKey = this.module === this.parent?.module && this.parent.keys.includes(this.name);
    if (isKey || this.mandatory || this.minElements > 0) return NONE;
    if (this.source.defaults) return this.source.defaults;
    const inherited = this.#resolved()?.default;
    return inherited === undefined ? NONE : [inherited];
  }

  get must(): readonly Must[] {
    return this.source.must ?? NONE;
  }

  get when(): readonly When[] {
    return this.source.when ?? NONE;
  }

  get ifFeatures(): readonly string[] {
    return this.source.ifFeatures ?? NONE;
  }

  get extensions(): readonly string[] {
    return this.source.extensions?.map(({ name }) => name) ?? NONE;
  }

  get annotation(): Annotation | undefined {
    if (!this.#annotation) {
      const own = this.source.annotation;
      const laid = NOT_ANNOTATED.has(this.kind) ? undefined : this.model.annotate?.(this.path);
      this.#annotation = { value: own && laid ? { ...own, ...laid } : (laid ?? own) };
    }
    return this.#annotation.value;
  }

  protected link(document: NaimDocument, items: readonly DocumentItem[] | undefined, when?: string): LinkedNode[] {
    const nodes: LinkedNode[] = [];
    for (const node of expandUses(document, items)) {
      const overlay = this.overlay?.below(moduleOf(document), node.name);
      let source: DocumentNode | undefined =
        when === undefined ? node : { ...node, when: [...(node.when ?? NONE), { xpath: when, context: "parent" }] };
      for (const { entry, position } of overlay?.deviations ?? NONE) {
        source &&= applyDeviation(source, this.model.document(entry.name).deviations![position]!);
      }
      if (source) nodes.push(new LinkedNode(this.model, this, document, source, overlay));
    }
    return nodes;
  }

  #ownChildren(): readonly LinkedNode[] {
    return (this.#own ??=
      this.document && this.source.children ? this.link(this.document, this.source.children) : NONE);
  }

  #addedBy(change: Change): readonly LinkedNode[] {
    let nodes = (this.#added ??= new Map()).get(change);
    if (!nodes) {
      const document = this.model.document(change.entry.name);
      const augment = document.augments![change.position]!;
      nodes = this.link(document, augment.children, augment.when);
      this.#added.set(change, nodes);
    }
    return nodes;
  }

  /** Tries the member's own module first, so that the other augmenting Documents stay closed. */
  #findChild(member: string): LinkedNode | undefined {
    const known = (this.#byMember ??= new Map());
    if (this.#dataChildren?.length === known.size) return undefined;
    const { module } = splitName(member, this.module);
    for (const node of flatten(this.childrenIn(module), module)) known.set(node.member, node);
    if (!known.has(member)) for (const node of this.dataChildren) known.set(node.member, node);
    return known.get(member);
  }

  #descendant(path: string): LinkedNode | undefined {
    return path.split("/").reduce<LinkedNode | undefined>((node, step) => {
      const { module, name } = splitName(step, this.module);
      return node?.childrenIn(module).find((child) => child.name === name);
    }, this);
  }

  #resolved(): ResolvedType | undefined {
    return (this.#resolvedType ??= this.source.type && this.model.types.resolve(this.source.type));
  }
}

function isTransparent(node: LinkedNode): boolean {
  return node.kind === "choice" || node.kind === "case";
}

/** The nodes with each choice and case replaced by what one module, or any, has in it. */
export function flatten(nodes: readonly LinkedNode[], module: string | undefined): readonly LinkedNode[] {
  if (!nodes.some(isTransparent)) return nodes;
  return nodes.flatMap((node) => (isTransparent(node) ? flatten(node.childrenIn(module), module) : node));
}
