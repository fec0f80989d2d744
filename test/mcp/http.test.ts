import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { listen, type Listener } from "../../mcp-server/http/listen.js";
import { hashOf } from "../../mcp-server/http/tokens.js";
import { MOST_MESSAGE_BYTES, Service } from "../../mcp-server/service.js";
import { BIN, describeEth0, iface, useRig } from "../support/rig.js";
import { connect, overStdio } from "./host.js";

const rig = useRig();
const principal = (token: string) => ({ roles: ["writer"], token_sha256: [hashOf(token).toString("hex")] });
const access = { principals: { ann: principal("ann-token") }, roles: { ops: { allow: [{}] } } };
const LIST = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "resources/list" });

let listener: Listener | undefined;
let service: Service;
afterEach(async () => {
  await listener?.close();
  listener = undefined;
});

async function start(settings: object, host = "127.0.0.1") {
  rig.configure({}, settings);
  service = new Service(
    async () => rig.client,
    rig.config,
    () => {},
  );
  return (listener = await listen(service, { host, port: 0 }));
}

async function send(headers: object, { path = "/mcp", method = "POST", ca = undefined as Buffer | undefined } = {}) {
  const all = { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...headers };
  const request = (ca ? https : http).request({
    host: "127.0.0.1",
    port: listener?.port,
    path,
    method,
    headers: all,
    ca,
    agent: false,
  });
  const [response] = await once(request.end(method === "POST" ? LIST : undefined), "response");
  return { status: response.statusCode, headers: response.headers, body: (await response.toArray()).join("") };
}

const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });
const ANN = bearer("ann-token");

async function callerFor(headers: object) {
  const clientFor = vi.spyOn(service, "clientFor");
  expect((await send(headers)).body).toContain("naim://devices");
  return clientFor.mock.lastCall?.[0];
}

describe("API tokens", () => {
  test("a request needs a listed token, and acts as its principal", async () => {
    await start({ access });
    expect(await send({})).toMatchObject({ status: 401, headers: { "www-authenticate": 'Bearer realm="naim"' } });
    expect((await send(bearer("other"))).headers["www-authenticate"]).toContain('error="invalid_token"');
    expect((await send(bearer(access.principals.ann.token_sha256[0]!))).status).toBe(401);
    expect((await send({}, { path: "/mcp?access_token=ann-token" })).status).toBe(401);
    expect(await callerFor(ANN)).toEqual({ kind: "principal", name: "ann" });
    expect((await send(ANN)).headers).not.toHaveProperty("mcp-session-id");
  });

  test("naim token prints lines that work at once, and a removed token stops at once", async () => {
    await start({ access });
    const { token, yaml } = JSON.parse((await rig.naim(["token", "bob", "--role", "reader", "--json"])).stdout);
    expect(yaml).not.toContain(token);
    rig.configure({}, parse(yaml));
    expect(await callerFor(bearer(token))).toEqual({ kind: "principal", name: "bob" });
    expect((await send(ANN)).status).toBe(401);
  });

  test("a token that two principals list is refused", async () => {
    await start({ access: { principals: { ann: principal("ann-token"), bob: principal("ann-token") } } });
    expect((await send(ANN)).status).toBe(403);
  });
});

describe("guards", () => {
  test("Host and Origin must be the server's own", async () => {
    await start({ access, http: { url: "https://naim.example.net/mcp" } });
    const statusOf = async (headers: object) => (await send({ ...ANN, ...headers })).status;
    for (const Host of ["other.example", "localhost.other.example", "other.example@localhost"])
      expect(await statusOf({ Host })).toBe(403);
    for (const Origin of ["https://other.example", "null"]) expect(await statusOf({ Origin })).toBe(403);
    expect(await statusOf({ Host: "localhost:1", Origin: "http://localhost:6274" })).toBe(200);
    expect(await statusOf({ Host: "NAIM.example.net" })).toBe(200);
  });

  test("only POST, and only up to the size limit", async () => {
    await start({ access });
    expect(await send(ANN, { method: "GET" })).toMatchObject({ status: 405, headers: { allow: "POST" } });
    expect((await send({ ...ANN, "Content-Length": MOST_MESSAGE_BYTES + 1 })).status).toBe(413);
  });

  test("/healthz needs no token, and a broken configuration is not shown to strangers", async () => {
    await start({ access });
    expect((await send({}, { method: "GET", path: "/healthz" })).status).toBe(200);
    rig.configure({}, { typo: 1 });
    const { status, body } = await send({}, { method: "GET", path: "/healthz" });
    expect([status, body.includes("typo")]).toEqual([503, false]);
    rig.configure({});
  });

  test("it does not start with no way to log in, or off loopback without TLS", async () => {
    await expect(start({})).rejects.toThrow("naim token");
    await expect(start({ access }, "0.0.0.0")).rejects.toThrow("needs TLS");
    await expect(start({ access, http: { tls_proxy: true } }, "0.0.0.0")).rejects.toThrow("http.url");
    const { port } = await start({ access });
    await expect(listen(service, { host: "127.0.0.1", port })).rejects.toThrow("in use");
  });

  test("it serves TLS with its own certificate", async () => {
    const request =
      "req -x509 -newkey ed25519 -nodes -subj /CN=naim -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt";
    execFileSync("openssl", request.split(" "), { cwd: rig.dir, stdio: "ignore" });
    await expect(start({ access, http: { tls: { cert_file: "tls.key", key_file: "tls.key" } } })).rejects.toThrow(
      "PEM",
    );
    const { url } = await start({ access, http: { tls: { cert_file: "tls.crt", key_file: "tls.key" } } });
    expect(url.protocol).toBe("https:");
    expect((await send(ANN, { ca: readFileSync(join(rig.dir, "tls.crt")) })).status).toBe(200);
  });
});

describe("OAuth", async () => {
  const [own, foreign] = [await generateKeyPair("ES256"), await generateKeyPair("ES256")];
  const keys = JSON.stringify({ keys: [await exportJWK(own.publicKey)] });
  const authority = http.createServer((request, response) =>
    response.writeHead(request.url === "/keys" ? 200 : 500).end(keys),
  );
  let oauth: { issuer: string; jwks_url: string };
  beforeAll(async () => {
    await once(authority.listen(0, "127.0.0.1"), "listening");
    const issuer = `http://127.0.0.1:${(authority.address() as AddressInfo).port}`;
    oauth = { issuer, jwks_url: `${issuer}/keys` };
  });
  afterAll(() => void authority.close());

  const claims = (more = {}) => ({
    iss: oauth.issuer,
    aud: listener?.url.href,
    sub: "eve",
    exp: Date.now() / 1000 + 600,
    roles: ["ops", "hr"],
    ...more,
  });
  const signed = async (more = {}, key: any = own.privateKey, alg = "ES256") =>
    bearer(await new SignJWT(claims(more)).setProtectedHeader({ alg }).sign(key));

  test("the challenge leads to the metadata, which names the issuer", async () => {
    const { url } = await start({ http: { oauth } });
    const metadata = /resource_metadata="(.*)"/.exec((await send({})).headers["www-authenticate"])?.[1];
    expect(metadata).toBe(`${url.origin}/.well-known/oauth-protected-resource/mcp`);
    expect(await (await fetch(metadata!)).json()).toMatchObject({
      resource: url.href,
      authorization_servers: [oauth.issuer],
    });
  });

  test("a good token acts as its subject, with the roles that it claims", async () => {
    await start({ access, http: { oauth } });
    const eve = { kind: "oauth", name: "eve", roles: ["ops"] };
    expect(await callerFor(await signed())).toEqual(eve);
    expect((await send(await signed({ roles: ["admin"] }))).status).toBe(403);
    for (const [roles_claim, more] of [
      ["realm.roles", { realm: { roles: ["ops"] } }],
      ["scope", { scope: "openid ops" }],
    ] as const) {
      rig.configure({}, { access, http: { oauth: { ...oauth, roles_claim, audience: "naim" } } });
      expect(await callerFor(await signed({ ...more, roles: [], aud: "naim" }))).toEqual(eve);
    }
  });

  test("a token for another server, from another issuer, expired or badly signed is refused", async () => {
    await start({ access, http: { oauth } });
    const wrong = [
      { aud: "https://other.example" },
      { aud: undefined },
      { iss: "https://other.example" },
      { exp: 1 },
      { exp: undefined },
      { nbf: 4e9 },
      { sub: undefined },
    ];
    const tokens = [
      ...(await Promise.all(wrong.map((more) => signed(more)))),
      await signed({}, foreign.privateKey),
      await signed({}, Buffer.from(keys), "HS256"),
      bearer(new UnsecuredJWT(claims()).encode()),
      bearer("a.b.c"),
    ];
    for (const token of tokens) expect((await send(token)).status).toBe(401);
  });

  test("an issuer that is down is not blamed on the token", async () => {
    await start({ access, http: { oauth: { ...oauth, jwks_url: `${oauth.issuer}/down` } } });
    expect((await send(await signed())).status).toBe(503);
  });
});

test("a host that knows only MCP 2026-07-28 reads and changes, on both transports", async () => {
  const { url } = await start({ access });
  const [r1] = await rig.freshLab({ count: 1 }, { access });
  const modern = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const hosts = [
    await connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: ANN } }), modern),
    await overStdio(rig.file, modern),
  ];
  for (const [index, host] of hosts.entries()) {
    expect(await host.read("naim://devices")).toContain("r1");
    expect(await host.execute(describeEth0("r1", `host ${index}`))).toMatchObject({ status: "success" });
    expect(r1!.get(`${iface("eth0")}/description`)).toBe(`host ${index}`);
    await host.client.close();
  }
});

test("on SIGTERM a waiting call gets its answer, and the change goes on", async () => {
  await rig.freshLab({ count: 2 }, { access });
  const child = spawn(process.execPath, [BIN, "serve", "--http", "0", "--json", "--config", rig.file], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  try {
    const { url } = JSON.parse(String((await once(child.stdout, "data"))[0]));
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const host = await connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: ANN } }));
    const operation_ir = describeEth0("group:all", "slow", { context: { rollout: { batch: 1, pause: 3 } } });
    const { data } = await host.raw(
      "execute_operation_ir",
      { operation_ir },
      { onprogress: () => child.killed || child.kill("SIGTERM") },
    );
    expect([data.status, await exited]).toEqual(["running", [0, null]]);
    expect((await rig.client.report(data.transaction_id, {})).status).toBe("success");
  } finally {
    child.kill("SIGKILL");
  }
});
