// Joins parsed files into modules, and resolves prefixes and the names of definitions (RFC 7950 section 5).
import { splitName } from "../model/document/schema-path.js";
import { all, argumentOf, describe, required, type Statement, type Warn, YangError } from "./statement.js";

/** One line of a device's module list. */
export interface ListedModule {
  readonly name: string;
  readonly revision?: string;
  readonly features: readonly string[];
  readonly implemented: boolean;
}

export interface Selection {
  /** A device's module list; other sources are then import-only. Without it, every module is implemented. */
  readonly modules?: readonly ListedModule[];
  /** Without a module list: the features that are on in these modules. In the others, all are. */
  readonly features?: ReadonlyMap<string, readonly string[]>;
}

export interface Module {
  readonly name: string;
  readonly root: Statement;
  /** The module's own statement, then its submodules'. */
  readonly parts: Statement[];
  readonly imports: { readonly module: Module; readonly at: Statement }[];
  readonly definitions: Map<string, Statement>;
  /** Why it cannot be used; empty if it can. */
  readonly errors: YangError[];
}

export type DefinitionKind = "typedef" | "grouping" | "identity" | "feature" | "extension";

interface Scope {
  readonly module: Module;
  readonly prefixes: Map<string, Module>;
}

export function revisionOf(root: Statement): string | undefined {
  return all(root, "revision")
    .map(({ argument }) => argument)
    .sort()
    .at(-1);
}

export function rootOf(statement: Statement): Statement {
  let root = statement;
  while (root.parent) root = root.parent;
  return root;
}

/** Runs one step of a module's compilation, and records its error instead of throwing it. */
export function attempt<Result>(module: Module, step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof YangError)) throw error;
    module.errors.push(error);
    return undefined;
  }
}

export class ModuleSet {
  /** For each name, the revision that the device lists or else the newest. In order of name. */
  readonly chosen = new Map<string, Module>();
  readonly #revisions = new Map<string, Statement[]>();
  readonly #modules = new Map<Statement, Module>();
  readonly #scopes = new Map<Statement, Scope>();
  readonly #listed: Map<string, ListedModule> | undefined;
  #identityNames: Set<string> | undefined;

  constructor(
    roots: readonly Statement[],
    private readonly selection: Selection,
    readonly warn: Warn,
  ) {
    const implementedLast = selection.modules?.toSorted((a, b) => Number(a.implemented) - Number(b.implemented));
    this.#listed = implementedLast && new Map(implementedLast.map((module) => [module.name, module]));
    for (const root of roots) {
      const key = `${root.keyword} ${root.argument}`;
      this.#revisions.getOrInsert(key, []).push(root);
    }
    for (const revisions of this.#revisions.values()) {
      revisions.sort((a, b) => compare(revisionOf(b) ?? "", revisionOf(a) ?? ""));
    }
    const names = roots.filter(({ keyword }) => keyword === "module").map(({ argument }) => argument);
    for (const name of new Set(names.sort())) {
      this.chosen.set(name, this.#module(this.#find("module", name, this.#listed?.get(name)?.revision)!));
    }
    // Linking may add other revisions, which this loop then reaches too.
    for (const module of this.#modules.values()) attempt(module, () => this.#link(module));
  }

  /** The chosen modules, and the other revisions that they import. */
  get modules(): Module[] {
    return [...this.#modules.values()];
  }

  isImplemented(name: string): boolean {
    return !this.#listed || this.#listed.get(name)?.implemented === true;
  }

  hasFeature(module: string, feature: string): boolean {
    const chosen = this.#listed ? (this.#listed.get(module)?.features ?? []) : this.selection.features?.get(module);
    return chosen?.includes(feature) ?? true;
  }

  /** The module whose text the statement is in. */
  moduleAt(at: Statement): Module {
    return this.#scopeAt(at).module;
  }

  /** No prefix stands for the statement's own module. */
  findModule(prefix: string, at: Statement): Module | undefined {
    const scope = this.#scopeAt(at);
    return prefix === "" ? scope.module : scope.prefixes.get(prefix);
  }

  module(prefix: string, at: Statement): Module {
    const module = this.findModule(prefix, at);
    if (!module) throw new YangError(at, `no import has the prefix "${prefix}"`);
    return module;
  }

  find(kind: DefinitionKind, reference: string, at: Statement): Statement | undefined {
    const { module: prefix, name } = splitName(reference);
    const module = this.findModule(prefix, at);
    const key = `${kind} ${name}`;
    if (module === this.moduleAt(at)) {
      for (let scope = at.parent; scope; scope = scope.parent) {
        const local = scope.definitions?.get(key);
        if (local) return local;
      }
    }
    return module?.definitions.get(key);
  }

  definition(kind: DefinitionKind, reference: string, at: Statement): Statement {
    const definition = this.find(kind, reference, at);
    if (definition) return definition;
    const { module: prefix, name } = splitName(reference);
    throw new YangError(at, `the module ${this.module(prefix, at).name} has no ${kind} "${name}"`);
  }

  /** Whether any module has an identity of this name. */
  hasIdentity(name: string): boolean {
    this.#identityNames ??= new Set(
      this.modules
        .flatMap(({ parts }) => parts.flatMap((part) => all(part, "identity")))
        .map(({ argument }) => argument),
    );
    return this.#identityNames.has(name);
  }

  /** A definition's name as `module:name`. */
  qualified(definition: Statement): string {
    return `${this.moduleAt(definition).name}:${definition.argument}`;
  }

  #scopeAt(at: Statement): Scope {
    return this.#scopes.get(rootOf(at))!;
  }

  #find(keyword: string, name: string, revision: string | undefined): Statement | undefined {
    const revisions = this.#revisions.get(`${keyword} ${name}`);
    return (revision && revisions?.find((root) => revisionOf(root) === revision)) || revisions?.[0];
  }

  #module(root: Statement): Module {
    let module = this.#modules.get(root);
    if (!module) {
      module = { name: root.argument, root, parts: [root], imports: [], definitions: new Map(), errors: [] };
      this.#modules.set(root, module);
    }
    return module;
  }

  #link(module: Module): void {
    required(module.root, "namespace");
    // A submodule may include others, which this loop then reaches too.
    for (const part of module.parts) {
      const header = part === module.root ? part : required(part, "belongs-to");
      if (header.argument !== module.name) {
        throw new YangError(header, `${module.name} includes ${part.argument}, which belongs to ${header.argument}`);
      }
      const prefixes = new Map([[required(header, "prefix").argument, module]]);
      if (!this.#scopes.has(part)) this.#scopes.set(part, { module, prefixes });
      for (const at of all(part, "import")) attempt(module, () => this.#import(module, at, prefixes));
      for (const at of all(part, "include")) {
        const submodule = this.#dependency("submodule", at);
        if (this.chosen.has(at.argument)) throw new YangError(at, `${at.argument} is also the name of a module`);
        if (!module.parts.includes(submodule)) module.parts.push(submodule);
      }
      for (const [key, definition] of part.definitions ?? []) {
        if (module.definitions.has(key)) this.warn(definition, `${describe(definition)} is also in another submodule`);
        else module.definitions.set(key, definition);
      }
    }
  }

  #import(importer: Module, at: Statement, prefixes: Map<string, Module>): void {
    const root = this.#dependency("module", at);
    const isPinned = argumentOf(at, "revision-date") === (revisionOf(root) ?? "");
    const module = isPinned ? this.#module(root) : this.chosen.get(at.argument)!;
    const prefix = required(at, "prefix").argument;
    if ((prefixes.get(prefix) ?? module) !== module)
      throw new YangError(at, `the prefix "${prefix}" is already in use`);
    prefixes.set(prefix, module);
    importer.imports.push({ module, at });
  }

  #dependency(keyword: string, at: Statement): Statement {
    const revision = argumentOf(at, "revision-date");
    const root = this.#find(keyword, at.argument, revision);
    if (!root) throw new YangError(at, `the ${keyword} ${at.argument} is missing or broken; add or repair its file`);
    if (revision && revisionOf(root) !== revision) {
      this.warn(at, `revision ${revision} of ${at.argument} is missing, so another revision is used`);
    }
    return root;
  }
}

export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
