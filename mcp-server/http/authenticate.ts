// Who sends a request: the holder of an API token, or the subject of an OAuth 2.1 access token.
import { createRemoteJWKSet, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from "jose";
import type { Config } from "../../lib/config/config.js";
import type { Caller } from "../../lib/ir/access/caller.js";
import { isTree, memberOf } from "../../lib/model/data/tree.js";
import { Refusal } from "./refusal.js";
import { holdersOf } from "./tokens.js";

type OAuth = NonNullable<NonNullable<Config["http"]>["oauth"]>;

export const METADATA_PATH = "/.well-known/oauth-protected-resource";
const CLOCK_TOLERANCE_SECONDS = 30;

/** RFC 9728 section 3.1. */
export const metadataUrl = ({ origin, pathname }: URL): URL =>
  new URL(`${METADATA_PATH}${pathname === "/" ? "" : pathname}`, origin);

/** RFC 9728 section 2. */
export function metadataOf({ issuer }: OAuth, resource: URL): object {
  return {
    resource: resource.href,
    resource_name: "naim",
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
  };
}

/** `claim` is a name, or a path with dots. Its value is an array, or words as in `scope`. */
function rolesIn(payload: JWTPayload, claim: string): string[] {
  const member = (parent: unknown, name: string): unknown => (isTree(parent) ? memberOf(parent, name) : undefined);
  const value = member(payload, claim) ?? claim.split(".").reduce(member, payload);
  const roles: unknown[] = typeof value === "string" ? value.split(" ") : Array.isArray(value) ? value : [];
  return roles.filter((role) => typeof role === "string");
}

/** Words of our own, since they go into a header. */
function faultOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "The token has expired";
  if (error instanceof errors.JWTClaimValidationFailed)
    return `The token's ${error.claim} is missing or not for this server`;
  return "The token is not valid here";
}

export class Authenticator {
  private readonly keySets = new Map<string, JWTVerifyGetKey>();

  constructor(
    /** The server's own URL. */
    private readonly resource: URL,
    private readonly log: (line: string) => void,
  ) {}

  async callerOf(authorization: string | undefined, { access, http }: Config): Promise<Caller> {
    const oauth = http?.oauth;
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (!token) throw this.challenge(oauth, 'Send a token in the header "Authorization: Bearer TOKEN"');
    const [name, rival] = holdersOf(token, access.principals);
    if (rival) throw new Refusal(403, "Two principals list this token. The operator must give each its own.");
    if (name) return { kind: "principal", name };
    if (!oauth) throw this.challenge(oauth, "The token is not valid here", "invalid_token");
    const payload = await this.verify(token, oauth);
    if (typeof payload.sub !== "string" || !payload.sub)
      throw this.challenge(oauth, "The token has no subject", "invalid_token");
    const roles = rolesIn(payload, oauth.roles_claim ?? "roles").filter((role) => Object.hasOwn(access.roles, role));
    if (roles.length === 0)
      throw this.challenge(oauth, "The token claims none of the roles in access.roles", "insufficient_scope");
    return { kind: "oauth", name: payload.sub, roles };
  }

  /** A key set holds public keys only, so an unsigned token or one with a shared secret never passes. */
  private async verify(token: string, oauth: OAuth): Promise<JWTPayload> {
    const { issuer, jwks_url, audience = this.resource.href } = oauth;
    const keys = this.keySets.getOrInsertComputed(jwks_url, () => this.keysAt(jwks_url));
    try {
      const options = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_TOLERANCE_SECONDS };
      return (await jwtVerify(token, keys, options)).payload;
    } catch (error) {
      throw error instanceof Refusal ? error : this.challenge(oauth, faultOf(error), "invalid_token");
    }
  }

  /** An issuer that is down is not the token's fault: a 401 would have the host throw a good token away. */
  private keysAt(url: string): JWTVerifyGetKey {
    const keys = createRemoteJWKSet(new URL(url));
    const tokenFaults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
    return (header, token) =>
      keys(header, token).catch((error: unknown) => {
        if (tokenFaults.some((fault) => error instanceof fault)) throw error;
        this.log(
          `naim: The keys at ${url} cannot be fetched (${(error as Error).message}). Check http.oauth.jwks_url.`,
        );
        throw new Refusal(503, "The issuer's keys cannot be fetched. Try again later.", { "Retry-After": "30" });
      });
  }

  /** RFC 6750 section 3, and RFC 9728 section 5.1. */
  private challenge(
    oauth: OAuth | undefined,
    message: string,
    error?: "invalid_token" | "insufficient_scope",
  ): Refusal {
    const parameters = [
      'realm="naim"',
      ...(error ? [`error="${error}"`, `error_description="${message}"`] : []),
      ...(oauth ? [`resource_metadata="${metadataUrl(this.resource).href}"`] : []),
    ];
    const status = error === "insufficient_scope" ? 403 : 401;
    return new Refusal(status, `${message}.`, { "WWW-Authenticate": `Bearer ${parameters.join(", ")}` });
  }
}
