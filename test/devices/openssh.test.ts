import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import type { Device } from "../../lib/config/device-settings.js";
import { SessionPool } from "../../lib/devices/pool.js";
import { scanHostKey, trustHostKey } from "../../lib/devices/ssh/trust.js";
import { needs } from "../support/needs.js";
import { freePort, OpenSsh } from "./sshd.js";

describe.runIf(needs("openssh-server"))("OpenSSH", () => {
  const pool = new SessionPool();
  let ssh: OpenSsh;
  let keys: Record<"host" | "hostRsa" | "user" | "rsa" | "locked" | "other", ReturnType<OpenSsh["key"]>>;
  let [main, bastion]: Awaited<ReturnType<OpenSsh["server"]>>[] = [];
  let usual: string[];

  const name = (port = main.port) => `[127.0.0.1]:${port}`;
  const device = (settings: Partial<Device> = {}): Device => ({
    name: "r1",
    groups: [],
    host: "127.0.0.1",
    port: main.port,
    username: ssh.username,
    key_file: keys.user.path,
    known_hosts: ssh.file(`127.0.0.1 ${keys.host.line}\n127.0.0.1 ${keys.hostRsa.line}\n`),
    ...settings,
  });
  const outcome = (settings?: Partial<Device>) =>
    pool.login(device(settings)).then(
      (session) => session.close().then(() => "ok"),
      (error) => `${error.kind}: ${error.message}`,
    );

  beforeAll(async () => {
    ssh = new OpenSsh();
    const rsa = () => ssh.key("rsa", "-b", "2048");
    keys = {
      host: ssh.key(),
      hostRsa: rsa(),
      user: ssh.key(),
      rsa: rsa(),
      locked: ssh.key("ecdsa", "-N", "open sesame", "-a", "2"),
      other: ssh.key(),
    };
    const authorized = ssh.file([keys.user, keys.rsa, keys.locked].map(({ line }) => `${line}\n`).join(""));
    usual = [`HostKey ${keys.host.path}`, `HostKey ${keys.hostRsa.path}`, `AuthorizedKeysFile ${authorized}`];
    [main, bastion] = await Promise.all([ssh.server(usual), ssh.server(usual, { netconf: false })]);
  });
  afterEach(() => void vi.unstubAllEnvs());
  afterAll(async () => {
    await pool.close();
    ssh.stop();
  });

  describe("host keys", () => {
    const withKnown = (text: string) => outcome({ known_hosts: ssh.file(text) });

    it("are accepted in each form of known_hosts", async () => {
      const hashed = ssh.file(`${name()} ${keys.host.line}\n`);
      execFileSync("ssh-keygen", ["-Hf", hashed], { stdio: "ignore" });
      const forms = [
        readFileSync(hashed, "utf8"),
        `\uFEFF${name()} ${keys.host.line}\r\n\r\n# note\r\n`,
        `  r1,${name()}\t${keys.host.line} comment`,
        `[127.0.0.?]:* ${keys.host.line}`,
        `${name()} ${keys.other.line}\n${name()} ${keys.host.line}`,
        `${name()} ${keys.hostRsa.line}`,
      ];
      expect(forms[0]).toMatch(/^\|1\|/);
      expect(await Promise.all(forms.map(withKnown))).toEqual(forms.map(() => "ok"));
    });

    it("are refused before any login, with the fingerprint and the next step", async () => {
      const logins = main.count("Accepted");
      const { line, fingerprint } = keys.host;
      for (const [text, cause] of [
        ["", /is not in/],
        [`${name(1)} ${line}\n#${name()} ${line}\n@cert-authority * ${line}`, /is not in/],
        [`[127.*]:*,!${name()} ${line}`, /is not in/],
        [`127.0.0.1 ${line}\n${name()} ${keys.other.line}`, /has changed: line 2 of/],
        [`${name()} ${line}\n@revoked * ${line}`, /revoked/],
      ] as const) {
        const message = await withKnown(text);
        expect(message).toMatch(cause);
        expect(message).toMatch(/^host-key: .*naim device trust/);
        expect(message).toContain(fingerprint);
      }
      expect(main.count("Accepted")).toBe(logins);
    });

    it("can be scanned and trusted, once, in a file that OpenSSH reads", async () => {
      for (const known_hosts of [join(ssh.dir, "new", "known_hosts"), ssh.file(`r2 ${keys.other.line}`)]) {
        const scanned = await scanHostKey(device({ known_hosts, key_file: undefined }));
        expect(scanned).toEqual({
          type: "ssh-ed25519",
          fingerprint: keys.host.fingerprint,
          line: `${name()} ${keys.host.line}`,
          status: "unknown",
        });
        for (let time = 0; time < 2; time++) await trustHostKey(device({ known_hosts }), scanned.line);
        expect(await outcome({ known_hosts })).toBe("ok");
        expect(execFileSync("ssh-keygen", ["-qF", name(), "-f", known_hosts], { encoding: "utf8" })).toBe(
          `${scanned.line}\n`,
        );
      }
    });

    it("are not trusted over another key, or for another host", async () => {
      const changed = device({ known_hosts: ssh.file(`${name()} ${keys.other.line}\n`) });
      await expect(trustHostKey(changed, (await scanHostKey(changed)).line)).rejects.toThrow(/has changed/);
      await expect(trustHostKey(changed, `* ${keys.host.line}`)).rejects.toThrow(/not a host key of this device/);
    });
  });

  describe("keys", () => {
    it("may be RSA, encrypted, or saved on Windows", async () => {
      const windows = ssh.file(`\uFEFF${readFileSync(keys.user.path, "utf8").replaceAll("\n", "\r\n")}`);
      expect(await outcome({ key_file: keys.rsa.path })).toBe("ok");
      expect(await outcome({ key_file: windows })).toBe("ok");
      expect(await outcome({ key_file: keys.locked.path, passphrase_file: ssh.file("open sesame\n") })).toBe("ok");
    });

    it("that fail say why", async () => {
      expect(await outcome({ key_file: keys.other.path })).toMatch(/^login: .*failed with the key/);
      expect(await outcome({ key_file: keys.locked.path })).toMatch(/^login: .*is encrypted. Set passphrase_env/);
      expect(await outcome({ key_file: keys.locked.path, passphrase_file: ssh.file("wrong") })).toMatch(
        /^login: The passphrase does not open/,
      );
      expect(await outcome({ key_file: `${keys.user.path}.pub` })).toMatch(/^login: .*is a public key/);
      expect(await outcome({ key_file: ssh.file("words") })).toMatch(/^login: .*not a private key/);
      expect(await outcome({ key_file: join(ssh.dir, "none") })).toMatch(/^login: Cannot read .*ENOENT/);
    });

    it("come from ssh-agent if nothing else is set, or if it is asked for", async () => {
      vi.stubEnv("SSH_AUTH_SOCK", await ssh.agent(keys.other.path, keys.user.path));
      expect(await outcome({ key_file: undefined })).toBe("ok");
      expect(await outcome({ key_file: keys.other.path })).toMatch(/^login/);
      expect(await outcome({ key_file: keys.other.path, ssh_agent: true })).toBe("ok");
      expect(await outcome({ key_file: undefined, ssh_agent: false })).toMatch(/^login: There is no credential/);
      vi.stubEnv("SSH_AUTH_SOCK", join(ssh.dir, "gone"));
      expect(await outcome({ key_file: undefined })).toMatch(/^login: .*ssh-agent/);
    });
  });

  describe("jump hosts", () => {
    it("are logged in to once for many devices, and left with the last of them", async () => {
      const [logins, one] = [bastion.count("Accepted"), device({ jump: `127.0.0.1:${bastion.port}` })];
      const sessions = await Promise.all([1, 2, 3].map((n) => pool.login({ ...one, name: `r${n}` })));
      await sessions[0]!.close();
      expect(sessions.map(({ open }) => open)).toEqual([false, true, true]);
      await Promise.all(sessions.map((session) => session.close()));
      expect(bastion.count("Accepted")).toBe(logins + 1);
      await (await pool.login(one)).close();
      expect(bastion.count("Accepted")).toBe(logins + 2);
    });

    it("can be chained", async () => {
      expect(await outcome({ jump: `${ssh.username}@127.0.0.1:${bastion.port}, [127.0.0.1]:${main.port}` })).toBe("ok");
    });

    it("are named when they are the cause", async () => {
      const jump = `127.0.0.1:${bastion.port}`;
      expect(await outcome({ jump, known_hosts: ssh.file(`${name()} ${keys.host.line}`) })).toMatch(
        /^host-key: The host key of the jump host/,
      );
      expect(await outcome({ jump, jump_key_file: keys.other.path })).toMatch(/^login: The login to the jump host/);
      expect(await outcome({ jump, port: await freePort() })).toMatch(/^unreachable: .*jump host could not forward/);
      expect(await outcome({ jump: `127.0.0.1:${await freePort()}` })).toMatch(
        /^unreachable: Cannot reach the jump host/,
      );
      expect(await outcome({ jump: "a b" })).toMatch(/^unsupported: .*not of the form/);
    });
  });

  describe("ssh_config", () => {
    const bare = { host: undefined, username: undefined, key_file: undefined, known_hosts: undefined };

    it("gives the address, user, key, known hosts and jump host, but not the NETCONF port", async () => {
      const shared = [
        `HostName 127.0.0.1`,
        `User ${ssh.username}`,
        `IdentityFile ${keys.user.path}`,
        "IdentityAgent none",
        "HostKeyAlias fleet",
      ];
      const included = ssh.file(
        ["Host *", ...shared, `UserKnownHostsFile ${ssh.file(`fleet ${keys.host.line}`)}`].join("\n"),
      );
      const ssh_config = ssh.file(
        `Host r? !r2\n ProxyJump gate\n Port 1\nHost gate\n Port ${bastion.port}\nMatch all\nInclude ${included}\n`,
      );
      const logins = bastion.count("Accepted");
      expect([await outcome({ ...bare, ssh_config }), await outcome({ ...bare, ssh_config, name: "r2" })]).toEqual([
        "ok",
        "ok",
      ]);
      expect(bastion.count("Accepted")).toBe(logins + 1);
    });

    it.each([
      ["Nonsense yes", /OpenSSH cannot use .*nonsense/],
      ["ProxyCommand true", /Use ProxyJump/],
      ["Host a\n ProxyJump b\nHost b 127.0.0.1\n ProxyJump a", /form a loop/],
    ])("is refused for %j", async (text, message) => {
      expect(await outcome({ ssh_config: ssh.file(text) })).toMatch(message);
    });
  });

  it.each([
    [
      "KexAlgorithms diffie-hellman-group14-sha1",
      /key exchange.*It offers diffie-hellman-group14-sha1.*naim offers .*curve25519/,
    ],
    ["HostKeyAlgorithms ssh-rsa", /host key.*It offers ssh-rsa; naim offers/],
    ["Ciphers aes128-cbc", /cipher.*It offers aes128-cbc; naim offers/],
  ])("needs legacy_algorithms for %s", async (line, message) => {
    const { port } = await ssh.server([line, ...usual]);
    const refusal = await outcome({ port });
    expect(refusal).toMatch(message);
    expect(refusal).toMatch(/^unsupported: .*legacy_algorithms/);
    expect(await outcome({ port, legacy_algorithms: true })).toBe("ok");
  });

  it("prefers a fixed group to group exchange", async () => {
    const offer = "KexAlgorithms diffie-hellman-group-exchange-sha256,diffie-hellman-group14-sha256";
    const { port, count } = await ssh.server([offer, "LogLevel DEBUG1", ...usual]);
    expect([await outcome({ port }), count("kex: algorithm: diffie-hellman-group14-sha256")]).toEqual(["ok", 1]);
  });

  it("says so when there is no NETCONF, or nothing at all", async () => {
    expect(await outcome({ port: bastion.port })).toMatch(/^unsupported: .*has no NETCONF/);
    expect(await outcome({ port: await freePort() })).toMatch(
      /^unreachable: .*connection was refused. Check host and port/,
    );
  });
});
