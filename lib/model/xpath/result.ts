// The four types of XPath 1.0: their conversions (section 4) and comparisons (section 3.4).
import type { Value } from "../data/tree.js";
import { memo } from "../memo.js";
import { typeOfValue } from "../types/codec-of.js";
import { localName } from "../types/named.js";
import type { YangType } from "../types/yang-type.js";
import type { DataNode } from "./data-node.js";
import type { Comparison } from "./syntax.js";

/** In document order. */
export type NodeSet = readonly DataNode[];
type Atom = string | number | boolean;
export type Result = NodeSet | Atom;

/** Up to this many nodes, a scan is cheaper than an index. */
export const FEW = 8;
const NUMBER = /^[ \t\r\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\r\n]*$/;

export function asBoolean(result: Result): boolean {
  return typeof result === "object" ? result.length > 0 : Boolean(result);
}

export function asString(result: Result): string {
  if (typeof result === "object") return result[0]?.text ?? "";
  const text = String(result);
  if (typeof result !== "number" || !text.includes("e")) return text;
  return result.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
}

export function asNumber(result: Result): number {
  if (typeof result === "number" || typeof result === "boolean") return Number(result);
  const text = asString(result);
  return NUMBER.test(text) ? Number(text) : NaN;
}

export function typeOfNode({ schema, data }: DataNode): YangType | undefined {
  return schema.type && typeOfValue(schema, data as Value);
}

/** The strings that a node can equal: its text, and an identity's bare name. */
export function spellingsOf(node: DataNode): string[] {
  const { text } = node;
  return text.includes(":") && typeOfNode(node)?.base === "identityref" ? [text, localName(text)] : [text];
}

const byText = memo((nodes: NodeSet) => {
  const index = new Map<string, DataNode[]>();
  for (const node of nodes) index.getOrInsert(node.text, []).push(node);
  return index;
});

export function withText(nodes: NodeSet, text: string): NodeSet {
  return nodes.length > FEW ? (byText(nodes).get(text) ?? []) : nodes.filter((node) => node.text === text);
}

const MIRRORED = { "=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

/** An identity of `module`, or without one any identity, also equals its bare name, as in libyang. */
export function compare(operator: Comparison, left: Result, right: Result, module: string | undefined): boolean {
  if (typeof left !== "object") {
    return typeof right === "object"
      ? compare(MIRRORED[operator], right, left, module)
      : compareAtoms(operator, left, right);
  }
  const [first] = left;
  first?.view.spend?.(
    typeof right !== "object"
      ? left.length
      : operator === "="
        ? Math.min(left.length, right.length)
        : left.length * right.length,
  );
  if (typeof right === "object") return compareSets(operator, left, right);
  if (typeof right === "boolean") {
    return compareAtoms(operator, first !== undefined && !(first.view.isLoose && first.data === false), right);
  }
  if (typeof right !== "string" || (operator !== "=" && operator !== "!=")) {
    return left.some((node) => compareAtoms(operator, node.text, right));
  }
  return left.some((node) => {
    const mayBeBare = !module || node.view.isLoose || node.text === `${module}:${right}`;
    return (mayBeBare ? spellingsOf(node).includes(right) : node.text === right) === (operator === "=");
  });
}

function compareSets(operator: Comparison, left: NodeSet, right: NodeSet): boolean {
  if (left.length > right.length) return compareSets(MIRRORED[operator], right, left);
  if (operator === "=") return left.some((node) => withText(right, node.text).length > 0);
  return left.some(({ text }) => right.some((other) => compareAtoms(operator, text, other.text)));
}

function compareAtoms(operator: Comparison, left: Atom, right: Atom): boolean {
  switch (operator) {
    case "=":
      if (typeof left === "boolean" || typeof right === "boolean") return asBoolean(left) === asBoolean(right);
      return typeof left === typeof right ? left === right : asNumber(left) === asNumber(right);
    case "!=":
      return !compareAtoms("=", left, right);
    case "<":
      return asNumber(left) < asNumber(right);
    case "<=":
      return asNumber(left) <= asNumber(right);
    case ">":
      return asNumber(left) > asNumber(right);
    case ">=":
      return asNumber(left) >= asNumber(right);
  }
}
