// PUT, PATCH and DELETE (RFC 8040 sections 4.5 to 4.7), and YANG Patch (RFC 8072). Each is all or nothing.
import { isDeepStrictEqual } from "node:util";
import { stepTo } from "../../lib/model/data/path.js";
import { entriesOf, getAt } from "../../lib/model/data/select.js";
import type { Data, Tree } from "../../lib/model/data/tree.js";
import type { EditNode, Operation, Placement } from "../apply-edit.js";
import { CONSOLE } from "../datastores.js";
import { apply } from "../netconf/write.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { type Answer, bodyOf, type Call, notFound, onlyMember, refusalOf, StatusError, YANG_JSON } from "./messages.js";
import { entityTag, type Source, UNIFIED } from "./read.js";
import { checked, qualifiedName, type Target, targetOf } from "./target.js";

type Store = "running" | "startup";

interface PatchEdit {
  readonly operation: Operation | "insert" | "move";
  readonly target: string;
  readonly where?: Placement["insert"];
  readonly point?: string;
  readonly value?: Tree;
}

export function write(call: Call, source: Source, target: Target): Answer {
  const { router, method, headers, query } = call;
  const store = source === UNIFIED ? "running" : source;
  if (store !== "running" && store !== "startup")
    throw new StatusError(405, "operation-not-supported", `${store} cannot be edited`);
  const condition = headers["if-match"];
  if (router.profile.etags && condition !== undefined && condition !== entityTag(router, source, target))
    throw new StatusError(412, "operation-failed", "The resource has changed");
  if (headers["content-type"] === "application/yang-patch+json") return yangPatch(call, store, target);
  if (method !== "DELETE" && headers["content-type"] !== YANG_JSON) throw wrongMediaType();

  const exists = getAt(router.stores[store], target.path) !== undefined;
  if (!exists && method !== "PUT" && !(method === "DELETE" && router.profile.deleteOfAbsentConflicts)) throw notFound();
  const name = target.path.length > 0 ? qualifiedName(target.node) : "ietf-restconf:data";
  const value = method === "DELETE" ? undefined : valueOf(target, bodyOf(call, name));
  const placement = placementOf(router, target, query.get("insert"), query.get("point"));
  const operation = method === "DELETE" ? "delete" : method === "PUT" ? "replace" : "merge";
  commit(router, store, [{ ...target, operation, value, placement, children: [] }]);
  return { status: exists ? 204 : 201 };
}

const wrongMediaType = (): RpcError =>
  new StatusError(415, "invalid-value", "This device does not take that media type");

function yangPatch(call: Call, store: Store, { path }: Target): Answer {
  const { router } = call;
  if (!router.profile.yangPatch) throw wrongMediaType();
  if (router.profile.refusesYangPatch || path.length > 0)
    throw new RpcError("operation-not-supported", "YANG Patch is not implemented here");
  const patch = bodyOf(call, "ietf-yang-patch:yang-patch") as unknown as { "patch-id": string; edit: PatchEdit[] };
  const answer = (status: number, outcome: Tree): Answer => ({
    status,
    body: { "ietf-yang-patch:yang-patch-status": { "patch-id": patch["patch-id"], ...outcome } },
  });
  try {
    commit(
      router,
      store,
      patch.edit.flatMap((edit) => patchEdits(router, edit)),
    );
    return answer(200, { ok: [null] });
  } catch (error) {
    const { status, errors } = refusalOf(router, error);
    return answer(status, { errors });
  }
}

function patchEdits(router: Router, edit: PatchEdit): EditNode[] {
  const target = targetOf(router.model, edit.target);
  const { operation } = edit;
  const own = { ...target, children: [], placement: placementOf(router, target, edit.where, edit.point) };
  // "none" requires that the entry exists.
  if (operation === "move")
    return [
      { ...own, operation: "none" },
      { ...own, operation: "merge" },
    ];
  if (operation === "delete" || operation === "remove") return [{ ...own, operation }];
  const value = valueOf(target, onlyMember(edit.value, qualifiedName(target.node)));
  return [{ ...own, operation: operation === "insert" ? "create" : operation, value }];
}

/** An entry comes as a list of one, with the keys of the target. */
function valueOf({ node, path }: Target, raw: Data): Data {
  const data = checked(node, raw);
  if (!path.at(-1)?.keys) return data;
  const [entry, other] = entriesOf(data);
  if (entry !== undefined && other === undefined && isDeepStrictEqual(stepTo(node, entry), path.at(-1))) return entry;
  throw new RpcError("invalid-value", "The data must be the one entry that the target names");
}

function placementOf(
  { model }: Router,
  { node }: Target,
  insert?: string | null,
  point?: string | null,
): Placement | undefined {
  if (!insert) return undefined;
  const anchor = point ? targetOf(model, point) : undefined;
  const isRelative = insert === "before" || insert === "after";
  if (!node.orderedByUser || (isRelative ? anchor?.node !== node : point))
    throw new RpcError("invalid-value", "That is no place in a user-ordered list");
  return { insert: insert as Placement["insert"], anchor: anchor?.path.at(-1)?.keys };
}

/** As RFC 8040 section 1.4 has it: a NETCONF lock is respected, and running is saved. */
function commit(router: Router, store: Store, edits: readonly EditNode[]): void {
  const { stores, profile } = router;
  const throughCandidate = store === "running" && profile.writesThroughCandidate;
  const noSession = CONSOLE - 1;
  stores.refuseIfLocked(store, noSession);
  if (throughCandidate) stores.refuseIfLocked("candidate", noSession);
  const before = stores[throughCandidate ? "candidate" : store];
  const { tree, errors } = apply(router, before, edits, { defaultOperation: "merge", continueOnError: false });
  if (errors.length > 0) throw new AggregateError(errors);
  stores.write(store, tree);
  if (throughCandidate) stores.discard();
  if (store === "running") stores.startup = stores.running;
}
