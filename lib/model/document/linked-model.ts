// A Model over a set of Documents, each opened only when one of its nodes or typedefs is reached.
import type { Annotation } from "../annotation.js";
import type { Model, ModuleInfo } from "../schema.js";
import { type CatalogEntry, Overlay } from "./catalog.js";
import { DocumentError, moduleOf, type NaimDocument, type Typedef } from "./document.js";
import { flatten, LinkedNode } from "./linked-node.js";
import { ANY_NODE, type ConstraintIndex, indexConstraints, indexIdentities, indexTopLevel } from "./model-index.js";
import type { IdentityIndex, TopLevelEntry } from "./model-index.js";
import { splitName } from "./schema-path.js";
import { TypeResolver } from "./type-resolver.js";

export interface DocumentSource {
  readonly catalog: readonly CatalogEntry[];
  open(name: string): NaimDocument;
  /** Without it, these are worked out from all the Documents. */
  readonly index?: {
    readonly topLevel: readonly TopLevelEntry[];
    identities(): IdentityIndex;
    constraints(): ConstraintIndex;
  };
}

export class LinkedModel implements Model {
  readonly root: RootNode;
  readonly modules: readonly ModuleInfo[];
  readonly types = new TypeResolver((name) => this.#typedef(name));
  readonly #byName: Map<string, ModuleInfo>;
  readonly #byNamespace: Map<string, ModuleInfo>;
  readonly #documents = new Map<string, NaimDocument>();
  readonly #typedefs = new Map<string, Typedef>();
  readonly #derived = new Map<string, ReadonlySet<string>>();
  readonly #nodes = new Map<number, LinkedNode | undefined>();
  readonly #naming = new Map<string, readonly LinkedNode[]>();
  #topLevel: readonly TopLevelEntry[] | undefined;
  #identities: { readonly derived: Map<string, readonly string[]>; readonly disabled: Set<string> } | undefined;
  #constraints: ConstraintIndex | undefined;
  #constrained: Map<string, readonly number[]> | undefined;

  constructor(
    readonly source: DocumentSource,
    readonly annotate?: (path: string) => Annotation | undefined,
  ) {
    this.modules = source.catalog
      .filter((entry) => entry.belongsTo === undefined)
      .map(({ name, revision, namespace, prefix, description, implemented }) => {
        return { name, revision, namespace, prefix, description, implemented };
      });
    this.#byName = new Map(this.modules.map((module) => [module.name, module]));
    // Where modules share a namespace, an implemented one wins, and then the first by name.
    const preferredLast = this.modules.toReversed().sort((a, b) => Number(a.implemented) - Number(b.implemented));
    this.#byNamespace = new Map(preferredLast.map((module) => [module.namespace, module]));
    this.root = new RootNode(this, undefined, undefined, { kind: "root", name: "" }, Overlay.of(source.catalog));
  }

  module(name: string): ModuleInfo | undefined {
    return this.#byName.get(name);
  }

  moduleByNamespace(namespace: string): ModuleInfo | undefined {
    return this.#byNamespace.get(namespace);
  }

  get topLevel(): Model["topLevel"] {
    return (this.#topLevel ??= this.source.index?.topLevel ?? indexTopLevel(this));
  }

  derivedIdentities(base: string): ReadonlySet<string> {
    return this.#derived.getOrInsertComputed(base, () => {
      if (!this.#identities) {
        const { derived, disabled } = this.source.index?.identities() ?? indexIdentities(this);
        this.#identities = { derived: new Map(derived), disabled: new Set(disabled) };
      }
      const found = new Set(this.#identities.derived.get(base));
      for (const identity of found) for (const next of this.#identities.derived.get(identity) ?? []) found.add(next);
      for (const identity of this.#identities.disabled) found.delete(identity);
      return found;
    });
  }

  constraintsNaming(name: string): readonly LinkedNode[] {
    return this.#naming.getOrInsertComputed(name, () => {
      const index = (this.#constraints ??= this.source.index?.constraints() ?? indexConstraints(this));
      this.#constrained ??= new Map(index.names);
      return (this.#constrained.get(name) ?? []).flatMap((position) => this.#nodeAt(index, position) ?? []);
    });
  }

  get pointers(): readonly LinkedNode[] {
    return this.constraintsNaming(ANY_NODE);
  }

  #nodeAt(index: ConstraintIndex, position: number): LinkedNode | undefined {
    if (position < 0) return this.root;
    return this.#nodes.getOrInsertComputed(position, () => {
      const parent = this.#nodeAt(index, index.parents[position]!);
      const { module, name } = splitName(index.steps[position]!, parent?.module);
      return parent?.childrenIn(module).find((child) => child.name === name);
    });
  }

  document(name: string): NaimDocument {
    return this.#documents.getOrInsertComputed(name, () => this.source.open(name));
  }

  #typedef(qualified: string): Typedef {
    if (!this.#typedefs.has(qualified)) {
      const { module, name } = splitName(qualified);
      const submodule = this.source.catalog.find((it) => it.belongsTo === module && it.typedefs.includes(name));
      const holder = submodule ?? this.module(module);
      const typedefs = holder && this.document(holder.name).typedefs;
      for (const typedef of typedefs ?? []) this.#typedefs.set(`${module}:${typedef.name}`, typedef);
    }
    const typedef = this.#typedefs.get(qualified);
    if (!typedef) throw new DocumentError(`No Document defines the type ${qualified}. Import the YANG again.`);
    return typedef;
  }
}

/** Its children are the top-level nodes of all Documents. */
class RootNode extends LinkedNode {
  readonly #byDocument = new Map<string, readonly LinkedNode[]>();
  readonly #found = new Map<string, LinkedNode | undefined>();
  #holders: Map<string, string> | undefined;

  override childrenIn(module: string | undefined): readonly LinkedNode[] {
    return this.model.source.catalog
      .filter((entry) => entry.hasChildren && (module === undefined || moduleOf(entry) === module))
      .flatMap((entry) => this.#nodesOf(entry.name));
  }

  override child(member: string): LinkedNode | undefined {
    const { index } = this.model.source;
    if (!index) return super.child(member);
    const holder = (this.#holders ??= new Map(index.topLevel.map((it) => [it.member, it.document]))).get(member);
    if (holder === undefined) return undefined;
    return this.#found.getOrInsertComputed(member, () =>
      flatten(this.#nodesOf(holder), undefined).find((it) => it.member === member),
    );
  }

  #nodesOf(name: string): readonly LinkedNode[] {
    return this.#byDocument.getOrInsertComputed(name, () => {
      const document = this.model.document(name);
      return this.link(document, document.children);
    });
  }
}
