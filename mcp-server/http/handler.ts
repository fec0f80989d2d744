// Streamable HTTP with no sessions: each request gets a server of its own, for its own caller.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { isExposed } from "../../lib/config/user-error.js";
import type { Caller } from "../../lib/ir/access/caller.js";
import { createServer } from "../server.js";
import { MOST_MESSAGE_BYTES, type Service } from "../service.js";
import { Authenticator, METADATA_PATH, metadataOf, metadataUrl } from "./authenticate.js";
import { Refusal } from "./refusal.js";

export const MCP_PATH = "/mcp";
const SERVER_ERROR = -32000;

export interface Site {
  /** The MCP endpoint, as hosts know it. */
  readonly url: URL;
  /** The names by which it may be reached. */
  readonly hostnames: ReadonlySet<string>;
}

function reply(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Against DNS rebinding, and pages of other sites in a browser that can reach us. */
function requireOwnSite({ headers: { host = "", origin } }: IncomingMessage, { hostnames }: Site): void {
  const isOwn = (authority = ""): boolean => hostnames.has(authority.toLowerCase().replace(/:\d+$/, ""));
  if (!isOwn(host))
    throw new Refusal(403, "The Host header is not this server's name. The operator sets that in http.url.");
  if (origin !== undefined && !isOwn(/^https?:\/\/(.*)/.exec(origin)?.[1]))
    throw new Refusal(403, "Requests from this Origin are not allowed.");
}

async function serveMcp(
  service: Service,
  caller: Caller,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "POST") throw new Refusal(405, "This server keeps no sessions. Use POST.", { Allow: "POST" });
  const limit = { maxRequestBodySize: MOST_MESSAGE_BYTES };
  const handler = createMcpHandler(() => createServer(service, () => caller), limit);
  await toNodeHandler(handler, { ...limit, onerror: ({ stack }) => service.log(`naim: ${stack}`) })(request, response);
}

function refusalOf(error: unknown, { log }: Service): Refusal {
  if (error instanceof Refusal) return error;
  // The sender may be a stranger, so the cause is for the operator alone.
  log(`naim: ${isExposed(error) ? error.message : (error as Error).stack}`);
  return new Refusal(isExposed(error) ? 503 : 500, "The server cannot answer now. The cause is in its log.");
}

export function requestHandler(service: Service, site: Site): RequestListener {
  const authenticator = new Authenticator(site.url, service.log);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path] = (request.url ?? "").split("?", 1);
    const config = service.config();
    // A probe comes by address and with no token, and learns nothing.
    if (path === "/healthz") return reply(response, 200, { status: "ok" });
    requireOwnSite(request, site);
    const oauth = config.http?.oauth;
    if (oauth && (path === METADATA_PATH || path === metadataUrl(site.url).pathname))
      return reply(response, 200, metadataOf(oauth, site.url));
    if (path !== MCP_PATH && path !== site.url.pathname) throw new Refusal(404, `The MCP endpoint is ${site.url.href}`);
    return serveMcp(service, await authenticator.callerOf(request.headers.authorization, config), request, response);
  }

  return (request, response) =>
    void route(request, response).catch((error: unknown) => {
      const { status, message, headers } = refusalOf(error, service);
      if (response.headersSent) response.destroy();
      else reply(response, status, { jsonrpc: "2.0", id: null, error: { code: SERVER_ERROR, message } }, headers);
    });
}
