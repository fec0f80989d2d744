// The content of an edit, checked against the schema before anything is changed (RFC 7950 section 8.3.1).
import type { InstancePath, Step } from "../../lib/model/data/path.js";
import type { Data, Value } from "../../lib/model/data/tree.js";
import type { SchemaNode } from "../../lib/model/schema.js";
import { parseText } from "../../lib/model/types/value.js";
import { moduleOfPrefixAt } from "../../lib/model/xml/decode-value.js";
import { decodeTree, schemaChild } from "../../lib/model/xml/decode.js";
import { attributeValue, type XmlElement } from "../../lib/model/xml/element.js";
import type { EditNode, Operation, Placement } from "../apply-edit.js";
import type { Profile } from "../profile.js";
import { RpcError } from "../rpc-error.js";
import { BASE, missingElement, unknownElement, YANG } from "./messages.js";

const OPERATIONS = ["merge", "replace", "create", "delete", "remove"];
const DATA_KINDS = ["container", "list", "leaf", "leaf-list", "anydata", "anyxml"];
const KEY_PREDICATE = /\[\s*(?:[\w.-]+:)?([\w.-]+)\s*=\s*(?:'([^']*)'|"([^"]*)")\s*\]/g;

export class EditReader {
  constructor(private readonly profile: Profile) {}

  children(parent: SchemaNode, path: InstancePath, elements: readonly XmlElement[]): EditNode[] {
    return elements.map((each) => this.#node(parent, path, each));
  }

  /** The step to the instance that an element stands for. Keys come first, in order (RFC 7950 section 7.8.5). */
  step(node: SchemaNode, parentPath: InstancePath, xml: XmlElement): Step {
    const { member } = node;
    const path = [...parentPath, { member }];
    if (node.kind === "leaf-list") return { member, keys: { ".": this.#value(node, path, xml) } };
    if (node.kind !== "list") return { member };
    const keys = node.keys.map((name, index): [string, Value] => {
      const key = xml.children[index];
      const leaf = key && schemaChild(node, key);
      if (!key || leaf?.member !== name) throw missingElement(name);
      return [name, this.#value(leaf, [...path, { member: name }], key)];
    });
    return { member, keys: Object.fromEntries(keys) };
  }

  #node(parent: SchemaNode, parentPath: InstancePath, xml: XmlElement): EditNode {
    const node = writableChild(parent, xml);
    const path = [...parentPath, this.step(node, parentPath, xml)];
    const operation = operationOn(xml);
    const edit = { node, path, operation, placement: this.#placement(node, path, xml), children: [] };
    if (operation === "delete" || operation === "remove" || node.kind === "leaf-list") return edit;
    if (node.kind === "leaf") return { ...edit, value: this.#value(node, path, xml) };
    if (node.kind !== "container" && node.kind !== "list")
      return { ...edit, value: decodeTree(parent, [xml])[node.member] as Data };
    return { ...edit, children: this.children(node, path, xml.children.slice(node.keys.length)) };
  }

  #value(node: SchemaNode, path: InstancePath, xml: XmlElement, attribute?: string): Value {
    if (attribute === undefined && xml.children[0]) throw unknownElement(xml.children[0]);
    const text = attribute ?? xml.text;
    const parsed = parseText(node, this.profile.trimsStrings ? text.trim() : text, moduleOfPrefixAt(node, xml));
    if (parsed.ok) return parsed.value;
    throw new RpcError("invalid-value", `The value of ${node.name} does not fit its type`, { path });
  }

  /** RFC 7950 sections 7.7.9 and 7.8.6. */
  #placement(node: SchemaNode, path: InstancePath, xml: XmlElement): Placement | undefined {
    const insert = attributeValue(xml, "insert", YANG);
    if (insert === undefined || this.profile.ignoresInsert) return undefined;
    if (node.orderedByUser && (insert === "first" || insert === "last")) return { insert };
    if (!node.orderedByUser || (insert !== "before" && insert !== "after")) throw badAttribute(xml, "insert");

    const name = node.kind === "list" ? "key" : "value";
    const text = attributeValue(xml, name, YANG);
    if (text === undefined) throw badAttribute(xml, name, "missing-attribute");
    if (name === "value") return { insert, anchor: { ".": this.#value(node, path, xml, text) } };
    const given = new Map([...text.matchAll(KEY_PREDICATE)].map((match) => [match[1], match[2] ?? match[3]]));
    const keys = node.keys.map((key): [string, Value] => {
      const leaf = node.child(key);
      if (!leaf || !given.has(key)) throw badAttribute(xml, "key");
      return [key, this.#value(leaf, path, xml, given.get(key))];
    });
    return { insert, anchor: Object.fromEntries(keys) };
  }
}

function writableChild(parent: SchemaNode, xml: XmlElement): SchemaNode {
  if (!parent.model.moduleByNamespace(xml.namespace)) {
    const info = { "bad-element": xml.name, "bad-namespace": xml.namespace };
    throw new RpcError("unknown-namespace", `No module has the namespace of ${xml.name}`, { info });
  }
  const node = schemaChild(parent, xml);
  const isState = !node?.config && (parent.kind === "root" || parent.config);
  if (!node || isState || !DATA_KINDS.includes(node.kind) || parent.keys.includes(node.member))
    throw unknownElement(xml);
  return node;
}

function operationOn(xml: XmlElement): Operation | undefined {
  const operation = attributeValue(xml, "operation", BASE);
  if (operation !== undefined && !OPERATIONS.includes(operation)) throw badAttribute(xml, "operation");
  return operation as Operation | undefined;
}

function badAttribute(
  xml: XmlElement,
  name: string,
  tag: "bad-attribute" | "missing-attribute" = "bad-attribute",
): RpcError {
  const info = { "bad-attribute": name, "bad-element": xml.name };
  return new RpcError(tag, `The ${name} attribute of ${xml.name} is wrong or missing`, { info });
}
