// Which resource a request is for (RFC 8040 section 3).
import { getAt } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import type { SchemaNode } from "../../lib/model/schema.js";
import { decodeTree } from "../../lib/model/xml/decode.js";
import { encodeInstance } from "../../lib/model/xml/encode.js";
import { invoke } from "../netconf/invoke.js";
import { OK } from "../netconf/messages.js";
import { nmdaDatastores } from "../netconf/protocol-state.js";
import { operationalOf } from "../operational.js";
import { RpcError } from "../rpc-error.js";
import { type Answer, bodyOf, type Call, notFound, ROOT, StatusError } from "./messages.js";
import { capabilities, get, type Source, UNIFIED } from "./read.js";
import { checked, type Target, targetOf } from "./target.js";
import { write } from "./write.js";

export const HOST_META = "/.well-known/host-meta";
const CAPABILITIES = `${ROOT}/data/ietf-restconf-monitoring:restconf-state/capabilities`;
const GET_CONFIG = `${ROOT}/operations/ietf-netconf:get-config`;
const RESOURCE = new RegExp(`^${ROOT}/(data|operations|ds/([^/]+))(/.*)?$`);

/** The request's name in the log and for faults: that of the NETCONF operation which does the same. */
export function stepName({ method, path, query }: Call): string {
  if (path === HOST_META) return "hello";
  if (path.startsWith("/yang/")) return "get-schema";
  if (method === "POST") return path.split(/[/:]/).at(-1)!;
  if (method === "HEAD") return "head";
  if (method !== "GET") return "edit-config";
  return path.startsWith(`${ROOT}/ds/`) ? "get-data" : query.get("content") === "config" ? "get-config" : "get";
}

export function perform(call: Call): Answer {
  const { router, method, path } = call;
  if (path === HOST_META) {
    const body = `<XRD xmlns="http://docs.oasis-open.org/ns/xri/xrd-1.0"><Link rel="restconf" href="${ROOT}"/></XRD>`;
    return { status: 200, headers: { "content-type": "application/xrd+xml" }, body };
  }
  const file = router.profile.getSchema && router.modules.files.find(({ name }) => path === `/yang/${name}`);
  if (file) return { status: 200, headers: { "content-type": "application/yang" }, body: file.text };
  if (path === GET_CONFIG && method === "POST") return getConfig(call);
  if (path === CAPABILITIES) return capabilities(router);

  const [, kind, identity, resource = ""] = RESOURCE.exec(path) ?? [];
  if (!kind || (identity && !(router.profile.nmda && nmdaDatastores(router).includes(identity)))) throw notFound();
  const source = (identity?.split(":")[1] ?? UNIFIED) as Source;
  const target = targetOf(router.model, resource);
  const isOperation = target.node.kind === "rpc" || target.node.kind === "action";
  if ((kind === "operations") !== (target.node.kind === "rpc")) throw notFound();
  if (isOperation !== (method === "POST")) throw new StatusError(405, "operation-not-supported", `No ${method} here`);
  if (isOperation) return post(call, target);
  return method === "GET" || method === "HEAD" ? get(call, source, target) : write(call, source, target);
}

/** NETCONF's own rpc, which is the only way to see the candidate on a device without NMDA. */
function getConfig(call: Call): Answer {
  const { source } = bodyOf(call, "ietf-netconf:input") as { source: Tree };
  const data = call.router.stores[source.candidate ? "candidate" : "running"];
  return { status: 200, body: { "ietf-netconf:output": { data } } };
}

/** Section 3.6. */
function post(call: Call, { node, path }: Target): Answer {
  const [input, output] = node.children as [SchemaNode, SchemaNode];
  if (getAt(operationalOf(call.router), path.slice(0, -1)) === undefined)
    throw new RpcError("data-missing", "The action's target does not exist", { path });
  const given = call.body ? (checked(input, bodyOf(call, `${node.module}:input`)) as Tree) : {};
  const result = invoke(call, node, path, encodeInstance(input, given));
  return result === OK
    ? { status: 204 }
    : { status: 200, body: { [`${node.module}:output`]: decodeTree(output, result) } };
}
