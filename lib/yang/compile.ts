// YANG text to NAIM Documents, in stages: parse, link modules, compile nodes, find targets, emit.
import { type Deviation, DOCUMENT_FORMAT, DOCUMENT_VERSION, type NaimDocument } from "../model/document/document.js";
import { sizeFault, sizeOf } from "../model/document/size.js";
import { checkNames } from "./check-nodes.js";
import type { DraftItem } from "./draft.js";
import { TreeEmitter } from "./emit-tree.js";
import type { Context } from "./facts.js";
import { Features } from "./features.js";
import { type Header, headerReader } from "./header.js";
import { attempt, type Module, ModuleSet, revisionOf, type Selection } from "./modules.js";
import { Nodes } from "./nodes.js";
import { parseYang } from "./parse.js";
import { type Problem, Report } from "./report.js";
import { all, argumentOf, compact, required, type Statement, YangError, type YangSource } from "./statement.js";
import { type DraftAugment, Targets } from "./targets.js";
import { Types } from "./types.js";

export interface Compiled {
  readonly documents: NaimDocument[];
  /** Why modules were left out. */
  readonly problems: Problem[];
  /** Flaws that were tolerated, and parts that naim does not check. Each Document records its own. */
  readonly warnings: Problem[];
}

/** A module or submodule on its way to a Document. */
interface Part {
  readonly module: Module;
  readonly root: Statement;
  header?: Header;
  readonly children: DraftItem[];
  readonly augmenting: Map<Statement, readonly DraftItem[]>;
  readonly augments: DraftAugment[];
  readonly deviations: Deviation[];
}

export function compileYang(sources: readonly YangSource[], options: Selection = {}): Compiled {
  const report = new Report();
  const roots = sources.flatMap((source) => parse(source, report));
  const modules = new ModuleSet(roots, options, report.warn);
  report.missing(modules, roots, options.modules ?? []);
  const compiler = new Compiler(modules);
  const parts = usable(modules).flatMap((module) => compiler.compile(module));
  forUsable(modules, parts, (part) => compiler.findTargets(part));
  const documents = forUsable(modules, parts, (part) => compiler.emit(part, report.warningsIn(part.root)));
  for (const module of modules.modules) for (const error of module.errors) report.fail(error, module.name);
  return { documents, problems: report.problems, warnings: report.warnings };
}

function parse(source: YangSource, report: Report): Statement[] {
  try {
    return [parseYang(source, report.warn)];
  } catch (error) {
    if (!(error instanceof YangError)) throw error;
    report.fail(error, /^\s*(?:sub)?module\s+["']?([\w.-]+)/m.exec(source.text.slice(0, 10_000))?.[1]);
    return [];
  }
}

/** Passes each failure on to the modules that import the failed one, and gives the chosen modules that are left. */
function usable(modules: ModuleSet): Module[] {
  const failed = modules.modules.filter((module) => module.errors.length > 0);
  for (const broken of failed) {
    for (const module of modules.modules) {
      if (module.errors.length > 0) continue;
      // Another revision has no Document of its own: its types and identities are in the chosen one's.
      const link = module.imports.find((it) => it.module === broken || modules.chosen.get(it.module.name) === broken);
      if (!link) continue;
      module.errors.push(new YangError(link.at, `it imports ${broken.name}, which was left out`));
      failed.push(module);
    }
  }
  return [...modules.chosen.values()].filter((module) => module.errors.length === 0);
}

function forUsable<Result>(modules: ModuleSet, parts: readonly Part[], step: (part: Part) => Result): Result[] {
  const left = new Set(usable(modules));
  return parts.filter((part) => left.has(part.module)).map(step);
}

class Compiler {
  readonly #types: Types;
  readonly #nodes: Nodes;
  readonly #targets: Targets;
  readonly #readHeader: (part: Statement) => Header;
  #nodeCount = 0;

  constructor(private readonly modules: ModuleSet) {
    const features = new Features(modules);
    this.#types = new Types(modules, features);
    const context: Context = { modules, features, types: this.#types };
    this.#nodes = new Nodes(context);
    this.#targets = new Targets(context);
    this.#readHeader = headerReader(context);
  }

  compile(module: Module): Part[] {
    const parts = module.parts.map((root) => this.#compilePart(module, root));
    attempt(module, () => {
      const topLevel = parts.flatMap((part) => part.children);
      checkNames(topLevel);
      this.#admit(module, [...topLevel, ...parts.flatMap((part) => [...part.augmenting.values()].flat())]);
      if (module.errors.length > 0 || !this.modules.isImplemented(module.name)) return;
      for (const part of module.parts) this.#nodes.checkGroupings(part);
    });
    return parts;
  }

  findTargets({ module, root, augmenting, augments, deviations }: Part): void {
    if (!this.modules.isImplemented(module.name)) return;
    for (const [statement, items] of augmenting) {
      const augment = attempt(module, () => this.#targets.augment(statement, items));
      if (augment) augments.push(augment);
    }
    for (const statement of all(root, "deviation")) {
      attempt(module, () => deviations.push(...this.#targets.deviations(statement)));
    }
  }

  emit({ module, root, header, children, augments, deviations }: Part, warnings: readonly string[]): NaimDocument {
    const tree = new TreeEmitter([children, ...augments.map((augment) => augment.children)]);
    return compact({
      format: DOCUMENT_FORMAT,
      version: DOCUMENT_VERSION,
      name: root.argument,
      belongsTo: argumentOf(root, "belongs-to"),
      revision: revisionOf(root),
      namespace: required(module.root, "namespace").argument,
      prefix: required(module.root, "prefix").argument,
      implemented: this.modules.isImplemented(module.name),
      organization: argumentOf(root, "organization"),
      contact: argumentOf(root, "contact"),
      description: argumentOf(root, "description"),
      reference: argumentOf(root, "reference"),
      warnings,
      ...header,
      typedefs: this.#types.typedefsOf(root),
      children: tree.emit(children),
      augments: augments.map((augment) => compact({ ...augment, children: tree.emit(augment.children) })),
      deviations,
      groupings: tree.groupings,
    });
  }

  #admit(module: Module, items: readonly DraftItem[]): void {
    const { nodes, depth } = sizeOf(items, (item) => item.children);
    const fault = sizeFault({ nodes: this.#nodeCount + nodes, depth });
    if (fault) throw new YangError(module.root, `it ${fault}`);
    this.#nodeCount += nodes;
  }

  #compilePart(module: Module, root: Statement): Part {
    const part: Part = { module, root, children: [], augmenting: new Map(), augments: [], deviations: [] };
    part.header = attempt(module, () => this.#readHeader(root));
    for (const typedef of all(root, "typedef")) attempt(module, () => this.#types.typedef(typedef));
    if (!this.modules.isImplemented(module.name)) return part;
    for (const statement of root.children) attempt(module, () => this.#nodes.add(part.children, statement));
    this.#targets.add(module.name, part.children);
    for (const augment of all(root, "augment")) {
      attempt(module, () => {
        const items = this.#nodes.children(augment);
        part.augmenting.set(augment, items);
        this.#targets.add(module.name, items, augment);
      });
    }
    return part;
  }
}
