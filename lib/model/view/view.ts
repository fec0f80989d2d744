// LLM Context Views (draft-feng-nmop-naim-mcp): what an agent reads before it writes Operation IR.
import type { Model } from "../schema.js";
import { deviceView, moduleView } from "./contents.js";
import { nodeView } from "./node-view.js";
import { findModule, findNode, type ViewRequest } from "./uri.js";

export { completePath, parseViewUri, ViewError, viewUri, type ViewRequest } from "./uri.js";

/** One page of Markdown about a device, a module or a node. */
export function renderView(model: Model, request: ViewRequest): string {
  const module = findModule(model, request.path);
  if (module) return moduleView(model, module, request);
  const node = findNode(model, request.path);
  return node.kind === "root" ? deviceView(model, request) : nodeView(node, request);
}
