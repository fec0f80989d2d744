// Which values are secret, and data with those values hidden.
import { isTree, type Data } from "../data/tree.js";
import type { SchemaNode } from "../schema.js";
import type { YangType } from "../types/yang-type.js";
import { marksSecret, namesSecret } from "./secret-names.js";

export const REDACTED = "<secret>";

const DENY_ALL = "ietf-netconf-acm:default-deny-all";
const verdicts = new WeakMap<SchemaNode, boolean>();

/** Whether the value of a leaf, leaf-list or anydata must never be shown. */
export function isSecret(node: SchemaNode): boolean {
  let verdict = verdicts.get(node);
  if (verdict === undefined) verdicts.set(node, (verdict = holdsValue(node) && judge(node)));
  return verdict;
}

function holdsValue({ kind }: SchemaNode): boolean {
  return kind === "leaf" || kind === "leaf-list" || kind === "anydata" || kind === "anyxml";
}

function judge(node: SchemaNode): boolean {
  if (node.annotation?.secret !== undefined) return node.annotation.secret;
  if (node.extensions.includes(DENY_ALL)) return true;
  // A key names its entry in every path, so it is hidden only when it is itself the secret.
  const isKey = node.dataParent?.keys.includes(node.member) ?? false;
  if (!isKey && inSecretSubtree(node)) return true;
  if (node.type !== undefined && !holdsText(node.type)) return false;
  return node.extensions.some(marksSecret) || hasSecretType(node.type) || namesSecret(node.path.split("/"));
}

function inSecretSubtree(node: SchemaNode): boolean {
  for (let above = node.parent; above !== undefined; above = above.parent) {
    if (above.annotation?.secret !== undefined) return above.annotation.secret;
    // On an operation the mark limits who may call it (RFC 8341 section 3.4.4); its parameters are not secret.
    if (above.kind === "rpc" || above.kind === "action") return false;
    if (above.extensions.includes(DENY_ALL)) return true;
  }
  return false;
}

function holdsText(type: YangType): boolean {
  if (type.base === "union") return type.types.some(holdsText);
  return type.base === "string" || type.base === "binary" || type.base === "leafref";
}

function hasSecretType(type: YangType | undefined): boolean {
  if (type?.typedefs?.some(marksSecret)) return true;
  return type?.base === "union" && type.types.some(hasSecretType);
}

/** `data` with each secret value replaced. For a list it may be the array or one entry. Unchanged parts are shared. */
export function redact(node: SchemaNode, data: Data): Data {
  if (isSecret(node)) return node.kind === "leaf-list" && Array.isArray(data) ? data.map(() => REDACTED) : REDACTED;
  if (node.kind === "anydata" || node.kind === "anyxml") return redactByName(node.path.split("/"), data);
  if (Array.isArray(data)) return mapEntries(data, (entry) => redact(node, entry));
  return mapMembers(data, (member, value) => {
    const child = node.child(member);
    return child ? redact(child, value) : redactByName([...node.path.split("/"), member], value);
  });
}

function redactByName(names: readonly string[], data: Data): Data {
  if (Array.isArray(data)) return mapEntries(data, (entry) => redactByName(names, entry));
  if (isTree(data)) return mapMembers(data, (member, value) => redactByName([...names, member], value));
  if (typeof data !== "string" && typeof data !== "number") return data;
  return namesSecret(names) || (typeof data === "string" && hasSecretElement(names, data)) ? REDACTED : data;
}

/** Anyxml content may come as XML text. */
function hasSecretElement(names: readonly string[], text: string): boolean {
  const elements = new Set(text.match(/(?<=<)[\w.:-]+/g));
  const context = elements.size > 0 && /snmp/i.test(text) ? [...names, "snmp"] : names;
  return [...elements].some((element) => namesSecret([...context, element]));
}

function mapEntries(entries: readonly Data[], change: (entry: Data) => Data): Data {
  const changed = entries.map(change);
  return (changed.every((entry, index) => entry === entries[index]) ? entries : changed) as Data;
}

function mapMembers(data: Data, change: (member: string, value: Data) => Data): Data {
  if (!isTree(data)) return data;
  const changed = Object.entries(data).map(([member, value]) => [member, change(member, value)] as const);
  return changed.every(([member, value]) => value === data[member]) ? data : Object.fromEntries(changed);
}
