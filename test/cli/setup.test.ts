import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { configSchema } from "../../lib/config/schema.js";
import { needs } from "../support/needs.js";
import { BIN, describeEth0, useRig } from "../support/rig.js";
import { start } from "./terminal.js";

// Each test starts several processes.
vi.setConfig({ testTimeout: 180_000 });

const rig = useRig();
const knownHosts = join(rig.dir, "known_hosts");
const text = () => readFileSync(rig.file, "utf8");
const address = (name: string) => ["--host", "127.0.0.1", "--port", String(rig.lab!.inventory[name]!.port)];
beforeAll(() => rig.freshLab());

/** Runs a command that must fail, and returns all that it said. */
async function failure(args: string[], input?: string) {
  const { code, stdout, stderr } = await rig.naim(args, { input });
  expect(code).toBe(1);
  expect(stdout + stderr).not.toMatch(/^\s+at |unexpected error/m);
  return stdout + stderr;
}

describe("each common failure gives its cause and the next step", () => {
  const change = JSON.stringify(describeEth0("r1", "x"));
  const both = async () => [await failure(["run", "-"], change), await failure(["device", "sync"])];
  const withR1 = (own: object, settings = {}) => rig.configure({ r1: { ...rig.lab!.inventory.r1, ...own } }, settings);

  it("a missing Temporal program", async () => {
    withR1({}, { temporal: { program: "./absent" } });
    for (const said of await both()) expect(said).toMatch(/absent, which is missing.*Correct the setting/);
  });

  it("a bad configuration file", async () => {
    writeFileSync(rig.file, "devices:\n  r1: { prot: 830 }\n");
    for (const said of await both())
      expect(said).toContain('naim.yaml:2:9: Unknown setting "prot". Did you mean "port"?');
  });

  it("an unreachable device", async () => {
    withR1({});
    rig.lab!.devices.r1!.goOffline();
    for (const said of await both()) expect(said).toMatch(/r1: .*127\.0\.0\.1.*Check/);
    rig.lab!.devices.r1!.goOnline();
  });

  it("an unknown host key, until it is trusted", async () => {
    withR1({ known_hosts: knownHosts });
    for (const said of await both()) expect(said).toMatch(/host key .*SHA256:.* naim device trust|`naim device trust`/);
    const [fingerprint] = /SHA256:[\w+/]+/.exec(await failure(["device", "trust"]))!;
    expect(await failure(["device", "trust", "--fingerprint", "SHA256:other"])).toContain("not the fingerprint given");
    expect(existsSync(knownHosts)).toBe(false);
    expect((await rig.naim(["device", "trust", "--fingerprint", fingerprint])).code).toBe(0);
    expect((await rig.naim(["device", "sync"])).stdout).toMatch(/^synced r1: \d+ YANG modules/);
    expect((await rig.naim(["device", "list"])).stdout).toMatch(/\nr1 +127\.0\.0\.1 .* all +\d{4}-/);
  });

  it("a wrong password", async () => {
    writeFileSync(join(rig.dir, "wrong"), "not-the-password\n");
    withR1({ key_file: undefined, password_file: "wrong" });
    for (const said of await both()) {
      expect(said).toMatch(/r1: .*password.*Check/);
      expect(said).not.toContain("not-the-password");
    }
  });
});

describe("init and device add", () => {
  it("take every answer as an option", async () => {
    rmSync(rig.file);
    const { username, key_file } = rig.lab!.inventory.r1!;
    const init = await rig.naim([
      "init",
      "--username",
      username,
      "--key-file",
      key_file,
      "--known-hosts",
      knownHosts,
      "--json",
    ]);
    expect(JSON.parse(init.stdout).mcpServers.naim).toEqual({
      command: process.execPath,
      args: [BIN, "serve", "--config", rig.config().file],
    });
    expect(JSON.parse(readFileSync(/\$schema=(.*)/.exec(text())![1]!, "utf8"))).toEqual(configSchema);

    writeFileSync(rig.file, `${text()}\n# my own note\nsaga: { connect_wait: 0 } # and another\n`);
    const before = text();
    expect(await failure(["device", "add", "r2", ...address("r2")])).toMatch(/r2 was not added.*--fingerprint SHA256:/);
    expect(await failure(["device", "add", "r2", ...address("r2"), "--yes", "--username", "nobody"])).toContain(
      "not added",
    );
    expect(await failure(["device", "add", "r2", "--offline", "--set", "password=hunter2"])).toContain(
      "does not belong",
    );
    expect(text()).toBe(before);

    expect((await rig.naim(["device", "add", "r2", ...address("r2"), "--group", "edge,lab"])).code).toBe(0);
    expect(text().match(/#.*/g)).toEqual(before.match(/#.*/g));
    expect(rig.config().devices.get("r2")).toMatchObject({ username, key_file, groups: ["edge", "lab"] });
    expect(await failure(["device", "add", "r2"])).toContain("already");
    expect((await rig.naim(["run", "-"], { input: JSON.stringify(describeEth0("r2", "first")) })).code).toBe(0);
  });

  it.runIf(needs("python3"))("ask on a terminal, and keep a password out of the file and off the screen", async () => {
    rmSync(rig.file);
    writeFileSync(knownHosts, "");
    const { username, port } = rig.lab!.inventory.r3!;
    const session = (...args: string[]) => start(args, { NAIM_CONFIG: rig.file }, { terminal: true });
    const init = session("init", "--known-hosts", knownHosts);
    await init.answer("Username", username);
    await init.answer("(key, password, agent)", "password");
    await init.answer("Password (", rig.lab!.password);
    expect(await init.exited).toBe(0);
    expect(init.screen + text()).not.toContain(rig.lab!.password);
    expect(statSync(join(rig.dir, "passwords/_default")).mode & 0o777).toBe(0o600);

    const add = session("device", "add");
    await add.answer("A name", "r3");
    await add.answer("Host name", "127.0.0.1");
    await add.answer("Port", String(port));
    await add.see("host key SHA256:");
    expect(readFileSync(knownHosts, "utf8")).toBe("");
    await add.answer("[y/N]", "y");
    await add.see("synced r3");
    expect(await add.exited).toBe(0);
  });
});
