// Schema nodes, and the groupings, refinements and augments that make them (RFC 7950 sections 7.5 to 7.17).
import { joined } from "../model/document/deviate.js";
import { MAX_DEPTH } from "../model/document/limits.js";
import { splitName } from "../model/document/schema-path.js";
import { checkNames, checkNode } from "./check-nodes.js";
import { asCases, changeAt, type DraftGrouping, type DraftItem, type DraftNode, inherit, nodesOf } from "./draft.js";
import { type Context, readFacts, type WritableFacts } from "./facts.js";
import { memoize } from "./memo.js";
import { all, describe, first, required, type Statement, YangError } from "./statement.js";

const TERMINAL = new Set(["leaf", "leaf-list", "anydata", "anyxml"]);
const NODES = new Set([...TERMINAL, "container", "list", "choice", "case", "rpc", "action", "notification"]);

export class Nodes {
  readonly grouping = memoize((statement): DraftGrouping => {
    const children = this.children(statement);
    checkNames(children);
    return { kind: "uses", name: statement.argument, children, nodes: nodesOf(children) };
  });
  #depth = 0;

  constructor(private readonly context: Context) {}

  children(parent: Statement): DraftItem[] {
    if (this.#depth > MAX_DEPTH)
      throw new YangError(parent, `nodes and groupings are nested more than ${MAX_DEPTH} deep`);
    const items: DraftItem[] = [];
    this.#depth++;
    try {
      for (const statement of parent.children) this.add(items, statement);
    } finally {
      this.#depth--;
    }
    return items;
  }

  /** Adds the nodes that the statement defines, if any. */
  add(items: DraftItem[], statement: Statement): void {
    if (statement.keyword === "uses") for (const item of this.#uses(statement)) items.push(item);
    else if (NODES.has(statement.keyword)) items.push(this.#node(statement));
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
    const facts = readFacts(this.context, statement, {}, node.type);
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
