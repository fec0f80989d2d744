// Schema nodes, and the groupings, refinements and augments that make them (RFC 7950 sections 7.5 to 7.17).
import { joined } from "../model/document/deviate.js";
import { splitName } from "../model/document/schema-path.js";
import { applicableTo, checkNames, checkNode, lacksKey } from "./check-nodes.js";
import { asCases, changeAt, type DraftGrouping, type DraftItem, type DraftNode, inherit, nodesOf } from "./draft.js";
import { type Context, readFacts, type WritableFacts } from "./facts.js";
import { memoize, Nesting } from "./memo.js";
import { all, describe, first, required, type Statement, YangError } from "./statement.js";

const TERMINAL = new Set(["leaf", "leaf-list", "anydata", "anyxml"]);
const NODES = new Set([...TERMINAL, "container", "list", "choice", "case", "rpc", "action", "notification"]);

export class Nodes {
  readonly grouping = memoize((statement): DraftGrouping => {
    const children = this.children(statement);
    checkNames(children);
    return { kind: "uses", name: statement.argument, children, nodes: nodesOf(children) };
  });
  readonly #nesting = new Nesting("nodes and groupings");

  constructor(private readonly context: Context) {}

  children(parent: Statement): DraftItem[] {
    return this.#nesting.within(parent, () => {
      const items: DraftItem[] = [];
      for (const statement of parent.children) this.add(items, statement);
      return items;
    });
  }

  /** Adds the nodes that the statement defines, if any. */
  add(items: DraftItem[], statement: Statement): void {
    if (statement.keyword === "uses") for (const item of this.#uses(statement)) items.push(item);
    else if (NODES.has(statement.keyword)) items.push(this.#node(statement));
  }

  /** A flaw in a grouping that its own module does not use harms only those that do. */
  checkGroupings(part: Statement): void {
    for (const statement of all(part, "grouping")) {
      try {
        this.grouping(statement);
      } catch (error) {
        if (!(error instanceof YangError)) throw error;
        const { file, line } = error.at;
        const place = file === statement.file ? `line ${line}` : `line ${line} of another module`;
        this.context.modules.warn(statement, `${describe(statement)} cannot be used: ${error.message} (${place})`);
      }
    }
  }

  #node(statement: Statement): DraftNode {
    const kind = statement.keyword as DraftNode["kind"];
    const node: DraftNode & WritableFacts & { children?: readonly DraftItem[] } = {
      kind,
      name: statement.argument || kind,
      at: statement,
    };
    readFacts(this.context, statement, node);
    if (kind === "leaf" || kind === "leaf-list") required(statement, "type");
    else if (kind === "choice") node.children = asCases(this.children(statement));
    else if (kind === "rpc" || kind === "action") node.children = this.#parameters(statement);
    else if (!TERMINAL.has(kind)) node.children = this.children(statement);
    checkNode(node, this.context.modules.warn);
    if (lacksKey(node)) node.disabled = true;
    return node;
  }

  /** Both exist even if they are not written, since they can be augmented. */
  #parameters(operation: Statement): DraftNode[] {
    return (["input", "output"] as const).map((kind) => {
      const statement = first(operation, kind);
      return statement ? this.#node(statement) : { kind, name: kind, at: operation, children: [] };
    });
  }

  #uses(statement: Statement): readonly DraftItem[] {
    const grouping = this.grouping(this.context.modules.definition("grouping", statement.argument, statement));
    let items: readonly DraftItem[] = grouping.nodes.length > 0 ? [grouping] : [];
    if (statement.children.length === 0) return items;
    // An augment may target what another one adds, so shallow targets come first.
    const augments = all(statement, "augment").sort((a, b) => stepsOf(a).length - stepsOf(b).length);
    for (const change of [...augments, ...all(statement, "refine")]) {
      const apply = (node: DraftNode): DraftNode =>
        change.keyword === "refine" ? this.#refine(node, change) : this.#augment(node, change);
      const changed = changeAt(items, stepsOf(change), apply);
      if (!changed) throw new YangError(change, `the grouping "${grouping.name}" has no node "${change.argument}"`);
      items = changed;
    }
    return inherit(items, readFacts(this.context, statement, {}));
  }

  #refine(node: DraftNode, statement: Statement): DraftNode {
    const facts = readFacts(this.context, applicableTo(node, statement, this.context.modules.warn), {}, node.type);
    return {
      ...node,
      ...facts,
      must: joined(node.must, facts.must),
      ifFeatures: joined(node.ifFeatures, facts.ifFeatures),
      extensions: joined(node.extensions, facts.extensions),
      disabled: node.disabled || facts.disabled,
    };
  }

  #augment(node: DraftNode, statement: Statement): DraftNode {
    const added = inherit(placeIn(node, this.children(statement), statement), readFacts(this.context, statement, {}));
    const children = [...node.children!, ...added];
    checkNames(children);
    return { ...node, children };
  }
}

/** An augment's nodes as children of its target. */
export function placeIn(target: DraftNode, items: readonly DraftItem[], augment: Statement): readonly DraftItem[] {
  if (target.kind === "choice") return asCases(items);
  if (!target.children || target.kind === "rpc" || target.kind === "action") {
    throw new YangError(augment, `${describe(augment)} targets a ${target.kind}, which cannot be augmented`);
  }
  const stray = items.find((item) => item.kind === "case");
  if (stray) throw new YangError(augment, `the case "${stray.name}" can be added only to a choice`);
  return items;
}

function stepsOf(statement: Statement): string[] {
  return statement.argument.split("/").map((step) => splitName(step.trim()).name);
}
