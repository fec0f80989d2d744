// The operations of RFC 6241 section 7.2, carried out on a tree.
import { Draft } from "../lib/model/data/draft.js";
import type { Edit } from "../lib/model/data/edit.js";
import type { InstancePath, Step } from "../lib/model/data/path.js";
import type { Data, Tree } from "../lib/model/data/tree.js";
import type { Model, SchemaNode } from "../lib/model/schema.js";
import { RpcError } from "./rpc-error.js";

export type Operation = Edit["operation"] | "none";

export interface Placement {
  readonly insert: "first" | "last" | "before" | "after";
  /** The keys of the entry that it goes before or after. */
  readonly anchor?: Step["keys"];
}

export interface EditNode {
  readonly node: SchemaNode;
  readonly path: InstancePath;
  /** Inherited if absent. */
  readonly operation: Operation | undefined;
  readonly placement: Placement | undefined;
  readonly value?: Data;
  /** Without a list entry's keys. */
  readonly children: readonly EditNode[];
}

export interface EditOptions {
  readonly defaultOperation: "merge" | "replace" | "none";
  readonly continueOnError: boolean;
  /** In report-all mode a leaf exists as long as it has a default (RFC 6243 section 2.1.3). */
  readonly defaultsExist: boolean;
}

/** The tree as far as the edit got, and what stopped it. */
export function applyEdit(
  model: Model,
  tree: Tree,
  edits: readonly EditNode[],
  { defaultOperation, continueOnError, defaultsExist }: EditOptions,
): { tree: Tree; errors: RpcError[] } {
  const draft = new Draft(model, defaultOperation === "replace" ? {} : tree);
  const errors: RpcError[] = [];
  const visit = (edit: EditNode, inherited: Operation): void => {
    if (errors.length > 0 && !continueOnError) return;
    const operation = edit.operation ?? inherited;
    try {
      checkExistence(draft, edit, operation, defaultsExist);
      if (operation !== "none")
        draft.apply({ operation, path: edit.path, value: edit.value, insert: positionOf(draft, edit) });
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      return void errors.push(error);
    }
    for (const child of edit.children) visit(child, operation === "none" ? "none" : "merge");
  };
  for (const edit of edits) visit(edit, defaultOperation);
  return { tree: draft.tree(), errors };
}

function checkExistence(draft: Draft, { node, path }: EditNode, operation: Operation, defaultsExist: boolean): void {
  const exists = (): boolean => draft.has(path) || (defaultsExist && node.kind === "leaf" && node.defaults.length > 0);
  if (operation === "create" && exists()) throw new RpcError("data-exists", `That ${node.name} exists`, { path });
  const mustExist = operation === "delete" || (operation === "none" && (node.kind === "list" || node.presence));
  if (mustExist && !exists()) throw new RpcError("data-missing", `That ${node.name} does not exist`, { path });
}

function positionOf(draft: Draft, { node, path, placement }: EditNode): Edit["insert"] {
  if (!placement) return undefined;
  if (placement.insert === "first") return "first";
  const step = { member: node.member, ...(placement.anchor && { keys: placement.anchor }) };
  const anchor = [...path.slice(0, -1), step];
  if (!placement.anchor) return draft.entryBefore(anchor);
  if (draft.has(anchor)) return placement.insert === "after" ? step : (draft.entryBefore(anchor) ?? "first");
  // RFC 7950 section 15.7.
  throw new RpcError("bad-attribute", `There is no such entry to insert ${placement.insert}`, {
    appTag: "missing-instance",
    path,
  });
}
