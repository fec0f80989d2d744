// GET and HEAD (RFC 8040 sections 4.2 and 4.3, RFC 8527).
import { createHash } from "node:crypto";
import { entriesOf, getAt } from "../../lib/model/data/select.js";
import { isTree, type Data, type Tree } from "../../lib/model/data/tree.js";
import { defaultsOf } from "../../lib/model/types/value.js";
import { fillDefaults, trimDefaults } from "../defaults.js";
import { ALSO_SUPPORTED } from "../netconf/capabilities.js";
import { protocolState } from "../netconf/protocol-state.js";
import { type NmdaDatastore, storedIn } from "../netconf/read.js";
import { operationalOf } from "../operational.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { type Answer, type Call, notFound } from "./messages.js";
import { qualifiedName, type Target } from "./target.js";

/** `{+restconf}/data`: running and state together. */
export const UNIFIED = "data";
export type Source = NmdaDatastore | typeof UNIFIED;

export function get(call: Call, source: Source, target: Target): Answer {
  const { router } = call;
  const { node, path } = target;
  const tree = contentOf(call, source);
  // A leaf that is not set is answered with its default (section 3.5.4).
  const usesDefault = node.kind === "leaf" && getAt(tree, path.slice(0, -1)) !== undefined;
  const data = getAt(tree, path) ?? (usesDefault ? defaultsOf(node)[0] : undefined);
  if (data === undefined) throw notFound();
  const isWrapped = path.at(-1)?.keys && !router.profile.unwrapsSingleEntries;
  const name = path.length > 0 ? qualifiedName(node) : "ietf-restconf:data";
  const etag = entityTag(router, source, target);
  return { status: 200, headers: etag ? { etag } : {}, body: { [name]: isWrapped ? ([data] as Data) : data } };
}

/** Each resource has its own, from its configuration (section 3.5.2). */
export function entityTag(router: Router, source: Source, { path }: Target): string | undefined {
  if (!router.profile.etags || source === "operational") return undefined;
  const config = getAt(storedIn(router, source === UNIFIED ? "running" : source), path);
  return config === undefined ? undefined : `"${createHash("sha1").update(JSON.stringify(config)).digest("hex")}"`;
}

function contentOf({ router, query }: Call, source: Source): Tree {
  if (source === "operational") return withLocations(storedIn(router, source));
  if (source !== UNIFIED) return reported(router, storedIn(router, source), query);
  if (query.get("content") === "config") return reported(router, router.stores.running, query);
  return withLocations({ ...reported(router, operationalOf(router), query), ...protocolState(router) });
}

function reported({ model, profile }: Router, tree: Tree, query: URLSearchParams): Tree {
  const basic = profile.withDefaults || "explicit";
  const mode = query.get("with-defaults") ?? basic;
  if (![basic, ...ALSO_SUPPORTED[basic]].some((each) => each === mode))
    throw new RpcError("invalid-value", `This device has no with-defaults mode ${mode}`);
  return mode === "explicit" ? tree : (mode === "trim" ? trimDefaults : fillDefaults)(model, tree);
}

/** The YANG library, with where each module's text is. The host in these is one that does not exist. */
function withLocations(tree: Tree): Tree {
  const locate = (data: Data, member: string, isLegacy: boolean): Data => {
    if (Array.isArray(data)) return entriesOf(data).map((entry) => locate(entry, member, isLegacy)) as Data;
    if (!isTree(data)) return data;
    const members = Object.entries(data).map(([name, inner]) => [name, locate(inner, name, isLegacy)]);
    const url = `https://lab.invalid/yang/${data.name as string}`;
    const location = isLegacy ? ["schema", url] : ["location", [url]];
    return Object.fromEntries(member.endsWith("module") ? [...members, location] : members) as Tree;
  };
  const libraries = Object.entries(tree).filter(([member]) => member.startsWith("ietf-yang-library:"));
  const located = libraries.map(([member, data]) => [member, locate(data, member, member.endsWith("modules-state"))]);
  return { ...tree, ...(Object.fromEntries(located) as Tree) };
}

export function capabilities({ profile }: Router): Answer {
  const names = [
    `defaults:1.0?basic-mode=${profile.withDefaults || "explicit"}`,
    ...(profile.withDefaults ? ["with-defaults:1.0"] : []),
    ...(profile.yangPatch ? ["yang-patch:1.0"] : []),
  ];
  const capability = names.map((name) => `urn:ietf:params:restconf:capability:${name}`);
  return { status: 200, body: { "ietf-restconf-monitoring:capabilities": { capability } } };
}
