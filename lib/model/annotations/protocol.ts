import type { Model, SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";

const PROTOCOL_NAMESPACE =
  /^urn:ietf:params:xml:ns:(netconf:|yang:ietf-(netconf|restconf|subscribed-notifications|yang-push|nmda-compare))|^http:\/\/netconfcentral\.org\/ns\/yuma-netconf/;

/** Vendors' own forms of the same. */
const PROTOCOL_NAME =
  /^(edit|copy|delete|load|commit|lock|unlock|open|close|rollback|get)-config(uration)?$|^(commit|lock|unlock|discard-changes|cancel-commit|kill-session|close-session|get|get-data|edit-data)$/;

/** Operations of the protocol itself are never targets: they would get round every check. */
export function isProtocolOperation(model: Model, { kind, member }: Pick<SchemaNode, "kind" | "member">): boolean {
  if (kind !== "rpc") return false;
  const namespace = model.module(member.slice(0, member.indexOf(":")))?.namespace ?? "";
  return PROTOCOL_NAMESPACE.test(namespace) || PROTOCOL_NAME.test(localName(member));
}
