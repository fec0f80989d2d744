// Which values are secret, and data with those values hidden.
import { resolveChild } from "../data/resolve.js";
import { isTree, type Data } from "../data/tree.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { leafrefTarget } from "../types/leafref.js";
import { ownTypes, type YangType } from "../types/yang-type.js";
import { isKey } from "../xpath/schema-tree.js";
import { marksSecret, namesSecret } from "./secret-names.js";

export const REDACTED = "<secret>";

const DENY_ALL = "ietf-netconf-acm:default-deny-all";

/** Whether the value of a leaf, leaf-list or anydata must never be shown. */
export const isSecret: (node: SchemaNode) => boolean = memo((node) => holdsValue(node) && judge(node, []));

function holdsValue({ kind }: SchemaNode): boolean {
  return kind === "leaf" || kind === "leaf-list" || kind === "anydata" || kind === "anyxml";
}

function judge(node: SchemaNode, through: readonly SchemaNode[]): boolean {
  if (node.annotation?.secret !== undefined) return node.annotation.secret;
  if (node.extensions.includes(DENY_ALL)) return true;
  // A key names its entry in every path, so it is hidden only when it is itself the secret.
  if (!isKey(node) && inSecretSubtree(node)) return true;
  // A reference holds a copy of its target's value, and nothing else.
  const targets = ownTypes(node.type).map((type) => type.base === "leafref" && leafrefTarget(node, type.path));
  if (targets.some((target) => target && !through.includes(target) && judge(target, [...through, node]))) return true;
  const ownValues = ownTypes(node.type).filter((_, index) => !targets[index]);
  if (node.type && !ownValues.some(holdsText)) return false;
  const marks = [...node.extensions, ...[node.type, ...ownValues].flatMap((type) => type?.typedefs ?? [])];
  return marks.some(marksSecret) || (!ownValues.some(isNumber) && namesSecret(node.path.split("/")));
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

function holdsText({ base }: YangType): boolean {
  return base === "string" || base === "binary" || base === "leafref";
}

/** A key that may be a number is an identifier, such as a tunnel's. */
function isNumber({ base }: YangType): boolean {
  return /^u?int/.test(base);
}

/** `data` with each secret value replaced. For a list it may be the array or one entry. Unchanged parts are shared. */
export function redact(node: SchemaNode, data: Data): Data {
  if (isSecret(node)) return node.kind === "leaf-list" && Array.isArray(data) ? data.map(() => REDACTED) : REDACTED;
  if (node.kind === "anydata" || node.kind === "anyxml") return redactByName(node.path.split("/"), data);
  if (Array.isArray(data)) return mapEntries(data, (entry) => redact(node, entry));
  return mapMembers(data, (member, value) => {
    const child = resolveChild(node, member);
    return child ? redact(child, value) : redactByName([...node.path.split("/"), member], value);
  });
}

function redactByName(names: readonly string[], data: Data): Data {
  if (Array.isArray(data)) return mapEntries(data, (entry) => redactByName(names, entry));
  if (isTree(data)) return mapMembers(data, (member, value) => redactByName([...names, member], value));
  if (typeof data !== "string" && typeof data !== "number") return data;
  return namesSecret(names) || (typeof data === "string" && hasSecretElement(names, data)) ? REDACTED : data;
}

/** Content that JSON cannot hold comes as XML text. */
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
