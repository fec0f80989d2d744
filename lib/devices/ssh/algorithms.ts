import type { Algorithms, ServerHostKeyAlgorithm } from "ssh2";
import type { KnownKeys } from "./known-hosts.js";

const HOST_KEYS: readonly ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
];

// Checking a group that the server chose can stall the whole process for many seconds, so it is the last resort.
const GROUP_EXCHANGE = "diffie-hellman-group-exchange-sha256";

export function algorithmsFor(known: KnownKeys, legacy: boolean): Algorithms {
  const hostKeys: readonly ServerHostKeyAlgorithm[] = legacy ? [...HOST_KEYS, "ssh-rsa", "ssh-dss"] : HOST_KEYS;
  // A host has several keys; asking for one that known_hosts lacks would look like a changed key.
  const knownTypes = new Set([...known.exact, ...known.anyPort].map(({ type }) => type));
  const isKnown = (name: string): number => Number(knownTypes.has(name.startsWith("rsa-sha2") ? "ssh-rsa" : name));
  const lastKex = legacy
    ? [
        "diffie-hellman-group14-sha1",
        "diffie-hellman-group1-sha1",
        GROUP_EXCHANGE,
        "diffie-hellman-group-exchange-sha1",
      ]
    : [GROUP_EXCHANGE];
  // The typings wrongly demand all of append, prepend and remove.
  return {
    serverHostKey: hostKeys.toSorted((a, b) => isKnown(b) - isKnown(a)),
    kex: { remove: [GROUP_EXCHANGE], append: lastKex },
    ...(legacy && { cipher: { append: [/^(aes\d+|3des)-cbc$/] }, hmac: { append: ["hmac-sha1-96", "hmac-md5"] } }),
  } as Algorithms;
}

/** Keeps the last pair of offers that ssh2 compared, which it tells only to its debug log. */
export class Offers {
  ours = "";
  theirs = "";

  readonly note = (line: string): void => {
    if (!line.startsWith("Handshake: (")) return;
    this[line.startsWith("Handshake: (local)") ? "ours" : "theirs"] = line.slice(line.indexOf(": ", 12) + 2);
  };
}
