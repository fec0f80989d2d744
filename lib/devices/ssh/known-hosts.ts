// OpenSSH's known_hosts format, as in sshd(8): plain, wildcard and hashed names, and @revoked.
import { createHash, createHmac } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { DeviceError } from "../device-error.js";
import { describeHop, type Hop } from "./route.js";

interface KnownKey {
  readonly hosts: string;
  readonly type: string;
  readonly base64: string;
  readonly file: string;
  readonly line: number;
}

interface KnownHostsFile {
  readonly byName: ReadonlyMap<string, KnownKey[]>;
  readonly byPattern: readonly KnownKey[];
  readonly revoked: readonly KnownKey[];
}

export interface KnownKeys {
  readonly exact: readonly KnownKey[];
  /** Listed with no port. As in OpenSSH, these count for any port that has no line of its own. */
  readonly anyPort: readonly KnownKey[];
  readonly revoked: readonly KnownKey[];
}

export function knownName({ host, port, hostKeyAlias }: Hop): string {
  return (hostKeyAlias ?? (port === 22 ? host : `[${host}]:${port}`)).toLowerCase();
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;
}

/** A public key starts with its type (RFC 4253 section 6.6). */
export function keyType(key: Buffer): string {
  return key.toString("latin1", 4, 4 + key.readUInt32BE(0));
}

export async function knownKeys(hop: Hop): Promise<KnownKeys> {
  const files = await Promise.all(hop.knownHosts.map(load));
  const find = (name: string): KnownKey[] =>
    files.flatMap((file) => [...(file.byName.get(name) ?? []), ...file.byPattern.filter((key) => matches(key, name))]);
  const exact = find(knownName(hop));
  const anyPort = exact.length > 0 ? [] : find(knownName({ ...hop, port: 22 }));
  return { exact, anyPort, revoked: files.flatMap((file) => file.revoked) };
}

export function judge(
  { exact, anyPort, revoked }: KnownKeys,
  key: Buffer,
): "trusted" | "unknown" | "changed" | "revoked" {
  const base64 = key.toString("base64");
  const has = (keys: readonly KnownKey[]): boolean => keys.some((each) => each.base64 === base64);
  if (has(revoked)) return "revoked";
  if (has(exact) || has(anyPort)) return "trusted";
  return exact.length > 0 ? "changed" : "unknown";
}

/** Why this key must not be accepted, or undefined if it is trusted. */
export function objection(hop: Hop, known: KnownKeys, key: Buffer): DeviceError | undefined {
  const verdict = judge(known, key);
  if (verdict === "trusted") return undefined;
  const subject = `The host key of ${describeHop(hop)} (${keyType(key)} ${fingerprint(key)})`;
  const trust = hop.isJump ? `add it to ${hop.knownHosts[0]}, as logging in with ssh does` : "run `naim device trust`";
  const old = known.exact[0];
  const messages = {
    unknown: `${subject} is not in ${hop.knownHosts[0]}. Check the fingerprint at its console, then ${trust}.`,
    revoked: `${subject} is marked as revoked in known_hosts. Give that host a new key, then ${trust}.`,
    changed:
      `${subject} has changed: line ${old?.line} of ${old?.file} has another. Someone may be intercepting the ` +
      `connection. If the key was replaced on purpose, remove that line, then ${trust}.`,
  };
  return new DeviceError("host-key", messages[verdict]);
}

// A fleet shares one file, so it is parsed again only when it changes.
const parsed = new Map<string, { version: string; content: Promise<KnownHostsFile> }>();

async function load(file: string): Promise<KnownHostsFile> {
  try {
    const { ino, size, ctimeMs } = await stat(file);
    const version = `${ino} ${size} ${ctimeMs}`;
    if (parsed.get(file)?.version !== version)
      parsed.set(file, {
        version,
        content: readFile(file).then((bytes) => parse(new TextDecoder().decode(bytes), file)),
      });
    return await parsed.get(file)!.content;
  } catch (error) {
    parsed.delete(file);
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return parse("", file);
    throw new DeviceError("host-key", `Cannot read ${file} (${code}). Check known_hosts.`);
  }
}

function parse(text: string, file: string): KnownHostsFile {
  const byName = new Map<string, KnownKey[]>();
  const [byPattern, revoked]: [KnownKey[], KnownKey[]] = [[], []];
  text.split("\n").forEach((row, index) => {
    const [, marker, hosts, type, base64] = /^\s*(?:(@\S+)\s+)?([^#@\s]\S*)\s+(\S+)\s+(\S+)/.exec(row) ?? [];
    if (!hosts || !type || !base64) return;
    const key = { hosts, type, base64, file, line: index + 1 };
    if (marker === "@revoked") revoked.push(key);
    if (marker) return;
    if (/[|*?!]/.test(hosts)) byPattern.push(key);
    else for (const name of hosts.toLowerCase().split(",")) byName.getOrInsert(name, []).push(key);
  });
  return { byName, byPattern, revoked };
}

function matches({ hosts }: KnownKey, name: string): boolean {
  if (hosts.startsWith("|1|")) {
    const [salt = "", hash] = hosts.slice(3).split("|");
    return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
  }
  const fitting = hosts.split(",").filter((pattern) => wildcard(pattern.replace(/^!/, "")).test(name));
  return fitting.length > 0 && !fitting.some((pattern) => pattern.startsWith("!"));
}

function wildcard(pattern: string): RegExp {
  const source = pattern
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  return new RegExp(`^${source}$`, "i");
}
