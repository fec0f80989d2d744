// Collects a compilation's errors and warnings, each once and in a stable order.
import { compare, type ListedModule, type ModuleSet, revisionOf, rootOf } from "./modules.js";
import { argumentOf, type Statement, type Warn, type YangError } from "./statement.js";

export interface Problem {
  readonly module?: string;
  readonly file: string;
  /** Zero if it is about a file that is missing. */
  readonly line: number;
  readonly message: string;
}

export function formatProblem({ module, file, line, message }: Problem): string {
  return `${file}${line > 0 ? `:${line}` : ""}: ${module ? `${module}: ` : ""}${message}`;
}

export class Report {
  readonly #problems: Problem[] = [];
  readonly #warnings = new Map<Statement, Problem[]>();

  readonly warn: Warn = (at, message) => {
    const root = rootOf(at);
    if (!this.#warnings.has(root)) this.#warnings.set(root, []);
    this.#warnings.get(root)!.push({ module: root.argument, file: at.file, line: at.line, message });
  };

  fail({ at, message }: YangError, module: string | undefined): void {
    this.#problems.push({ module, file: at.file, line: at.line, message });
  }

  /** Reports listed modules that have no source, and submodules that no module includes. */
  missing(modules: ModuleSet, roots: readonly Statement[], listed: readonly ListedModule[]): void {
    const known = new Set([...roots.map((root) => root.argument), ...this.#problems.map((problem) => problem.module)]);
    for (const { name, revision, implemented } of listed) {
      const root = modules.chosen.get(name)?.root;
      if (!known.has(name)) {
        this.#problems.push({ module: name, file: `${name}.yang`, line: 0, message: "its YANG is missing" });
      } else if (root && implemented && revision && revision !== revisionOf(root)) {
        this.warn(root, `the device lists revision ${revision}, which is missing, so this revision is used`);
      }
    }
    for (const root of roots) {
      const owner = argumentOf(root, "belongs-to");
      if (owner && !modules.chosen.get(owner)?.parts.some((part) => part.argument === root.argument)) {
        this.warn(root, `this submodule is left out, since ${owner} is missing or does not include it`);
      }
    }
  }

  get problems(): Problem[] {
    return ordered(this.#problems);
  }

  get warnings(): Problem[] {
    return ordered([...this.#warnings.values()].flat());
  }

  /** As a Document records them. */
  warningsIn(root: Statement): string[] {
    return ordered(this.#warnings.get(root) ?? []).map(({ line, message }) => `line ${line}: ${message}`);
  }
}

function ordered(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort((a, b) => compare(a.file, b.file) || a.line - b.line);
}
