// Strings that hold XPath: yang:xpath1.0 (RFC 6991), and NACM's node-instance-identifier (RFC 8341) derived from it.
import type { Model, SchemaNode } from "../schema.js";
import { parseXPath } from "../xpath/parse.js";
import { childNamed } from "../xpath/schema-tree.js";
import { type Expr, XPathError } from "../xpath/syntax.js";
import { type Codec, isText, Refusal } from "./codec.js";
import type { YangType } from "./yang-type.js";

const LITERAL_OR_PREFIX = /"[^"]*"|'[^']*'|([A-Za-z_][\w.-]*)(:(?!:))?/g;

export function holdsXPath(type: YangType | undefined): boolean {
  return type?.typedefs?.includes("ietf-yang-types:xpath1.0") ?? false;
}

export function prefixesIn(xpath: string): string[] {
  return [...new Set(Array.from(xpath.matchAll(LITERAL_OR_PREFIX), ([, name, colon]) => (colon && name) || []).flat())];
}

/** `string` checks the value as any other string. Its prefixes end up as module names. */
export function xpathCodec(type: YangType, model: Model, string: Codec): Codec {
  const isPath = type.typedefs?.includes("ietf-netconf-acm:node-instance-identifier");
  return (raw, reading) => {
    const text = string(raw, reading);
    if (typeof text !== "string") return text;
    // What a device reports is taken as it is.
    if (isText(reading)) {
      return text.replace(LITERAL_OR_PREFIX, (token, name: string, colon?: string) =>
        colon ? `${reading.moduleOfPrefix?.(name) ?? name}:` : token,
      );
    }
    try {
      // Which variables there are is up to whoever evaluates it.
      const expr = parseXPath(text.replace(/\$[\w.:-]+/g, "."));
      return !isPath || namesNode(model, expr) ? text : new Refusal("is not the path of a node in the model");
    } catch (error) {
      if (error instanceof XPathError) return new Refusal(`is not valid XPath: ${error.message}`);
      throw error;
    }
  };
}

function namesNode(model: Model, expr: Expr): boolean {
  if (expr.kind !== "path" || expr.start !== "root") return false;
  let node: SchemaNode | undefined = model.root;
  for (const { test } of expr.steps) {
    if (test.kind === "name" && test.name === "*") return true;
    node = node && test.kind === "name" ? childNamed(node, test.module ?? node.module, test.name) : undefined;
  }
  return node !== undefined;
}
