// The canonical forms that RFC 6991 gives in words, and that devices therefore return.
import { isIPv4, isIPv6, SocketAddress } from "node:net";

/** Undefined for text that the typedef's loose pattern lets through but that means nothing. */
type Canonical = (text: string) => string | undefined;

const lowerCase: Canonical = (text) => text.toLowerCase();

const CANONICAL = new Map<string, Canonical>([
  ["ietf-inet-types:ipv6-address", ipv6Address],
  ["ietf-inet-types:ipv4-prefix", ipv4Prefix],
  ["ietf-inet-types:ipv6-prefix", ipv6Prefix],
  ["ietf-yang-types:mac-address", lowerCase],
  ["ietf-yang-types:phys-address", lowerCase],
  ["ietf-yang-types:hex-string", lowerCase],
  ["ietf-yang-types:uuid", lowerCase],
]);

export function canonicalFormOf(typedefs: readonly string[] = []): Canonical | undefined {
  return typedefs.map((name) => CANONICAL.get(name)).find(Boolean);
}

function ipv6Address(text: string): string | undefined {
  const [address = "", ...zone] = text.split("%");
  return isIPv6(address) ? [new SocketAddress({ address, family: "ipv6" }).address, ...zone].join("%") : undefined;
}

function ipv4Prefix(text: string): string | undefined {
  const [address = "", length] = text.split("/");
  if (!isIPv4(address)) return undefined;
  return `${masked(address.split(".").map(Number), 8, Number(length)).join(".")}/${Number(length)}`;
}

function ipv6Prefix(text: string): string | undefined {
  const [address = "", length] = text.split("/");
  if (!isIPv6(address)) return undefined;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean).flatMap(groupsOf));
  const groups = [...head, ...Array<number>(8 - head.length - tail.length).fill(0), ...tail];
  const network = masked(groups, 16, Number(length)).map((group) => group.toString(16));
  return `${ipv6Address(network.join(":"))}/${Number(length)}`;
}

function groupsOf(text: string): number[] {
  if (!text.includes(".")) return [parseInt(text, 16)];
  const bytes = Buffer.from(text.split(".").map(Number));
  return [bytes.readUInt16BE(0), bytes.readUInt16BE(2)];
}

function masked(groups: readonly number[], width: number, length: number): number[] {
  return groups.map((group, index) => {
    const hostBits = Math.min(width, Math.max(0, (index + 1) * width - length));
    return (group >> hostBits) << hostBits;
  });
}
