// What a process must know of each Document in order to leave it unopened.
import type { ModuleInfo } from "../schema.js";
import type { NaimDocument } from "./document.js";
import { parseSchemaPath, type Step } from "./schema-path.js";

export interface CatalogEntry extends ModuleInfo {
  readonly belongsTo?: string;
  readonly hasChildren: boolean;
  /** The targets of its augments and deviations, in order. */
  readonly augments: readonly string[];
  readonly deviations: readonly string[];
  /** Listed for a submodule only. */
  readonly typedefs: readonly string[];
}

export function catalogOf(documents: readonly NaimDocument[]): CatalogEntry[] {
  return documents
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((document) => ({
      name: document.name,
      belongsTo: document.belongsTo,
      revision: document.revision,
      namespace: document.namespace,
      prefix: document.prefix,
      description: document.belongsTo ? undefined : document.description,
      implemented: document.implemented,
      hasChildren: document.children !== undefined,
      augments: document.augments?.map(({ target }) => target) ?? [],
      deviations: document.deviations?.map(({ target }) => target) ?? [],
      typedefs: (document.belongsTo && document.typedefs?.map(({ name }) => name)) || [],
    }));
}

/** A place in a Document's list of augments or of deviations. */
export interface Change {
  readonly entry: CatalogEntry;
  readonly position: number;
}

/** The part of the schema tree that leads to augments and deviations. */
export class Overlay {
  readonly augments: Change[] = [];
  readonly deviations: Change[] = [];
  readonly #below = new Map<string, Overlay>();

  static of(catalog: readonly CatalogEntry[]): Overlay {
    const root = new Overlay();
    for (const entry of catalog) {
      entry.augments.forEach((target, position) => root.#reach(target).augments.push({ entry, position }));
      entry.deviations.forEach((target, position) => root.#reach(target).deviations.push({ entry, position }));
    }
    return root;
  }

  below(module: string, name: string): Overlay | undefined {
    return this.#below.get(`${module}:${name}`);
  }

  #reach(target: string): Overlay {
    return parseSchemaPath(target).reduce<Overlay>((overlay, step) => overlay.#grow(step), this);
  }

  #grow({ module, name }: Step): Overlay {
    const overlay = this.below(module, name) ?? new Overlay();
    this.#below.set(`${module}:${name}`, overlay);
    return overlay;
  }
}
