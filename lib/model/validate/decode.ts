// Checks JSON against the schema (RFC 7951) and gives it canonical names and values.
import { explainMiss, resolveChild } from "../data/resolve.js";
import { type Data, isTree, memberOf, type Tree, type Value } from "../data/tree.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { codecOf } from "../types/codec-of.js";
import { type Codec, lexical, type Reading, READINGS, Refusal } from "../types/codec.js";
import { describeType } from "../types/describe.js";
import { explain, showValue } from "../types/value.js";
import { casesOf, isData, isState } from "../xpath/schema-tree.js";

export interface Problem {
  readonly tag: "unknown-element" | "invalid-value" | "missing-element" | "not-writable" | "duplicate";
  /** Into the input, as it was spelt. */
  readonly pointer: (string | number)[];
  readonly message: string;
  readonly expected: string;
}

export interface DecodeOptions {
  readonly mode: "strict" | "lenient";
  readonly content: "config" | "all";
  /** The input is one entry of the list or leaf-list, and may leave its keys out. */
  readonly entry?: boolean;
  /** True for a leaf's value that is to be kept as it is, unchecked. */
  readonly skip?: (node: SchemaNode, raw: unknown) => boolean;
}

/** `value` leaves out whatever has a problem, and shares the parts of `raw` that were canonical already. */
export function decodeJson(
  node: SchemaNode,
  raw: unknown,
  options: DecodeOptions,
): { value: Data; problems: Problem[] } {
  const decoder = new Decoder(options);
  const field = fieldOf(node);
  let value: Data | undefined;
  if (options.entry && node.kind === "list") value = decoder.tree(field, raw);
  else if (options.entry && node.kind === "leaf-list") value = decoder.leaf(field, raw);
  else value = decoder.data(field, raw);
  return { value: value ?? {}, problems: decoder.problems };
}

/** What decoding needs of a node, looked up once, since a large configuration meets the same node many times. */
interface Field {
  readonly node: SchemaNode;
  readonly cases: readonly SchemaNode[];
  readonly isState: boolean;
  readonly children: Map<string, Field>;
  codec?: Codec;
}

const fieldOf = memo((node: SchemaNode): Field => ({
  node,
  cases: casesOf(node),
  isState: isState(node),
  children: new Map(),
}));

class Decoder {
  readonly problems: Problem[] = [];
  private readonly pointer: (string | number)[] = [];
  private readonly reading: Reading;

  constructor(private readonly options: DecodeOptions) {
    this.reading = READINGS[options.mode];
  }

  data(field: Field, raw: unknown): Data | undefined {
    const { node } = field;
    if (field.isState && this.options.content === "config") {
      return this.report(
        "not-writable",
        `${node.name} is state data, which only the device sets`,
        "configuration only",
      );
    }
    switch (node.kind) {
      case "leaf":
        return this.leaf(field, raw);
      case "list":
      case "leaf-list":
        return this.entries(field, raw);
      case "anyxml":
        return raw as Data;
      case "anydata":
        return isTree(raw) ? raw : this.misshapen(node, "an object");
      default:
        return this.tree(field, raw);
    }
  }

  leaf(field: Field, raw: unknown): Value | undefined {
    if (this.options.skip?.(field.node, raw)) return raw as Value;
    const value = (field.codec ??= codecOf(field.node))(raw, this.reading);
    if (!(value instanceof Refusal)) return value;
    const { message, expected } = explain(field.node, raw, value);
    return this.report("invalid-value", message, expected);
  }

  tree(field: Field, raw: unknown): Tree | undefined {
    if (!isTree(raw)) return this.misshapen(field.node, "an object");
    let copy: Map<string, Data> | undefined;
    let chosen: SchemaNode[] | undefined;
    let count = 0;
    for (const name in raw) {
      const given = raw[name];
      this.pointer.push(name);
      const child = field.children.get(name) ?? this.resolve(field.node, name);
      let value = child && this.data(child, given);
      const member = child?.node.member ?? name;
      if (!copy && (value !== given || member !== name)) copy = new Map(Object.entries(raw).slice(0, count));
      if (copy?.has(member)) value = this.report("duplicate", `${member} is given twice`, "each member once");
      if (value !== undefined) copy?.set(member, value);
      if (child?.cases.length && !(Array.isArray(given) && !given.length)) this.choose(child, (chosen ??= []));
      count++;
      this.pointer.pop();
    }
    return copy ? Object.fromEntries(copy) : raw;
  }

  private resolve(parent: SchemaNode, name: string): Field | undefined {
    // A device may add metadata (RFC 7952) to what it reports.
    if (name.startsWith("@") && this.options.content === "all") return undefined;
    const child = resolveChild(parent, name);
    if (!child) {
      const { message, expected } = explainMiss(parent, name);
      return this.report("unknown-element", message, expected);
    }
    if (!isData(child))
      return this.report("unknown-element", `${name} is not data but a YANG ${child.kind}`, "a data node");
    if (name === child.member) return fieldOf(parent).children.getOrInsertComputed(name, () => fieldOf(child));
    if (this.options.mode === "lenient" || name.includes(":")) return fieldOf(child);
    return this.report("unknown-element", `${name} needs its module name`, child.member);
  }

  /** RFC 7950 section 7.9: the nodes of one case at most. */
  private choose({ node, cases }: Field, chosen: SchemaNode[]): void {
    for (const other of chosen) {
      const rival = casesOf(other).find((theirs) =>
        cases.some((own) => own !== theirs && own.parent === theirs.parent),
      );
      if (!rival) continue;
      const message = `${node.name} and ${other.name} exclude each other, as cases of the choice ${rival.parent?.name}`;
      return this.report("invalid-value", message, `either ${other.name} or ${node.name}`);
    }
    chosen.push(node);
  }

  private entries(field: Field, raw: unknown): Data | undefined {
    const { node } = field;
    if (!Array.isArray(raw)) return this.misshapen(node, node.kind === "list" ? "an array of objects" : "an array");
    const seen = raw.length > 1 ? new Set<unknown>() : undefined;
    let copy: unknown[] | undefined;
    for (let at = 0; at < raw.length; at++) {
      this.pointer.push(at);
      const given: unknown = raw[at];
      let entry = node.kind === "list" ? this.tree(field, given) : this.leaf(field, given);
      const id = entry === undefined ? undefined : this.identify(node, entry, given);
      if (id === undefined) entry = undefined;
      else if (seen && seen.size === seen.add(id).size) entry = this.duplicate(node, entry as Tree | Value);
      if (entry !== given || entry === undefined) copy ??= raw.slice(0, at);
      if (entry !== undefined) copy?.push(entry);
      this.pointer.pop();
    }
    return (copy ?? raw) as Data;
  }

  /** What must differ between entries; undefined if a key is lacking. Only configured leaf-lists are sets. */
  private identify(node: SchemaNode, entry: Tree | Value, raw: unknown): unknown {
    if (node.kind === "leaf-list") return node.config && !isTree(entry) ? lexical(entry) : {};
    const { keys } = node;
    let id: string | object | undefined = keys.length > 0 ? "" : {};
    for (const key of keys) {
      const value = memberOf(entry as Tree, key);
      if (value === undefined) id = this.missingKey(node, key, raw as Tree);
      else if (typeof id !== "string") continue;
      // An object is an expression that has yet to be evaluated, and no value holds a NUL.
      else if (isTree(value)) id = {};
      else id += keys.length > 1 ? `${lexical(value as Value)}\0` : lexical(value as Value);
    }
    return id;
  }

  private missingKey(list: SchemaNode, key: string, raw: Tree): undefined {
    // A key with a bad value has been reported as that.
    if (Object.hasOwn(raw, key) || Object.hasOwn(raw, `${list.module}:${key}`)) return;
    const expected = `${key}: ${describeType(list.child(key) ?? list)}`;
    this.report("missing-element", `The entry of ${list.name} lacks its key ${key}`, expected);
  }

  private duplicate(node: SchemaNode, entry: Tree | Value): undefined {
    const what = isTree(entry)
      ? node.keys.map((key) => `${key} ${showValue(node.child(key) ?? node, entry[key])}`).join(" and ")
      : showValue(node, entry);
    return this.report("duplicate", `${node.name} has ${what} twice`, "each entry once");
  }

  private misshapen(node: SchemaNode, shape: string): undefined {
    return this.report("invalid-value", `${node.name || "The configuration"} must be ${shape}`, shape);
  }

  private report(tag: Problem["tag"], message: string, expected: string): undefined {
    this.problems.push({ tag, pointer: [...this.pointer], message, expected });
  }
}
