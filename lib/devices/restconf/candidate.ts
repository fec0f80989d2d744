// A server with a candidate commits all of it at each RESTCONF edit (RFC 8040 section 1.4), others' drafts included.
import { isDeepStrictEqual } from "node:util";
import type { Tree } from "../../model/data/tree.js";
import { DeviceError } from "../device-error.js";
import type { Http } from "./http.js";
import { jsonOf, requireSuccess } from "./reply.js";

/** Looks with NETCONF's own rpc. Its lock would tell as much, but could outlive us: HTTP has no session to end it. */
export async function requireCleanCandidate(http: Http, root: string): Promise<void> {
  const read = async (source: string): Promise<Tree> => {
    const body = JSON.stringify({ "ietf-netconf:input": { source: { [source]: [null] } } });
    const reply = await http.send({ method: "POST", path: `${root}/operations/ietf-netconf:get-config`, body });
    return jsonOf(await requireSuccess("a look at its candidate (see overrides.candidate)", reply));
  };
  if (!isDeepStrictEqual(await read("candidate"), await read("running")))
    throw new DeviceError("busy", "Someone else has uncommitted edits in the candidate. Wait, or ask them to finish.");
}
