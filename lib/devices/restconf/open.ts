// Finding the RESTCONF root (RFC 8040 section 3.1), and what the server offers (section 9.1).
import type { Device } from "../../config/device-settings.js";
import { attributeValue, childrenNamed, XmlError } from "../../model/xml/element.js";
import { readXml } from "../../model/xml/read.js";
import { DeviceError } from "../device-error.js";
import { folderStamp } from "../fetch-yang.js";
import { unlessRefused } from "../refusal.js";
import type { Session } from "../session.js";
import type { LoginGate } from "../transport.js";
import { Http, type Request } from "./http.js";
import { readLibrary } from "./library.js";
import { authorizationOf, secureContextOf } from "./login.js";
import { contentOf, field, isSuccess, listOf, type Reply } from "./reply.js";
import { RestconfSession } from "./restconf-session.js";
import { type Server, serverOf } from "./server.js";

const HOST_META: Request = {
  method: "GET",
  path: "/.well-known/host-meta",
  headers: { accept: "application/xrd+xml" },
};
const MAX_HOST_META_BYTES = 65_536;

/** `onClose` is called once, when the session ends for any reason. */
export async function openRestconf(device: Device, gate: LoginGate, onClose: () => void): Promise<Session> {
  if (device.jump)
    throw new DeviceError("unsupported", "RESTCONF cannot go through a jump host. Remove jump, or use NETCONF.");
  const http = new Http(device, await secureContextOf(device), await authorizationOf(device), onClose);
  try {
    // Before its turn to log in, so that a device which does not answer holds up no others.
    const hostMeta = await http.send({ ...HOST_META, anonymous: true });
    return new RestconfSession(device, http, await gate(() => discover(device, http, hostMeta)));
  } catch (error) {
    http.close();
    // Nothing has been written yet, so nothing is in doubt.
    throw error instanceof DeviceError && error.kind === "lost" ? new DeviceError("unreachable", error.message) : error;
  }
}

async function discover(device: Device, http: Http, hostMeta: Reply): Promise<Server> {
  const root = (device.restconf_root ?? (await findRoot(http, hostMeta))).replace(/\/+$/, "");
  const library = await readLibrary(http, root);
  const path = `${root}/data/ietf-restconf-monitoring:restconf-state/capabilities`;
  const state = await unlessRefused(http.send({ method: "GET", path }).then(contentOf));
  const capabilities = listOf(field(field(state, "capabilities"), "capability")).filter(
    (uri) => typeof uri === "string",
  );
  const hasNmda = library.datastores.length > 0 && (await servesDatastores(http, root));
  return serverOf(device, { root, library, capabilities, hasNmda, folderStamp: await folderStamp(device.yang_dir) });
}

/** A library may list datastores that only NETCONF reaches (RFC 8527 section 2). */
async function servesDatastores(http: Http, root: string): Promise<boolean> {
  const path = `${root}/ds/ietf-datastores:operational/ietf-yang-library:yang-library/content-id`;
  return isSuccess(await http.send({ method: "GET", path }));
}

async function findRoot(http: Http, first: Reply): Promise<string> {
  const reply = first.status === 401 ? await http.send(HOST_META) : first;
  const href = isSuccess(reply) && reply.body.length <= MAX_HOST_META_BYTES ? linkIn(reply.body) : undefined;
  // Only the path is taken, so that the reply cannot send us, and our credentials, to another host.
  const path = href && URL.canParse(href, http.origin) ? new URL(href, http.origin).pathname : "";
  return path.startsWith("/") ? path : "/restconf";
}

function linkIn(hostMeta: Buffer): string | undefined {
  try {
    const links = childrenNamed(readXml(new TextDecoder().decode(hostMeta).trim()), "Link");
    const link = links.find((each) => attributeValue(each, "rel") === "restconf");
    return link && attributeValue(link, "href");
  } catch (error) {
    if (error instanceof XmlError) return undefined;
    throw error;
  }
}
