// Top-level augments and deviations: finds their targets among the nodes of all modules (RFC 7950 7.17 and 7.20.3).
import type { Deviation } from "../model/document/document.js";
import { MAX_DEPTH } from "../model/document/limits.js";
import { formatSchemaPath, splitName, type Step } from "../model/document/schema-path.js";
import { applicableTo, checkNames } from "./check-nodes.js";
import { asCases, type DraftItem, type DraftNode, inherit, nodesOf } from "./draft.js";
import { type Context, readFacts } from "./facts.js";
import { placeIn } from "./nodes.js";
import { all, argumentOf, compact, describe, first, oneOf, required, type Statement, YangError } from "./statement.js";

export interface DraftAugment {
  readonly target: string;
  readonly when: string | undefined;
  readonly description: string | undefined;
  readonly children: readonly DraftItem[];
}

/** What one module puts under one schema node, or at the top level. */
interface Addition {
  readonly items: DraftItem[];
  byName?: Map<string, DraftNode>;
}

export class Targets {
  readonly #additions = new Map<string, Addition>();
  readonly #disabled = new Set<DraftNode>();

  constructor(private readonly context: Context) {}

  /** Makes nodes findable: those of an augment, or else a module's top-level ones. */
  add(module: string, items: readonly DraftItem[], augment?: Statement): void {
    const key = `${module} ${augment ? formatSchemaPath(this.#stepsOf(augment)) : ""}`;
    if (!this.#additions.has(key)) this.#additions.set(key, { items: [] });
    for (const item of items) this.#additions.get(key)!.items.push(item);
    if (augment && !this.context.features.hold(augment)) for (const node of nodesOf(items)) this.#disabled.add(node);
  }

  /** Undefined if the device has no such nodes. */
  augment(statement: Statement, items: readonly DraftItem[]): DraftAugment | undefined {
    // Some vendors augment a leaf just to put an extension on it.
    if (items.length === 0 && !first(statement, "uses")) {
      this.context.modules.warn(statement, "this augment adds no nodes and is ignored");
    }
    const steps = items.length > 0 && this.#implementedSteps(statement);
    if (!steps) return undefined;
    const found = this.#find(steps);
    if (!found) throw new YangError(statement, `the target of ${describe(statement)} does not exist`);
    const { when, ...facts } = readFacts(this.context, statement, {});
    const children = inherit(placeIn(found.node, items, statement), facts);
    const module = this.context.modules.moduleAt(statement).name;
    this.#childrenIn(module, steps, found.node);
    if (found.disabled || nodesOf(children).every((node) => node.disabled)) return undefined;
    return { target: formatSchemaPath(steps), when: when?.[0]?.xpath, description: facts.description, children };
  }

  /** A missing target is tolerated: dropping the module would also drop its other deviations. */
  deviations(statement: Statement): Deviation[] {
    required(statement, "deviate");
    const steps = this.#implementedSteps(statement);
    const found = steps && this.#find(steps);
    if (steps && !found) this.context.modules.warn(statement, `the target of ${describe(statement)} does not exist`);
    if (!found || found.disabled) return [];
    const { warn } = this.context.modules;
    const isKey =
      this.#find(steps.slice(0, -1))?.node.keys?.includes(found.node.name) &&
      steps.at(-1)!.module === steps.at(-2)!.module;
    if (isKey && all(statement, "deviate").some(({ argument }) => argument === "not-supported")) {
      warn(statement, "a list cannot lose its key, so this deviation is ignored");
      return [];
    }
    let { type } = found.node;
    return all(statement, "deviate").map((deviate) => {
      const facts = readFacts(this.context, applicableTo(found.node, deviate, warn), {}, type);
      type = facts.type ?? type;
      return compact({
        target: formatSchemaPath(steps),
        deviate: oneOf(deviate, ["not-supported", "add", "replace", "delete"]),
        description: argumentOf(statement, "description"),
        type: facts.type,
        units: facts.units,
        defaults: facts.defaults,
        config: facts.config,
        mandatory: facts.mandatory,
        minElements: facts.minElements,
        maxElements: facts.maxElements,
        unique: facts.unique,
        must: facts.must,
        extensions: facts.extensions,
      });
    });
  }

  #stepsOf(statement: Statement): Step[] {
    const [before, ...texts] = statement.argument.split("/").map((text) => text.trim());
    if (before !== "" || texts.length === 0)
      throw new YangError(statement, `${describe(statement)} must start with "/"`);
    if (texts.length > MAX_DEPTH) throw new YangError(statement, `this target is more than ${MAX_DEPTH} nodes deep`);
    return texts.filter(Boolean).map((text) => {
      const { module: prefix, name } = splitName(text);
      return { module: this.context.modules.module(prefix, statement).name, name };
    });
  }

  #implementedSteps(statement: Statement): Step[] | undefined {
    const { modules } = this.context;
    const steps = this.#stepsOf(statement);
    const absent = steps.find((step) => !modules.isImplemented(step.module));
    if (absent)
      modules.warn(statement, `this ${statement.keyword} is left out, since ${absent.module} is not implemented`);
    return absent ? undefined : steps;
  }

  #find(steps: readonly Step[]): { readonly node: DraftNode; readonly disabled: boolean } | undefined {
    let node: DraftNode | undefined;
    let disabled = false;
    for (const [index, { module, name }] of steps.entries()) {
      node = this.#childrenIn(module, steps.slice(0, index), node).get(name);
      if (!node) return undefined;
      const shorthand = node.kind === "case" && node.at.keyword !== "case" ? nodesOf(node.children)[0]! : node;
      disabled ||= node.disabled === true || this.#disabled.has(shorthand);
    }
    return node && { node, disabled };
  }

  /** By name, the children that a node has in one module's namespace. Throws if two of them clash. */
  #childrenIn(module: string, path: readonly Step[], parent: DraftNode | undefined): Map<string, DraftNode> {
    const key = `${module} ${formatSchemaPath(path)}`;
    const addition = this.#additions.getOrInsert(key, { items: [] });
    if (!addition.byName) {
      const own = path.at(-1)?.module === module ? nodesOf(parent?.children) : [];
      const nodes = [...own, ...(parent?.kind === "choice" ? asCases(addition.items) : nodesOf(addition.items))];
      if (addition.items.length > 0) checkNames(nodes);
      addition.byName = new Map(nodes.map((node) => [node.name, node]));
    }
    return addition.byName;
  }
}
