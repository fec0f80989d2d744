// API tokens. They are long and random, so a plain hash protects them as well as a slow one would.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Config } from "../../lib/config/config.js";

type Principals = Config["access"]["principals"];

export const newToken = (): string => `naim_${randomBytes(32).toString("base64url")}`;

export const hashOf = (token: string): Buffer => createHash("sha256").update(token).digest();

export const hasTokens = (principals: Principals): boolean =>
  Object.values(principals).some(({ token_sha256 }) => token_sha256?.length);

/** The principals that list the token. Every hash is compared in full, so the time tells nothing. */
export function holdersOf(token: string, principals: Principals): string[] {
  const hash = hashOf(token);
  const matches = (known: string): boolean => timingSafeEqual(hash, Buffer.from(known, "hex"));
  return Object.entries(principals).flatMap(([name, { token_sha256 = [] }]) =>
    token_sha256.map(matches).includes(true) ? [name] : [],
  );
}
