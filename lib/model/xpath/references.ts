// What a leafref or an instance-identifier refers to in the data (RFC 7950 sections 9.9 and 9.13).
import { READINGS, Refusal } from "../types/codec.js";
import { parseInstanceIdentifier } from "../types/instance-identifier.js";
import { ownTypes, type YangType } from "../types/yang-type.js";
import type { DataNode } from "./data-node.js";
import { evaluateText } from "./evaluate.js";
import { type NodeSet, withText } from "./result.js";

/** The nodes among which a leafref's value must be. */
export function leafrefChoices(node: DataNode, path: string): NodeSet {
  const choices = evaluateText(node.schema, { xpath: path }, node);
  return typeof choices === "object" ? choices : [];
}

export function referentsAs(node: DataNode, type: YangType): NodeSet {
  if (type.base === "leafref") return withText(leafrefChoices(node, type.path), node.text);
  if (type.base !== "instance-identifier") return [];
  const steps = parseInstanceIdentifier(node.schema.model, node.text, READINGS.strict);
  if (steps instanceof Refusal) return [];
  let found: DataNode | undefined = node.root;
  for (const { node: schema, keys, position = 1 } of steps) {
    const named = Object.fromEntries(keys.map(([leaf, value]) => [leaf === schema ? "." : leaf.member, value]));
    found = found?.at(schema, keys.length ? named : undefined)[position - 1];
  }
  return found ? [found] : [];
}

export function referents(node: DataNode): NodeSet {
  return (
    ownTypes(node.schema.type)
      .map((type) => referentsAs(node, type))
      .find((nodes) => nodes.length > 0) ?? []
  );
}
