import type { InstancePath } from "../../lib/model/data/path.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { namespaceOfPrefix, type Prefixes } from "../../lib/model/xml/element.js";
import { selectPaths } from "../../lib/model/xpath/evaluate.js";
import { parseXPath } from "../../lib/model/xpath/parse.js";
import { XPathError } from "../../lib/model/xpath/syntax.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";

/** What an XPath filter selects, with the prefixes declared at its element (RFC 6241 section 8.9). */
export function selectXPath(
  { model, profile }: Router,
  tree: Tree,
  select: string,
  prefixes: Prefixes | undefined,
): InstancePath[] {
  const moduleOf = (prefix: string): string | undefined => {
    const module = prefix ? model.moduleByNamespace(namespaceOfPrefix(prefixes, prefix) ?? "") : undefined;
    return profile.xpathNeedsOwnPrefix && module?.prefix !== prefix ? undefined : module?.name;
  };
  try {
    return selectPaths(model, tree, parseXPath(select, moduleOf));
  } catch (error) {
    throw error instanceof XPathError ? new RpcError("invalid-value", error.message) : error;
  }
}
