// Starts and stops the HTTP server. It does not start where a token could be overheard, or where nobody could log in.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Config } from "../../lib/config/config.js";
import { readText } from "../../lib/config/read-file.js";
import { UserError } from "../../lib/config/user-error.js";
import { metrics } from "../../lib/telemetry/metrics.js";
import { DRAIN_MS, type Service } from "../service.js";
import { MCP_PATH, requestHandler } from "./handler.js";
import { hasTokens } from "./tokens.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const SWEEP_MS = 50;

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Listener {
  readonly url: URL;
  readonly port: number;
  /** Takes no new request, and lets those under way answer. */
  close(): Promise<void>;
}

function requireSafety({ file, access, http: settings = {} }: Config, host: string, isLoopback: boolean): void {
  if (!hasTokens(access.principals) && !settings.oauth) {
    throw new UserError(
      `Over HTTP every request needs a token, and none is configured. Run "naim token NAME" and add its lines to ${file}, or set http.oauth.`,
    );
  }
  if (isLoopback) return;
  if (!settings.tls && !settings.tls_proxy) {
    throw new UserError(
      `${host} is not loopback, so it needs TLS. Set http.tls.cert_file and key_file, or http.tls_proxy: true if a proxy in front ends TLS.`,
    );
  }
  if (!settings.url?.startsWith("https:"))
    throw new UserError(
      `${host} is not loopback. Set http.url to the address that hosts use, such as https://naim.example.net/mcp.`,
    );
}

function createHttpServer({ http: settings }: Config): http.Server {
  if (!settings?.tls) return http.createServer();
  const [cert, key] = [readText(settings.tls.cert_file), readText(settings.tls.key_file)];
  try {
    return https.createServer({ cert, key });
  } catch (cause) {
    throw new UserError(
      `http.tls cannot be used (${(cause as Error).message}). Name a certificate and its own unencrypted key, both in PEM.`,
      { cause },
    );
  }
}

async function drain(server: http.Server, service: Service): Promise<void> {
  const closed = once(server.close(), "close");
  service.endWaits();
  const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
  const limit = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await closed;
  clearInterval(sweep);
  clearTimeout(limit);
}

export async function listen(service: Service, { host, port: wanted }: Address): Promise<Listener> {
  const cannotListen = ({ code }: NodeJS.ErrnoException): never => {
    const cause = code === "EADDRINUSE" ? "it is in use" : code;
    throw new UserError(`Cannot listen on ${host} port ${wanted}: ${cause}. Name another with --http HOST:PORT.`);
  };
  const config = service.config();
  const { url: publicUrl, tls } = config.http ?? {};
  if (publicUrl && !URL.canParse(publicUrl)) throw new UserError("http.url is not a URL. Check its host and port.");
  const { address } = await lookup(host).catch(cannotListen);
  const isLoopback = address === "::1" || address.startsWith("127.");
  requireSafety(config, host, isLoopback);
  const server = createHttpServer(config);
  await once(server.listen(wanted, address), "listening").catch(cannotListen);
  const { port } = server.address() as AddressInfo;
  const url = new URL(
    publicUrl ?? `${tls ? "https" : "http"}://${isIPv6(host) ? `[${host}]` : host}:${port}${MCP_PATH}`,
  );
  server.on(
    "request",
    requestHandler(service, { url, hostnames: new Set([url.hostname, ...(isLoopback ? LOOPBACK_NAMES : [])]) }),
  );
  server.on("request", (_, response: http.ServerResponse) => {
    const stopClock = metrics.requestTime.startTimer();
    response.on("close", () => stopClock({ status: response.statusCode }));
  });
  return { url, port, close: () => drain(server, service) };
}
