// The RESTCONF driver against the lab device, with no saga between them.
import { X509Certificate } from "node:crypto";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { startLab } from "../../lab/lab.js";
import { LAB_YANG } from "../../lab/module-set.js";
import type { ProfileOptions } from "../../lab/profile.js";
import { makeCertificates } from "../../lab/restconf/certificates.js";
import type { Device } from "../../lib/config/device-settings.js";
import { SessionPool } from "../../lib/devices/pool.js";
import { diff, toEdits } from "../../lib/model/data/diff.js";
import { parsePath } from "../../lib/model/data/parse-path.js";
import type { Tree } from "../../lib/model/data/tree.js";

async function start(profile: ProfileOptions = {}) {
  const dir = mkdtempSync(join(tmpdir(), "restconf-"));
  const lab = await startLab({ dir, profile: { protocol: "restconf", ...profile } });
  const pool = new SessionPool();
  onTestFinished(async () => {
    await pool.close();
    await lab.stop();
    rmSync(dir, { recursive: true });
  });
  const device: Device = { name: "r1", groups: [], ...lab.inventory.r1! };
  const path = (text: string) => parsePath(lab.model, text).path;
  return { lab, pool, device, dir, path, model: lab.model, r1: lab.devices.r1! };
}

it("logs in with a password, a token or a client certificate, and with no wrong one", async () => {
  const { lab, pool, device, dir } = await start();
  const { client, ca } = makeCertificates("127.0.0.1", "admin");
  expect(new X509Certificate(client.cert).verify(new X509Certificate(ca).publicKey)).toBe(true);
  writeFileSync(join(dir, "stranger.pem"), client.cert + client.key);
  vi.stubEnv("LAB_PASSWORD", lab.password).stubEnv("LAB_TOKEN", lab.token);
  onTestFinished(() => void vi.unstubAllEnvs());
  const login = (settings: Partial<Device>) => pool.login({ ...device, password_file: undefined, ...settings });
  for (const right of [{ password_env: "LAB_PASSWORD" }, { token_env: "LAB_TOKEN" }, { cert_file: lab.certFile }])
    expect((await login(right)).open).toBe(true);
  for (const wrong of [{ token_env: "LAB_PASSWORD" }, { cert_file: join(dir, "stranger.pem") }, {}])
    await expect(login(wrong)).rejects.toMatchObject({ kind: "login" });
  await expect(login({ password_env: "LAB_TOKEN" })).rejects.toThrow('run "naim engine stop"');
});

it("learns which entries exist on the way to one that does not", async () => {
  const { pool, device, model, r1, path } = await start();
  r1.edit({ "naim-lab:acls": { acl: [{ name: "in", rule: [{ name: "a", action: "deny" }] }] } });
  const paths = ["in", "out"].map((name) => path(`/naim-lab:acls/acl[name='${name}']/rule[name='x']/action`));
  expect(await (await pool.acquire(device)).read(model, "running", paths)).toEqual({
    "naim-lab:acls": { acl: [{ name: "in" }] },
  });
});

it.each<ProfileOptions>([{}, { yangPatch: false }])(
  "does not write over a change since its read: %j",
  async (profile) => {
    const { pool, device, model, r1, path } = await start(profile);
    const session = await pool.acquire(device);
    const mtu = "/ietf-interfaces:interfaces/interface[name='eth0']/mtu";
    for (const [index, edit] of ([{ operation: "merge", value: 1400 }, { operation: "remove" }] as const).entries()) {
      await session.lock("running");
      r1.inject({ on: "edit-config", do: () => r1.set(mtu, 9000 + index) });
      await expect(session.edit(model, "running", [{ ...edit, path: path(mtu) }])).rejects.toMatchObject({
        kind: "busy",
      });
      expect(r1.get(mtu)).toBe(9000 + index);
    }
  },
);

it.each(["netconf", "restconf"] as const)(
  "gives a writer a new %s session once yang_dir has changed",
  async (protocol) => {
    const { pool, device, dir, path } = await start({ protocol });
    const local = { ...device, yang_dir: join(dir, "yang") };
    cpSync(LAB_YANG, local.yang_dir, { recursive: true });
    const idForWriting = async () => {
      const session = await pool.acquire(local, [path("/naim-lab:system")]);
      pool.release(session);
      return session.moduleSetId;
    };
    const first = await idForWriting();
    expect(await idForWriting()).toBe(first);
    writeFileSync(join(local.yang_dir, "naim-lab.yang"), "module naim-lab {}");
    expect(await idForWriting()).not.toBe(first);
  },
);

const NAMES = ["a", "b,c", "d/e", "%2C", "f=g?#", "'\"", "é +"];
const some = (names: string[], maxLength = names.length) => fc.shuffledSubarray(names, { minLength: 1, maxLength });
const configs = fc
  .record({
    rules: some(NAMES),
    acl: fc.constantFrom("in", "out"),
    servers: some(
      [1, 2, 3, 4, 5, 6].map((n) => `192.0.2.${n}`),
      4,
    ),
    match: fc.constantFrom<Tree>({}, { protocol: "naim-lab:icmp" }, { protocol: "naim-lab:tcp", port: 22 }),
    sizes: fc.constantFrom<Tree>({}, { mtu: 1400 }, { mtu: 9000, "naim-lab:ip-mtu": 8000 }),
    hop: fc.constantFrom<Tree>({ discard: [null] }, { gateway: "192.0.2.1" }, { interface: "eth0" }),
  })
  .map(({ rules, acl, servers, match, sizes, hop }): Tree => ({
    "ietf-interfaces:interfaces": { interface: [{ name: "eth0", "naim-lab:acl": acl, ...sizes }] },
    "naim-lab:acls": { acl: [{ name: acl, rule: rules.map((name) => ({ name, action: "deny", ...match })) }] },
    "naim-lab:system": { "dns-server": servers },
    "naim-lab:routes": { route: [{ vrf: "v,1", prefix: "192.0.2.0/24", ...hop }] },
  }));

it.each<ProfileOptions>([{}, { yangPatch: false }, { personality: "clixon" }])(
  "gets from any valid configuration to any other: %j",
  async (profile) => {
    const { pool, device, model, r1 } = await start(profile);
    const session = await pool.acquire(device);
    await fc.assert(
      fc.property(configs, async (wanted) => {
        await session.lock("running");
        const now = await session.read(model, "running", [[]]);
        await session.edit(model, "running", toEdits(model, diff(model, now, wanted)));
        expect(r1.running).toEqual(wanted);
      }),
      { seed: 8040, numRuns: 40, endOnFailure: true },
    );
  },
);
