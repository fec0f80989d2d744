// The nested list of fields in a view, and the types that it names.
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { fieldOf, holdsFields, isOperation, listedChildren, type Field } from "./field.js";
import { tokenCost } from "./text.js";
import type { Term } from "./type-text.js";
import { viewUri } from "./uri.js";

const MOST_NOTES = 4;
/** Subtrees are counted and compared up to this many nodes, so that a view never walks a whole model. */
const LARGE = 400;

/** How many nodes a subtree has, or `LARGE` if it has more. */
export const sizeOf: (node: SchemaNode) => number = memo((node) => {
  let size = 1 + node.dataChildren.length;
  for (const child of node.dataChildren) if (size < LARGE) size += sizeOf(child) - 1;
  return Math.min(size, LARGE);
});

/** Whether `later` says nothing new. Read-only copies, as in OpenConfig's `state`, need none of the notes on writing. */
function repeats(later: SchemaNode, earlier: SchemaNode): boolean {
  if (later.kind !== earlier.kind || sizeOf(later) !== sizeOf(earlier) || sizeOf(later) === LARGE) return false;
  if (turnsReadOnly(later) !== turnsReadOnly(earlier)) return false;
  const [a, b] = [fieldOf(later), fieldOf(earlier)];
  return (
    a.name === b.name &&
    a.facts === b.facts &&
    // A description is cut shorter for state than for a setting.
    (a.summary === b.summary || (!later.config && later.description === earlier.description)) &&
    sameTerms(a, b) &&
    (!later.config || a.notes.join() === b.notes.join()) &&
    later.dataChildren.length === earlier.dataChildren.length &&
    later.dataChildren.every((child, index) => repeats(child, earlier.dataChildren[index]!))
  );
}

function sameTerms(a: Field, b: Field): boolean {
  return a.terms.length === b.terms.length && a.terms.every((term, i) => term.definition === b.terms[i]!.definition);
}

function turnsReadOnly(node: SchemaNode): boolean {
  return !node.config && !isOperation(node) && (node.dataParent?.config ?? true);
}

export class FieldList {
  readonly lines: string[] = [];
  /** The lines that define the named types. */
  readonly typeLines: string[] = [];
  /** Estimated tokens of both. */
  cost = 0;
  /** The nodes whose fields are behind a link. */
  readonly linked: SchemaNode[] = [];

  private readonly typeNames = new Map<string, string>();
  private readonly namesTaken = new Map<string, number>();
  private readonly lastNamed = new Map<string, SchemaNode>();

  constructor(
    private readonly device: string,
    private readonly isOpen: (node: SchemaNode) => boolean,
  ) {}

  add(nodes: readonly SchemaNode[], indent = ""): this {
    const repeated = new Set(nodes.filter((node) => this.isRepeat(node)));
    const names = Array.from(repeated, (node) => fieldOf(node).name);
    if (names.length > 0) this.write(this.lines, `${indent}- as above: ${names.join(", ")}`);
    for (const node of nodes) if (!repeated.has(node)) this.addField(node, indent);
    return this;
  }

  private isRepeat(node: SchemaNode): boolean {
    const earlier = this.lastNamed.get(fieldOf(node).name);
    return earlier !== undefined && repeats(node, earlier);
  }

  private addField(node: SchemaNode, indent: string): void {
    const { name, terms, facts, summary, notes } = fieldOf(node);
    const kind = holdsFields(node) ? node.kind : terms.map((term) => this.typeText(term)).join(" or ");
    const isLinked = holdsFields(node) && node.dataChildren.length > 0 && !this.isOpen(node);
    const link = isLinked || notes.length > MOST_NOTES ? ` → ${viewUri(this.device, node)}` : "";
    this.write(
      this.lines,
      `${indent}- ${name}: ${kind}${turnsReadOnly(node) ? ", read-only" : ""}${facts}${summary && `. ${summary}`}${link}`,
    );
    for (const note of notes.slice(0, MOST_NOTES)) this.write(this.lines, `${indent}  ${note}`);
    this.lastNamed.set(name, node);
    if (isLinked) this.linked.push(node);
    else this.add(listedChildren(node), `${indent}  `);
  }

  private typeText({ name, definition }: Term): string {
    if (name === undefined) return definition;
    const known = this.typeNames.get(`${name} ${definition}`);
    if (known !== undefined) return known;
    const uses = (this.namesTaken.get(name) ?? 0) + 1;
    const label = uses > 1 ? `${name}#${uses}` : name;
    this.namesTaken.set(name, uses);
    this.typeNames.set(`${name} ${definition}`, label);
    this.write(this.typeLines, `- ${label}: ${definition}`);
    return label;
  }

  private write(lines: string[], line: string): void {
    lines.push(line);
    this.cost += tokenCost(line) + 1;
  }
}
