// Paths and data as RESTCONF writes them (RFC 8040 section 3.5.3).
import { nodeAt, type InstancePath } from "../../model/data/path.js";
import { isTree, type Data, type Tree, type Value } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import { lexical } from "../../model/types/codec.js";
import { LOSSY } from "../../model/xml/element.js";
import { DeviceError } from "../device-error.js";

/** Every reserved character of RFC 3986, of which encodeURIComponent spares five. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (each) => `%${each.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Empty for the datastore itself. Keys go in the order of the key statement, each encoded alone. */
export function resourceOf(model: Model, path: InstancePath): string {
  let node = model.root;
  const segments = path.map(({ member, keys }) => {
    node = node.child(member) ?? nodeAt(model, path);
    if (!keys) return `/${member}`;
    const values = (node.kind === "list" ? node.keys : ["."]).map((name) => whole(lexical(keys[name] as Value)));
    return `/${member}=${values.map(percentEncode).join(",")}`;
  });
  return segments.join("");
}

/** The node at `path` as the one member of a message. */
export function representationOf(model: Model, path: InstancePath, value: Data | undefined): Tree {
  const { module, name, kind } = nodeAt(model, path);
  const keys = path.at(-1)?.keys;
  const entry = kind === "leaf-list" ? keys?.["."] : { ...keys, ...(isTree(value) && value) };
  return { [`${module}:${name}`]: keys ? ([entry] as Data) : (value ?? {}) };
}

export function bodyOf(message: Tree): string {
  return whole(JSON.stringify(message));
}

function whole(text: string): string {
  if (!text.includes(LOSSY)) return text;
  throw new DeviceError("unsupported", "Not sent: a value could not be read exactly, so it cannot be written back.");
}
