// Content with no schema: anydata, anyxml, and nodes that a device has beyond its YANG.
// It is plain JSON where that loses nothing (RFC 7951 section 5.5), and otherwise `{"@xml": text}`.
import { isTree, type Data, type Tree } from "../data/tree.js";
import type { Model } from "../schema.js";
import { declare, element, LOSSY, prefixesUsedIn, XmlError, type XmlElement } from "./element.js";
import { readXml } from "./read.js";
import { writeXml } from "./write.js";

const VERBATIM = "@xml";
const IDENTIFIER = /^[A-Za-z_][\w.-]*$/;

/** The member for an element with no schema node. A namespace with no module is written `{namespace}name`. */
export function looseMember(model: Model, parentNamespace: string, { namespace, name }: XmlElement): string {
  // A bare `constructor` or `__proto__` would be taken for the object's own machinery.
  if (namespace === parentNamespace && !(name in Object.prototype)) return name;
  const module = model.moduleByNamespace(namespace);
  return module ? `${module.name}:${name}` : `{${namespace}}${name}`;
}

/** Elements of one name, as one member's data. */
export function decodeLoose(model: Model, elements: readonly XmlElement[]): Data {
  const decoded = elements.map((each) => (isPlain(model, each) ? toJson(model, each) : { [VERBATIM]: writeXml(each) }));
  return decoded.length === 1 ? decoded[0]! : (decoded as Data);
}

function isPlain(model: Model, each: XmlElement): boolean {
  if (each.attributes.length > 0 || !IDENTIFIER.test(each.name)) return false;
  if (each.children.length === 0) return prefixesUsedIn(each.text, each.prefixes).size === 0;
  // JSON keeps no order between members, so those of one name must be side by side.
  const members = each.children.map((child) => looseMember(model, each.namespace, child));
  const runs = members.filter((member, index) => member !== members[index - 1]);
  return !each.text && new Set(runs).size === runs.length && each.children.every((child) => isPlain(model, child));
}

function toJson(model: Model, each: XmlElement): Data {
  if (each.children.length === 0) return each.text;
  const groups = new Map<string, Data[]>();
  for (const child of each.children) {
    const member = looseMember(model, each.namespace, child);
    groups.getOrInsert(member, []).push(toJson(model, child));
  }
  return Object.fromEntries([...groups].map(([member, all]) => [member, all.length === 1 ? all[0] : all])) as Tree;
}

export function encodeLoose(model: Model, parentNamespace: string, member: string, data: Data): XmlElement[] {
  const { namespace, name } = resolveMember(model, parentNamespace, member);
  return (Array.isArray(data) ? (data as (Data | null)[]) : [data]).map((each) => {
    if (!isTree(each)) return textElement(model, namespace, name, each === null ? "" : String(each as string));
    const verbatim = each[VERBATIM];
    if (typeof verbatim === "string") {
      // Only the content is taken: the text must not be able to name another node.
      return { ...readXml(whole(verbatim, name)), namespace, name };
    }
    const children = Object.entries(each).flatMap(([child, value]) => encodeLoose(model, namespace, child, value));
    return element(namespace, name, children);
  });
}

function textElement(model: Model, namespace: string, name: string, text: string): XmlElement {
  const module = model.module(/^([\w.-]+):[\w.-]+$/.exec(text)?.[1] ?? "");
  return element(namespace, name, whole(text, name), {
    prefixes: module && declare([[module.name, module.namespace]]),
  });
}

function resolveMember(model: Model, parentNamespace: string, member: string): { namespace: string; name: string } {
  const [, literal, module, name = ""] = /^(?:\{(.*)\}|([^:]+):)?(.*)$/s.exec(member)!;
  const namespace = module ? model.module(module)?.namespace : (literal ?? parentNamespace);
  if (namespace === undefined || !IDENTIFIER.test(name))
    throw new XmlError(`${JSON.stringify(member)} is not a name in any of the device's modules`);
  return { namespace, name };
}

/** Refuses a text that was damaged on its way from the device. */
export function whole(text: string, where: string): string {
  if (!text.includes(LOSSY)) return text;
  throw new XmlError(`the device's value of ${where} could not be read exactly, so it cannot be written back`);
}
