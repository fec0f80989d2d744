// Debian's PostgreSQL on loopback, with a password. It refuses to run as root.
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { vi } from "vitest";

const VERSIONS = "/usr/lib/postgresql";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

const idOfNobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));

export async function startPostgres() {
  const bin = join(VERSIONS, String(Math.max(...readdirSync(VERSIONS).map(Number))), "bin");
  const dir = mkdtempSync(join(tmpdir(), "naim-pg-"));
  const user = process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;
  if (user) chownSync(dir, user.uid, user.gid);
  const [password, port] = [randomBytes(12).toString("hex"), await freePort()];
  writeFileSync(join(dir, "password"), password, { mode: 0o644 });
  const options = { ...user, cwd: dir, env: {} };
  const setup = ["-D", "data", "-U", "naim", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"];
  await promisify(execFile)(join(bin, "initdb"), setup, options);
  const flags = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const server = spawn(join(bin, "postgres"), flags, { ...options, stdio: "ignore" });
  const urlOf = (database: string) => `postgresql://naim:${password}@127.0.0.1:${port}/${database}`;
  await vi.waitFor(() => query(urlOf("postgres"), "select 1"), { timeout: 30_000, interval: 100 });
  let databases = 0;
  return {
    password,
    /** Returns the URL of a new, empty database. */
    async create() {
      const name = `naim${++databases}`;
      await query(urlOf("postgres"), `create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      server.kill("SIGQUIT");
      await once(server, "exit");
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
