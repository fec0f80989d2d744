// A device's JSON to a canonical tree. A read never fails on what a device has beyond its YANG.
import { resolveChild } from "../../model/data/resolve.js";
import { isTree, type Data, type Tree, type Value } from "../../model/data/tree.js";
import type { SchemaNode } from "../../model/schema.js";
import { parseText, parseValue } from "../../model/types/value.js";
import { LOSSY } from "../../model/xml/element.js";
import { inTurns, Pace, type Steps } from "../../model/xml/turns.js";
import { DeviceError } from "../device-error.js";
import { listOf } from "./reply.js";

/** `json` holds children of `parent`. With `configOnly`, state is dropped: some devices send it unasked. */
export function decodeJson(parent: SchemaNode, json: Data, configOnly = false): Promise<Tree> {
  return inTurns(decodeChildren(parent, json, { pace: new Pace(), configOnly }));
}

interface Context {
  readonly pace: Pace;
  readonly configOnly: boolean;
}

function* decodeChildren(parent: SchemaNode, json: Data, context: Context): Steps<Tree> {
  if (!isTree(json))
    throw new DeviceError("unsupported", `The device's ${parent.path || "data"} is not a JSON object (RFC 7951).`);
  const members: [string, Data][] = [];
  for (const [name, raw] of Object.entries(json)) {
    if (context.pace.isTimeToPause()) yield;
    // Annotations (RFC 7952) are not data.
    if (name.startsWith("@")) continue;
    const node = resolveChild(parent, name);
    if (node && context.configOnly && !node.config) continue;
    const data = node ? yield* decodeNode(node, raw, context) : raw;
    if (data !== undefined) members.push([node?.member ?? name, data]);
  }
  return Object.fromEntries(members);
}

function* decodeNode(node: SchemaNode, raw: Data, context: Context): Steps<Data | undefined> {
  if (node.kind === "leaf") return decodeValue(node, raw);
  if (node.kind === "anydata" || node.kind === "anyxml") return raw;
  if (node.kind === "list" || node.kind === "leaf-list") {
    const entries: Data[] = [];
    for (const each of listOf(raw)) {
      if (context.pace.isTimeToPause()) yield;
      entries.push(node.kind === "list" ? yield* decodeChildren(node, each, context) : decodeValue(node, each));
    }
    return entries.length > 0 ? (entries as Data) : undefined;
  }
  // Some devices write an empty container as they write an empty leaf.
  const tree = listOf(raw)[0] === null ? {} : yield* decodeChildren(node, raw, context);
  return node.kind === "container" && !node.presence && Object.keys(tree).length === 0 ? undefined : tree;
}

/** A value that its type does not allow is kept as it came, and marked if JSON's numbers may have rounded it. */
function decodeValue(node: SchemaNode, raw: Data): Value {
  const parsed = parseValue(node, raw);
  if (parsed.ok) return parsed.value;
  if (typeof raw === "object") return JSON.stringify(raw) + LOSSY;
  if (typeof raw === "number" && !Number.isSafeInteger(raw)) return raw + LOSSY;
  const asText = parseText(node, String(raw));
  return asText.ok ? asText.value : raw;
}
