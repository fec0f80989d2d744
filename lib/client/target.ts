// Which Temporal server to talk to, and how to log in there.
import { isIP } from "node:net";
import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";

/** As `temporal.address`, it leaves everything to Temporal's standard variables and profile. */
const ENVIRONMENT = "environment";

export interface Target {
  readonly connection: Pick<ClientConnectConfig["connectionOptions"], "tls" | "apiKey" | "metadata"> & {
    readonly address: string;
  };
  readonly namespace: string;
}

function fromEnvironment(disableFile: boolean): ClientConnectConfig {
  try {
    return loadClientConnectConfig({ disableFile });
  } catch (cause) {
    // A parser's further lines quote the profile, which may hold a key.
    const [reason] = (cause as Error).message.split("\n");
    throw new UserError(
      `Temporal's settings cannot be read: ${reason}. Correct the TEMPORAL_ variables or the profile.`,
    );
  }
}

/** Credentials that are meant for another server go neither to the embedded engine nor to the one in naim.yaml. */
export function targetOf(address: string, { address: outside, namespace }: Config["temporal"]): Target {
  if (!outside) return { connection: { address }, namespace };
  const { connectionOptions: options, namespace: named = namespace } = fromEnvironment(outside !== ENVIRONMENT);
  if (outside !== ENVIRONMENT) {
    const isForIt = (options.address ?? address) === address;
    return { connection: { ...(isForIt && options), address }, namespace };
  }
  if (options.address) return { connection: { ...options, address: options.address }, namespace: named };
  throw new UserError('temporal.address is "environment", which names no server. Set TEMPORAL_ADDRESS to HOST:PORT.');
}

/** Temporal's client sends the host as TLS's server name, and Node refuses an IP address there. */
export function requireServerName({ address, tls }: Target["connection"]): void {
  const isNamed = typeof tls === "object" && tls?.serverNameOverride;
  if (!tls || isNamed || !isIP(address.replace(/:\d+$/, "").replace(/^\[|\]$/g, ""))) return;
  throw new UserError(
    `With TLS, Temporal at ${address} needs a host name. Put one in its address, or in TEMPORAL_TLS_SERVER_NAME.`,
  );
}
