// The capabilities exchange (RFC 6241 section 8.1).
import { childNamed, childrenNamed, childText, element } from "../../model/xml/element.js";
import { writeXml } from "../../model/xml/write.js";
import { DeviceError } from "../device-error.js";
import type { Channel } from "./channel.js";
import { BASE } from "./names.js";
import { isWarning, refusal } from "../refusal.js";
import { rpcErrorsIn } from "./rpc-error.js";

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';

/** Junos and others also spell the standard capabilities with `xml:ns:`. */
const STANDARD = /^urn:ietf:params:(?:xml:ns:)?netconf:(?:capability:)?/;

export interface Hello {
  readonly sessionId: string;
  readonly capabilities: readonly string[];
  /** The standard capabilities by short name, such as `candidate:1.0`, each with its query. */
  readonly standard: ReadonlyMap<string, string>;
  readonly base: "1.0" | "1.1";
}

function clientHello(versions: readonly string[]): string {
  const capabilities = versions.map((version) =>
    element(BASE, "capability", `urn:ietf:params:netconf:base:${version}`),
  );
  return XML_DECLARATION + writeXml(element(BASE, "hello", [element(BASE, "capabilities", capabilities)]));
}

/** Ours goes out at once, without waiting for the device's. */
export async function exchangeHellos(channel: Channel, only10: boolean, timeoutMs: number): Promise<Hello> {
  const message = await channel.exchange({
    name: "hello",
    request: clientHello(only10 ? ["1.0"] : ["1.0", "1.1"]),
    isRead: true,
    timeoutMs,
    timeoutSetting: "connect_timeout",
    isAnswer(answer) {
      const errors = rpcErrorsIn(answer);
      if (!errors.every(isWarning)) throw refusal("the session", errors);
      return answer.name === "hello";
    },
  });
  const listed = childrenNamed(childNamed(message, "capabilities"), "capability");
  const capabilities = listed.map(({ text }) => text.replace(/\s+/g, ""));
  const standard = new Map(
    capabilities.filter((uri) => STANDARD.test(uri)).map((uri) => splitQuery(uri.replace(STANDARD, ""))),
  );
  const base = standard.has("base:1.1") && !only10 ? "1.1" : "1.0";
  if (!standard.has(`base:${base}`)) {
    const advice = only10 ? "Remove overrides.base." : "Check that the port serves NETCONF.";
    throw new DeviceError("unsupported", `The device's hello offers no NETCONF version that naim offered. ${advice}`);
  }
  if (base === "1.1") channel.useChunks();
  return { sessionId: childText(message, "session-id") ?? "", capabilities, standard, base };
}

export function splitQuery(uri: string): [string, string] {
  const [name = "", query = ""] = uri.split("?", 2);
  // Some devices escape the separator twice.
  return [name, query.replaceAll("&amp;", "&")];
}

/** The comma-separated values of one parameter. */
export function parameter(query: string | undefined, name: string): string[] {
  return new URLSearchParams(query).get(name)?.split(",").filter(Boolean) ?? [];
}

export function announces({ capabilities }: Hello, namespace: string): boolean {
  return capabilities.some((uri) => splitQuery(uri)[0] === namespace);
}
