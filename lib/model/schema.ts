// The compiled model as the rest of naim sees it: a schema tree (RFC 7950 section 3) with its annotations.
import type { Annotation } from "./annotation.js";
import type { YangType } from "./types/yang-type.js";

export type NodeKind =
  | "root"
  | "container"
  | "list"
  | "leaf"
  | "leaf-list"
  | "choice"
  | "case"
  | "anydata"
  | "anyxml"
  | "rpc"
  | "action"
  | "input"
  | "output"
  | "notification";

export type Status = "current" | "deprecated" | "obsolete";

/**
 * In every XPath of a model, prefixes are module names, also in literals that name an identity.
 * A name with no prefix belongs to the module of the node that carries the expression.
 */
export interface Expression {
  readonly xpath: string;
  /** The module whose text it stands in, if a literal in it is an identity's bare name. That names this module's. */
  readonly writtenIn?: string;
}

export interface Must extends Expression {
  readonly errorMessage?: string;
  readonly errorAppTag?: string;
}

export interface When extends Expression {
  /** "parent" if it came from an augment, uses, choice or case (RFC 7950 section 7.21.5). */
  readonly context: "self" | "parent";
}

export interface SchemaNode {
  readonly model: Model;
  readonly kind: NodeKind;
  readonly name: string;
  /** The module whose namespace the node is in; empty for the root. */
  readonly module: string;
  /** Its RFC 7951 member name: qualified where the module differs from that of `dataParent`. */
  readonly member: string;
  /** The members from the root down, without choices and cases: `/ietf-interfaces:interfaces/interface`. */
  readonly path: string;
  readonly parent: SchemaNode | undefined;
  /** The nearest ancestor that is not a choice or case. */
  readonly dataParent: SchemaNode | undefined;
  /** In schema order. A choice has only cases; an rpc or action always has an input and an output. */
  readonly children: readonly SchemaNode[];
  /** `children` with choices and cases flattened. Rpcs, actions and notifications are included. */
  readonly dataChildren: readonly SchemaNode[];
  /** The one of `dataChildren` with exactly this `member`. */
  child(member: string): SchemaNode | undefined;

  /** Inherited; false within an rpc, action or notification. */
  readonly config: boolean;
  readonly status: Status;
  readonly description: string | undefined;
  /** The node's own `mandatory true`. */
  readonly mandatory: boolean;
  readonly presence: boolean;
  /** A list's key leaves, in the order of its key statement. */
  readonly keys: readonly string[];
  readonly orderedByUser: boolean;
  readonly minElements: number;
  /** Infinity if unbounded. */
  readonly maxElements: number;
  /** For each unique statement, its leaves as members from the list entry down, joined by "/". */
  readonly unique: readonly (readonly string[])[];
  readonly type: YangType | undefined;
  readonly units: string | undefined;
  /** Lexical defaults, the type's included, with module names as prefixes. For a choice, its default case. */
  readonly defaults: readonly string[];
  readonly must: readonly Must[];
  readonly when: readonly When[];
  readonly ifFeatures: readonly string[];
  /** The extensions used on the node, as `module:name`. */
  readonly extensions: readonly string[];
  /** What was laid over exactly this node. */
  readonly annotation: Annotation | undefined;
}

export interface ModuleInfo {
  readonly name: string;
  readonly revision: string | undefined;
  readonly namespace: string;
  readonly prefix: string;
  readonly description: string | undefined;
  /** False if the module is only imported: it then has no nodes. */
  readonly implemented: boolean;
}

export interface Model {
  readonly root: SchemaNode;
  readonly modules: readonly ModuleInfo[];
  module(name: string): ModuleInfo | undefined;
  moduleByNamespace(namespace: string): ModuleInfo | undefined;
  /** The top-level members, known without opening any Document. */
  readonly topLevel: readonly { readonly member: string; readonly kind: NodeKind; readonly config: boolean }[];
  /** Every identity derived from `base`, directly or not. Identities are written `module:name`. */
  derivedIdentities(base: string): ReadonlySet<string>;
  /** The nodes with a must, when or leafref path that has a name test for this local name. */
  constraintsNaming(name: string): readonly SchemaNode[];
  /** The nodes that hold an instance-identifier whose target must exist. */
  readonly pointers: readonly SchemaNode[];
}
