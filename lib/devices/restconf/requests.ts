// Edits as requests: one YANG Patch (RFC 8072), or the plain methods of RFC 8040 sections 4.5 to 4.7.
import { applyEdits } from "../../model/data/draft.js";
import type { Edit } from "../../model/data/edit.js";
import type { InstancePath } from "../../model/data/path.js";
import type { Data, Tree } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import type { Request } from "./http.js";
import { bodyOf, percentEncode, representationOf, resourceOf } from "./resource.js";

export const isRemoval = ({ operation }: Edit): boolean => operation === "remove" || operation === "delete";

function pointOf(model: Model, { path, insert }: Edit): string | undefined {
  return typeof insert === "object" ? resourceOf(model, [...path.slice(0, -1), insert]) : undefined;
}

export function yangPatch(model: Model, datastore: string, edits: readonly Edit[]): Request {
  const edit = edits
    .flatMap((each) => patchEdits(model, each))
    .map((each, index) => ({ "edit-id": String(index + 1), ...each }));
  return {
    method: "PATCH",
    path: datastore,
    headers: { "content-type": "application/yang-patch+json" },
    body: bodyOf({ "ietf-yang-patch:yang-patch": { "patch-id": "naim", edit } }),
  };
}

function patchEdits(model: Model, edit: Edit): Tree[] {
  const { operation, path, insert } = edit;
  const target = resourceOf(model, path);
  if (isRemoval(edit)) return [{ operation, target }];
  const write = { operation, target, value: representationOf(model, path, edit.value) };
  if (!insert) return [write];
  const point = pointOf(model, edit);
  const place: Tree = point ? { point, where: "after" } : { where: "first" };
  if (operation === "create") return [{ operation: "insert", target, ...place, value: write.value }];
  return [...(edit.value === undefined ? [] : [write]), { operation: "move", target, ...place }];
}

/** Edits that go into one plain request. */
export type Batch = readonly [Edit, ...Edit[]];

/**
 * Each plain request must leave a valid configuration. So all that is merged goes first and at once: then what is
 * referred to exists, a new case of a choice has replaced the old, and nothing refers to what is deleted last.
 */
export function batchesOf(edits: readonly Edit[]): Batch[] {
  const [first, ...merges] = edits.filter(isMerged);
  const alone = edits.filter((edit) => !isMerged(edit));
  return [
    ...(first ? [[first, ...merges] as const] : []),
    ...[...alone.filter((edit) => !isRemoval(edit)), ...alone.filter(isRemoval)].map((edit) => [edit] as const),
  ];
}

function isMerged({ operation, insert }: Edit): boolean {
  return !insert && (operation === "merge" || operation === "create");
}

export function plainRequest(model: Model, datastore: string, batch: Batch): Request {
  const [edit] = batch;
  if (isMerged(edit))
    return { method: "PATCH", path: datastore, body: bodyOf({ "ietf-restconf:data": applyEdits(model, {}, batch) }) };
  if (isRemoval(edit)) return { method: "DELETE", path: datastore + resourceOf(model, edit.path) };
  const point = pointOf(model, edit);
  const query = point ? `?insert=after&point=${percentEncode(point)}` : edit.insert ? "?insert=first" : "";
  return put(model, datastore, edit.path, edit.value, query);
}

export function put(model: Model, datastore: string, path: InstancePath, value: Data | undefined, query = ""): Request {
  const body = bodyOf(representationOf(model, path, value));
  return { method: "PUT", path: datastore + resourceOf(model, path) + query, body };
}
