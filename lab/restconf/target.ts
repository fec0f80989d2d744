// What a request names, and the data that it carries (RFC 8040 section 3.5.3).
import { unescape } from "node:querystring";
import type { InstancePath, Step } from "../../lib/model/data/path.js";
import type { Data, Value } from "../../lib/model/data/tree.js";
import type { Model, SchemaNode } from "../../lib/model/schema.js";
import { parseText } from "../../lib/model/types/value.js";
import { decodeJson } from "../../lib/model/validate/decode.js";
import { RpcError } from "../rpc-error.js";

export interface Target {
  readonly node: SchemaNode;
  readonly path: InstancePath;
}

/** Reserved characters must be percent-encoded, apart from the comma between keys. */
const KEYS = /^([\w.~,-]|%[0-9A-Fa-f]{2})*$/;

export function targetOf(model: Model, resource: string): Target {
  let node = model.root;
  const segments = resource.split("/").slice(1);
  const path = segments.map((segment): Step => {
    const [member = "", text, ...more] = segment.split("=");
    const child = node.child(member);
    if (!child) throw new RpcError("unknown-element", `There is no ${member} in ${node.path || "the datastore"}`);
    node = child;
    const names = node.kind === "leaf-list" ? ["."] : node.keys;
    const values = text?.split(",") ?? [];
    if (values.length !== names.length || more.length > 0 || !KEYS.test(text ?? ""))
      throw new RpcError("invalid-value", `${member} takes ${names.length} percent-encoded keys`);
    const keys = names.map((name, index) => [name, keyValue(child.child(name) ?? child, values[index]!)]);
    return names.length > 0 ? { member, keys: Object.fromEntries(keys) } : { member };
  });
  return { node, path };
}

function keyValue(leaf: SchemaNode, encoded: string): Value {
  const parsed = parseText(leaf, unescape(encoded));
  if (parsed.ok) return parsed.value;
  throw new RpcError("invalid-value", `The value of ${leaf.name} does not fit its type`);
}

export const qualifiedName = ({ module, name }: SchemaNode): string => `${module}:${name}`;

/** Canonical data, if it is strictly RFC 7951. */
export function checked(node: SchemaNode, raw: Data): Data {
  const content = node.config || node.kind === "root" ? "config" : "all";
  const { value, problems } = decodeJson(node, raw, { mode: "strict", content });
  const errors = problems.map(
    ({ tag, message }) => new RpcError(tag === "not-writable" || tag === "duplicate" ? "invalid-value" : tag, message),
  );
  if (errors.length > 0) throw new AggregateError(errors);
  return value;
}
