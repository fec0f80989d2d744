import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { requireServerName, targetOf } from "../../lib/client/target.js";
import { parseConfig } from "../../lib/config/config.js";
import { BIN } from "../support/rig.js";

const compose = parse(readFileSync("docker-compose.yml", "utf8"), { merge: true });

afterEach(() => void vi.unstubAllEnvs());

test("the compose file opens no port beyond loopback, and has no password of its own", () => {
  const services = Object.values<any>(compose.services);
  expect(services.flatMap(({ ports = [] }) => ports)).toEqual(["127.0.0.1:8233:8080", "127.0.0.1:8830:8830"]);
  const variables = services.flatMap(({ environment = {} }) => Object.entries(environment));
  const passwords = variables.filter(([name]) => /PASSWORD|PWD/.test(name));
  expect(passwords.length).toBeGreaterThan(0);
  for (const [, value] of passwords) expect(value).toMatch(/^\$\{\w+:\?/);
});

test("the compose file's naim.yaml is valid, and takes in the devices of naim lab", async () => {
  const dir = mkdtempSync(join(tmpdir(), "naim-"));
  const lab = spawn(process.execPath, [BIN, "lab", join(dir, "lab")]);
  onTestFinished(() => (lab.kill("SIGKILL"), rmSync(dir, { recursive: true })));
  await once(lab.stdout, "data");
  const text = compose.configs.naim.content.replaceAll("/srv", dir).replace(/\$\{.*\}/, "0".repeat(64));
  expect(parseConfig(text, join(dir, "naim.yaml")).groups.get("lab")).toEqual(["r1", "r2", "r3"]);
  lab.kill();
  expect(await once(lab, "exit")).toEqual([0, null]);
});

test("an API key goes only to the server that it is for", () => {
  const connectionTo = (address: string, configured: string | undefined) =>
    targetOf(address, { address: configured, namespace: "default", task_queue: "naim" }).connection;
  vi.stubEnv("TEMPORAL_API_KEY", "key");
  vi.stubEnv("TEMPORAL_ADDRESS", undefined);
  expect(connectionTo("a.test:7233", "a.test:7233")).toMatchObject({ apiKey: "key", tls: true });
  expect(connectionTo("127.0.0.1:7233", undefined)).toEqual({ address: "127.0.0.1:7233" });
  vi.stubEnv("TEMPORAL_ADDRESS", "b.test:7233");
  expect(connectionTo("a.test:7233", "a.test:7233")).toEqual({ address: "a.test:7233" });
  expect(connectionTo("environment", "environment")).toMatchObject({ address: "b.test:7233", apiKey: "key" });
});

test("TLS to an IP address needs a server name, and the error says so", () => {
  for (const address of ["192.0.2.1:7233", "[2001:db8::1]:7233"]) {
    expect(() => requireServerName({ address, tls: true })).toThrow(/TEMPORAL_TLS_SERVER_NAME/);
    expect(() => requireServerName({ address, tls: { serverNameOverride: "a.test" } })).not.toThrow();
    expect(() => requireServerName({ address })).not.toThrow();
  }
  expect(() => requireServerName({ address: "a.test:7233", tls: true })).not.toThrow();
});
