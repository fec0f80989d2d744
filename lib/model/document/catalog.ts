// What a process must know of each Document in order to leave it unopened.
import type { ModuleInfo } from "../schema.js";
import type { NaimDocument } from "./document.js";
import { splitName } from "./schema-path.js";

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

/** A change whose target lies further down. */
interface Descending {
  readonly list: "augments" | "deviations";
  readonly change: Change;
  /** The steps still to take. */
  readonly rest: string;
}

/** The part of the schema tree that leads to augments and deviations. It grows only where it is looked at. */
export class Overlay {
  readonly augments: Change[] = [];
  readonly deviations: Change[] = [];
  readonly #descending: Descending[] = [];
  #below: Map<string, Overlay> | undefined;

  private constructor(private readonly module: string) {}

  static of(catalog: readonly CatalogEntry[]): Overlay {
    const root = new Overlay("");
    for (const entry of catalog) {
      for (const list of ["augments", "deviations"] as const) {
        entry[list].forEach((rest, position) => root.#descending.push({ list, change: { entry, position }, rest }));
      }
    }
    return root;
  }

  below(module: string, name: string): Overlay | undefined {
    return (this.#below ??= this.#descend()).get(`${module}:${name}`);
  }

  #descend(): Map<string, Overlay> {
    const below = new Map<string, Overlay>();
    for (const { list, change, rest } of this.#descending.splice(0)) {
      const end = rest.indexOf("/", 1);
      const { module, name } = splitName(end < 0 ? rest.slice(1) : rest.slice(1, end), this.module);
      const overlay = below.getOrInsertComputed(`${module}:${name}`, () => new Overlay(module));
      if (end < 0) overlay[list].push(change);
      else overlay.#descending.push({ list, change, rest: rest.slice(end) });
    }
    return below;
  }
}
