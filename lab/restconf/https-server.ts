// RESTCONF's transport: HTTP over TLS, with a login at each request (RFC 8040 section 2).
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { Server } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { TLSSocket } from "node:tls";
import type { Credentials } from "../credentials.js";
import type { Strike } from "../faults.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { listenTcp, passes } from "../tcp-server.js";
import type { Certificates } from "./certificates.js";
import { type Answer, type Call, errorAnswer, StatusError, YANG_JSON } from "./messages.js";
import { HOST_META, perform, stepName } from "./resources.js";

export function listenHttps(router: Router, credentials: Credentials, { ca, server }: Certificates): Promise<Server> {
  const https = createServer({ ...server, ca, requestCert: true, rejectUnauthorized: false });
  https.on("secureConnection", (socket) => router.profile.needsAlpn && !socket.alpnProtocol && socket.destroy());
  https.on("request", (request, response) => void serve(router, credentials, request, response));
  return listenTcp(router, (socket) => https.emit("connection", socket));
}

/** The connections on which a login has passed its faults. */
const admitted = new WeakSet<object>();

async function serve(
  router: Router,
  credentials: Credentials,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method = "", url = "", headers, socket } = request;
  const cut = (): void => void socket.destroy();
  const body = await text(request).catch(() => undefined);
  if (body === undefined) return;
  const [path = "", query] = url.split("?");
  const effects: (() => void)[] = [];
  const afterReply = (effect: () => void): void => void effects.push(effect);
  const call: Call = { router, method, path, query: new URLSearchParams(query), headers, body, afterReply };
  const deny = (): void => send(response, errorAnswer(router, new StatusError(401, "access-denied", "Log in")));
  if (path !== HOST_META) {
    if (!admitted.has(socket) && !(await passes(router, "login", deny, cut))) return;
    if (!isGenuine(credentials, request)) return deny();
    admitted.add(socket);
  }
  const answer = await run(call, `${method} ${url}\n${body}`, cut);
  if (router.latency > 0) await sleep(router.latency);
  if (answer && !socket.destroyed) {
    const closed = once(response, "close");
    send(response, answer);
    await closed;
  }
  for (const effect of effects) effect();
  router.enforceAccess();
}

function isGenuine({ username, password, token }: Credentials, { headers, socket }: IncomingMessage): boolean {
  const basic = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  if (headers.authorization === undefined) return (socket as TLSSocket).authorized;
  return headers.authorization === basic || headers.authorization === `Bearer ${token}`;
}

/** The answer, or nothing if a fault takes it away. */
async function run(call: Call, message: string, cut: () => void): Promise<Answer | undefined> {
  const { router } = call;
  const suffer = ({ action, tag }: Strike): Answer | undefined => {
    if (action === "ok-but-ignore") return { status: 204 };
    if (action === "refuse") return errorAnswer(router, new RpcError(tag, "Refused by an injected fault"));
    if (action === "reboot") router.reboot();
    if (action !== "hang") cut();
    return undefined;
  };
  const request = { name: stepName(call), session: 0, xml: message };
  const early = await router.receive(request);
  if (early) return suffer(early);
  let answer: Answer;
  try {
    answer = perform(call);
  } catch (error) {
    answer = errorAnswer(router, error);
  }
  const late = await router.faults.strike(request, "after");
  return late ? suffer(late) : answer;
}

function send(response: ServerResponse, { status, headers, body }: Answer): void {
  const content = typeof body === "object" ? JSON.stringify(body) : body;
  const described = content && { "content-type": YANG_JSON, "content-length": Buffer.byteLength(content) };
  response.writeHead(status, { ...described, ...headers }).end(content);
}
