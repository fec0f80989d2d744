// A RESTCONF peer that says exactly what a test tells it to, once it has been discovered.
import { once } from "node:events";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { makeCertificates } from "../../lab/restconf/certificates.js";
import type { Device } from "../../lib/config/device-settings.js";
import { SessionPool } from "../../lib/devices/pool.js";
import { scratchFiles } from "./scratch-files.js";

export type Answer = (response: ServerResponse) => unknown;

export const send =
  (status: number, body?: unknown, headers = {}): Answer =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/yang-data+json", ...headers })
      .end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);

export const error = (status: number, tag: string, more = {}) =>
  send(status, { "ietf-restconf:errors": { error: { "error-type": "protocol", "error-tag": tag, ...more } } });

export const LIBRARY = "/restconf/data/ietf-yang-library:yang-library";
export const library = (...module: object[]) =>
  send(200, { "ietf-yang-library:yang-library": { "module-set": { module }, "content-id": "0" } });
export const offering = (...names: string[]) => ({
  "/restconf/data/ietf-restconf-monitoring:restconf-state/capabilities": send(200, {
    capabilities: { capability: names.map((name) => `urn:ietf:params:restconf:capability:${name}`) },
  }),
});

const certificates = makeCertificates("127.0.0.1", "admin");

/** `fixed` answers by path. Any other request gets the next of `answers`, and is listed in `requests`. */
export async function httpsPeer(answers: Answer[], fixed: Record<string, Answer> = {}, settings: Partial<Device> = {}) {
  const routes: Record<string, Answer> = {
    "/.well-known/host-meta": send(404),
    [LIBRARY]: library({ name: "shapes" }),
    [`${LIBRARY}/content-id`]: send(200, { "ietf-yang-library:content-id": "0" }),
    ...offering(),
    ...fixed,
  };
  const requests: { line: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(certificates.server, (request, response) => {
    void text(request).then((body) => {
      const route = routes[request.url!];
      if (!route) requests.push({ line: `${request.method} ${request.url}`, headers: request.headers, body });
      (route ?? answers.shift() ?? send(418))(response);
    });
  });
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");

  const file = scratchFiles();
  const device: Device = {
    name: "r1",
    groups: [],
    protocol: "restconf",
    host: "127.0.0.1",
    port: (server.address() as AddressInfo).port,
    ca_file: file("ca.pem", `\uFEFF${certificates.ca.replaceAll("\n", "\r\n")}`),
    token_file: file("token", "first\n"),
    ...settings,
  };
  const pool = new SessionPool();
  onTestFinished(async () => {
    await pool.close();
    server.close().closeAllConnections();
  });
  const lines = () => requests.map(({ line }) => line.replace("/restconf/data", ""));
  return { pool, device, file, requests, lines, routes, seen, server, open: () => pool.acquire(device) };
}
