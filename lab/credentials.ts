import { randomBytes } from "node:crypto";
import ssh2, { type ParsedKey } from "ssh2";

export interface KeyPair {
  /** In OpenSSH's formats. */
  readonly private: string;
  readonly public: string;
  readonly parsed: ParsedKey;
}

/** What all devices of one lab share. */
export interface Credentials {
  readonly username: string;
  readonly password: string;
  readonly token: string;
  readonly userKey: KeyPair;
  readonly hostKey: KeyPair;
}

export function makeCredentials(): Credentials {
  const secret = (): string => randomBytes(18).toString("hex");
  return { username: "admin", password: secret(), token: secret(), userKey: makeKey(), hostKey: makeKey() };
}

function makeKey(): KeyPair {
  // Some versions of ssh2 now and then write an ed25519 key that they cannot read.
  for (;;) {
    const pair = ssh2.utils.generateKeyPairSync("ed25519");
    const parsed = ssh2.utils.parseKey(pair.public);
    if (parsed instanceof Error || ssh2.utils.parseKey(pair.private) instanceof Error) continue;
    return { ...pair, parsed };
  }
}
