// Who is logged in to a device (RFC 6022), and ending an earlier session of ours.
import { setTimeout as sleep } from "node:timers/promises";
import { childNamed, childrenNamed, childText, element, type XmlElement } from "../../model/xml/element.js";
import type { SessionIdentity } from "../session.js";
import { MONITORING } from "./names.js";
import { get, killSession } from "./operations.js";
import { plainLine, unlessRefused } from "../refusal.js";
import type { RpcClient } from "./rpc.js";

/** The waits, in milliseconds, before each look at whether a killed session has gone. */
const WAITS_FOR_EXIT = [0, 20, 50, 100, 250, 500, 1000, 1000, 2000];

interface ListedSession extends SessionIdentity {
  readonly sourceHost: string | undefined;
}

/** The entries of one list in netconf-state; none if the device does not show it. */
export async function netconfState(rpc: RpcClient, container: string, list: string): Promise<XmlElement[]> {
  const filter = element(MONITORING, "netconf-state", [element(MONITORING, container)]);
  const data = await unlessRefused(rpc.read(get({ subtree: [filter] })));
  return childrenNamed(childNamed(childNamed(data, "netconf-state"), container), list);
}

export async function listSessions(rpc: RpcClient): Promise<ListedSession[]> {
  return (await netconfState(rpc, "sessions", "session")).map((session) => ({
    id: childText(session, "session-id") ?? "",
    username: childText(session, "username") ?? "",
    loginTime: childText(session, "login-time"),
    sourceHost: childText(session, "source-host"),
  }));
}

export async function identify(rpc: RpcClient, id: string, username: string): Promise<SessionIdentity> {
  const own = (await listSessions(rpc)).find((session) => session.id === id);
  return own?.loginTime ? { id, username: own.username, loginTime: own.loginTime } : { id, username };
}

export async function describeSession(rpc: RpcClient, id: string): Promise<string> {
  const session = (await listSessions(rpc)).find((each) => each.id === id);
  const from = session?.sourceHost ? ` from ${session.sourceHost}` : "";
  return plainLine(`session ${id}${session ? ` (user ${session.username}${from})` : ""}`);
}

export async function evict(rpc: RpcClient, ownId: string, earlier: SessionIdentity): Promise<boolean> {
  // No two live sessions share an id, so this is either that session or a later one that took its number.
  if (earlier.id === ownId) return true;
  const found = await look(rpc, ownId, earlier);
  if (found !== "there") return found === "gone";
  // A refusal may only mean that it has just ended by itself.
  await unlessRefused(rpc.write(killSession(earlier.id)));
  for (const wait of WAITS_FOR_EXIT) {
    await sleep(wait);
    if ((await look(rpc, ownId, earlier)) === "gone") return true;
  }
  return false;
}

async function look(rpc: RpcClient, ownId: string, earlier: SessionIdentity): Promise<"there" | "gone" | "unknown"> {
  const sessions = await listSessions(rpc);
  // A list that lacks this very session is filtered, and proves nothing.
  if (!sessions.some(({ id }) => id === ownId)) return "unknown";
  const namesake = sessions.find(({ id }) => id === earlier.id);
  if (!namesake) return "gone";
  if (!namesake.loginTime || !earlier.loginTime) return "unknown";
  const sameTime =
    namesake.loginTime === earlier.loginTime || Date.parse(namesake.loginTime) === Date.parse(earlier.loginTime);
  return sameTime && namesake.username === earlier.username ? "there" : "gone";
}
