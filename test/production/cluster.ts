// The topology of docker-compose.yml as plain processes: PostgreSQL, a Temporal server, and naim's own on separate
// state folders, as if on separate hosts. They reach Temporal as they would Temporal Cloud.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http2 from "node:http2";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { startLab } from "../../lab/lab.js";
import { makeCertificates } from "../../lab/restconf/certificates.js";
import { ensureTemporalProgram } from "../../lib/engine/program.js";
import { hashOf, newToken } from "../../mcp-server/http/tokens.js";
import { freePort, startPostgres } from "../support/postgres.js";
import { BIN } from "../support/rig.js";

export const soon = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

const UNAUTHENTICATED = "16";

/** Ends TLS, and passes on the gRPC calls that bear the key. */
async function startGateway(port: number, apiKey: string) {
  const { ca, server: identity } = makeCertificates("temporal.test", "naim");
  const ignore = () => {};
  const server = http2.createSecureServer(identity).on("session", (session) => {
    const upstream = http2.connect(`http://127.0.0.1:${port}`).on("error", () => session.destroy());
    session.on("close", () => upstream.destroy()).on("error", ignore);
    session.on("stream", (stream, headers) => {
      stream.on("error", ignore);
      if (headers.authorization !== `Bearer ${apiKey}` || upstream.destroyed)
        return stream.respond(
          { "content-type": "application/grpc", "grpc-status": UNAUTHENTICATED },
          { endStream: true },
        );
      const call = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => stream.destroy());
      let trailers = {};
      call.on("trailers", (received) => (trailers = received));
      call.on("response", (response) => {
        if (stream.destroyed) return;
        if ("grpc-status" in response) return stream.respond(response, { endStream: true });
        stream.respond(response, { waitForTrailers: true });
        call.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
      });
      stream.on("close", () => call.close(http2.constants.NGHTTP2_CANCEL)).pipe(call);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { ca, server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export async function startCluster() {
  const dir = mkdtempSync(join(tmpdir(), "naim-cluster-"));
  const [port, apiKey, token] = [await freePort(), randomBytes(12).toString("hex"), newToken()];
  const flags = ["--headless", "--ip=127.0.0.1", `--port=${port}`];
  const tuning = ["system.enableActivityEagerExecution=true", "history.transferProcessorMaxPollRPS=2000"];
  const temporal = spawn(
    await ensureTemporalProgram(undefined, () => {}),
    ["server", "start-dev", ...flags, ...tuning.map((value) => `--dynamic-config-value=${value}`)],
    { env: { HOME: dir, TEMPORAL_VERSION_CHECK_DISABLED: "1" }, stdio: ["ignore", "pipe", "ignore"] },
  );
  const children: ChildProcess[] = [temporal];
  const [postgres, lab, gateway] = await Promise.all([
    startPostgres(),
    startLab({ dir, count: 3 }),
    startGateway(port, apiKey),
    once(temporal.stdout, "data"),
  ]);
  const url = await postgres.create();
  const environment = {
    HOME: dir,
    STORE_URL: url,
    TEMPORAL_ADDRESS: gateway.address,
    TEMPORAL_API_KEY: apiKey,
    TEMPORAL_TLS_SERVER_CA_CERT_DATA: gateway.ca,
    TEMPORAL_TLS_SERVER_NAME: "temporal.test",
  };

  async function launch(name: string, words: string[], env = {}) {
    const [file, monitor] = [join(dir, `${name}.yaml`), await freePort()];
    const settings = {
      state: name,
      devices: lab.inventory,
      store: { url_env: "STORE_URL", keys_file: "keys.json" },
      temporal: { address: "environment" },
      access: { principals: { bot: { roles: ["writer"], token_sha256: [hashOf(token).toString("hex")] } } },
    };
    writeFileSync(file, JSON.stringify(settings));
    const child = spawn(process.execPath, [BIN, ...words, "--monitor", String(monitor), "--json", "--config", file], {
      env: { ...environment, ...env },
    });
    children.push(child);
    const said = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (text) => (said[stream] += text));
    const get = (path: string) => fetch(`http://127.0.0.1:${monitor}${path}`);
    const ready = () =>
      soon(async () => expect((await get("/readyz").catch(() => undefined))?.status, said.stderr).toBe(200));
    return { child, said, get, ready, exited: once(child, "close") };
  }

  async function stop() {
    const living = children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
    await Promise.all(living.map((child) => (child.kill("SIGKILL"), once(child, "exit"))));
    gateway.server.close();
    await Promise.all([postgres.stop(), lab.stop()]);
    rmSync(dir, { recursive: true, force: true });
  }

  return { dir, lab, url, token, port, secrets: [apiKey, token, postgres.password], launch, stop };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Member = Awaited<ReturnType<Cluster["launch"]>>;
