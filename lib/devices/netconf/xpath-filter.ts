import type { Model } from "../../model/schema.js";
import { declare } from "../../model/xml/element.js";
import type { Filter } from "./operations.js";

/** A string literal, or a name with the single colon that makes it a prefix. */
const TOKEN = /"[^"]*"|'[^']*'|[A-Za-z_][\w.-]*(?::(?!:))?/g;
const IDENTITY_LITERAL = /^(["'])([\w.-]+):([\w.-]+)\1$/;

/** Names get their module's own prefix where that is free, since netconfd understands no other. */
export function xpathFilter(model: Model, xpath: string): Filter {
  const namespaces = new Map<string, string>();
  const rewritten = xpath.replace(TOKEN, (token) => {
    const literal = IDENTITY_LITERAL.exec(token);
    const module = model.module(literal?.[2] ?? (token.endsWith(":") ? token.slice(0, -1) : ""));
    if (!module) return token;
    // A literal may be plain text, so it stays as it is; its prefix is declared in case it is an identity.
    let prefix = literal ? module.name : module.prefix;
    const isTaken = (): boolean =>
      (namespaces.get(prefix) ?? model.module(prefix)?.namespace ?? module.namespace) !== module.namespace;
    while (isTaken()) prefix += "_";
    namespaces.set(prefix, module.namespace);
    return literal ? token : `${prefix}:`;
  });
  return { xpath: rewritten, prefixes: declare(namespaces) };
}
