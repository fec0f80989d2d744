// The NAIM Document: one YANG module or submodule with its prefixes, features and refinements resolved.
// Names of typedefs, identities, features and extensions are written `module:name`.
import type { Annotation } from "../annotation.js";
import { memo } from "../memo.js";
import type { Must, NodeKind, Status, When } from "../schema.js";
import type { Pattern } from "../types/yang-type.js";

export const DOCUMENT_FORMAT = "naim-document";
export const DOCUMENT_VERSION = 1;

export interface Described {
  readonly status?: Status;
  readonly description?: string;
  readonly reference?: string;
}

/** A built-in type or a typedef, with the restrictions that this use of it adds. */
export interface TypeUse {
  readonly name: string;
  readonly fractionDigits?: number;
  readonly range?: string;
  readonly length?: string;
  readonly patterns?: readonly Pattern[];
  readonly enums?: readonly { readonly name: string; readonly value: number; readonly description?: string }[];
  readonly bits?: readonly { readonly name: string; readonly position: number; readonly description?: string }[];
  readonly bases?: readonly string[];
  readonly path?: string;
  readonly requireInstance?: boolean;
  readonly types?: readonly TypeUse[];
}

export interface Typedef extends Described {
  readonly name: string;
  readonly type: TypeUse;
  readonly units?: string;
  readonly default?: string;
}

export interface Identity extends Described {
  readonly name: string;
  readonly bases?: readonly string[];
  readonly ifFeatures?: readonly string[];
  /** Its if-feature does not hold: it is no valid value, but others may derive from it. */
  readonly disabled?: true;
}

export interface Feature extends Described {
  readonly name: string;
  readonly ifFeatures?: readonly string[];
  readonly disabled?: true;
}

export interface ExtensionDefinition extends Described {
  readonly name: string;
  readonly argument?: string;
}

export interface ExtensionUse {
  readonly name: string;
  readonly argument?: string;
}

/** What a deviation can change (RFC 7950 section 7.20.3.2). */
export interface Properties {
  readonly type?: TypeUse;
  readonly units?: string;
  readonly defaults?: readonly string[];
  readonly config?: boolean;
  readonly mandatory?: boolean;
  readonly minElements?: number;
  readonly maxElements?: number | "unbounded";
  /** For each unique statement, the schema paths of its leaves from the list down. */
  readonly unique?: readonly (readonly string[])[];
  readonly must?: readonly Must[];
  readonly extensions?: readonly ExtensionUse[];
}

export interface NodeFacts extends Properties, Described {
  readonly kind: Exclude<NodeKind, "root">;
  readonly name: string;
  readonly keys?: readonly string[];
  readonly orderedByUser?: boolean;
  readonly presence?: string;
  readonly when?: readonly When[];
  readonly ifFeatures?: readonly string[];
  readonly annotation?: Annotation;
}

export interface DocumentNode extends NodeFacts {
  readonly children?: readonly DocumentItem[];
}

/** Stands for the nodes of one of the same Document's groupings. */
export interface Uses {
  readonly kind: "uses";
  readonly name: string;
}

export type DocumentItem = DocumentNode | Uses;

/** Nodes that occur more than once in the Document, written once. */
export interface Grouping {
  readonly name: string;
  readonly children: readonly DocumentItem[];
}

export interface Augment {
  /** A schema path; see schema-path.ts. */
  readonly target: string;
  readonly when?: string;
  readonly description?: string;
  readonly children: readonly DocumentItem[];
}

export interface Deviation extends Properties {
  readonly target: string;
  readonly deviate: "not-supported" | "add" | "replace" | "delete";
  readonly description?: string;
}

export interface NaimDocument {
  readonly format: typeof DOCUMENT_FORMAT;
  readonly version: typeof DOCUMENT_VERSION;
  readonly name: string;
  /** Only in a submodule. */
  readonly belongsTo?: string;
  readonly revision?: string;
  readonly namespace: string;
  readonly prefix: string;
  /** False if the module is only imported: it then has no nodes, augments or deviations. */
  readonly implemented: boolean;
  readonly organization?: string;
  readonly contact?: string;
  readonly description?: string;
  readonly reference?: string;
  /** Flaws in the YANG that were tolerated, and parts of it that naim does not check. */
  readonly warnings?: readonly string[];
  readonly extensions?: readonly ExtensionUse[];
  readonly extensionDefinitions?: readonly ExtensionDefinition[];
  readonly features?: readonly Feature[];
  readonly identities?: readonly Identity[];
  readonly typedefs?: readonly Typedef[];
  readonly children?: readonly DocumentItem[];
  readonly augments?: readonly Augment[];
  readonly deviations?: readonly Deviation[];
  readonly groupings?: readonly Grouping[];
}

/** A Document, or a folder of them, that cannot be used. */
export class DocumentError extends Error {
  override readonly name = "DocumentError";
  readonly expose = true;
}

/** The module whose namespace the Document's nodes are in. */
export function moduleOf(document: Pick<NaimDocument, "name" | "belongsTo">): string {
  return document.belongsTo ?? document.name;
}

const groupingsOf = memo(({ groupings }: NaimDocument) => new Map(groupings?.map((it) => [it.name, it])));

export function groupingOf(document: NaimDocument, name: string): Grouping {
  const grouping = groupingsOf(document).get(name);
  if (!grouping) throw new DocumentError(`The Document ${document.name} uses the grouping "${name}" but lacks it.`);
  return grouping;
}

/** The items with each `uses` replaced by its grouping's nodes. */
export function expandUses(document: NaimDocument, items: readonly DocumentItem[] = []): DocumentNode[] {
  return items.flatMap((item) =>
    item.kind === "uses" ? expandUses(document, groupingOf(document, item.name).children) : item,
  );
}
