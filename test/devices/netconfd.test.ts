import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Device } from "../../lib/config/device-settings.js";
import { SessionPool } from "../../lib/devices/pool.js";
import type { Session } from "../../lib/devices/session.js";
import { diff, toEdits } from "../../lib/model/data/diff.js";
import type { Edit } from "../../lib/model/data/edit.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { modelOf } from "../../lib/model/open-model.js";
import type { Model } from "../../lib/model/schema.js";
import { compileYang } from "../../lib/yang/compile.js";
import { needs } from "../support/needs.js";
import { startNetconfd, type Netconfd, type NetconfdOptions } from "../support/netconfd.js";

const available = needs("netconfd", "openssh-server", "python3-ncclient");
const yangDir = fileURLToPath(new URL("yang", import.meta.url));

const INTERFACES = "ietf-interfaces:interfaces";
const SHAPES = "shapes:shapes";
const steps = (...members: string[]) => members.map((member) => ({ member }));
const iface = (name: string, ...rest: string[]) => [
  { member: INTERFACES },
  { member: "interface", keys: { name } },
  ...steps(...rest),
];
const interfaces = (...entries: Tree[]) => ({ [INTERFACES]: { interface: entries } });
const ethernet = (name: string, more: Tree = {}) => ({ name, type: "iana-if-type:ethernetCsmacd", ...more });

async function modelOfDevice(session: Session) {
  const modules = await session.listModules();
  const { sources, missing } = await session.fetchYang(modules);
  const { documents, problems } = compileYang(sources, { modules });
  expect({ missing, problems }).toEqual({ missing: [], problems: [] });
  return modelOf(documents);
}

function useNetconfd(options: Partial<NetconfdOptions>) {
  const pool = new SessionPool();
  const context = {
    pool,
    lab: undefined as unknown as Netconfd,
    session: undefined as unknown as Session,
    model: undefined as unknown as Model,
    device: (name = "dev1"): Device => ({ ...context.lab.devices[name], name, groups: [], rpc_timeout: 20 }),
    read: (...paths: Edit["path"][]) => context.session.read(context.model, "running", paths),
    async write(edits: Edit[]) {
      const { session, model } = context;
      const datastore = session.traits.writable[0]!;
      await session.lock(datastore);
      try {
        await session.edit(model, datastore, edits);
        if (datastore === "candidate") await session.commit();
      } finally {
        await session.unlock(datastore);
      }
    },
  };
  beforeAll(async () => {
    context.lab = await startNetconfd({ count: 1, yangDir, ...options });
    context.session = await pool.acquire(context.device());
    context.model = await modelOfDevice(context.session);
    await context.write(
      ["eth0", "eth1"].map((name) => ({
        operation: "create",
        path: iface(name),
        value: ethernet(name, { description: "seed" }),
      })),
    );
  });
  afterAll(async () => {
    await pool.close();
    await context.lab?.stop();
  });
  return context;
}

describe.runIf(available).each([
  ["candidate", {}, { writable: ["candidate"], confirmedCommit: "persist", startup: false }],
  ["running", { mode: "running" }, { writable: ["running"], confirmedCommit: "none", startup: false }],
  ["startup", { mode: "startup" }, { writable: ["candidate"], confirmedCommit: "persist", startup: true }],
  ["running-startup", { mode: "running-startup" }, { writable: ["running"], confirmedCommit: "none", startup: true }],
  ["base 1.0", { args: "--protocols=netconf1.0" }, { writable: ["candidate"], confirmedCommit: "session" }],
  ["report-all", { args: "--default-style=report-all" }, { writable: ["candidate"] }],
  ["trim", { args: "--default-style=trim" }, { writable: ["candidate"] }],
  ["NMDA", { nmda: true }, { readable: ["running", "candidate", "operational"] }],
] as const)("netconfd: %s", (_name, options, traits) => {
  const lab = useNetconfd(options);

  it("has the traits that it announces", () => {
    expect(lab.session.traits).toMatchObject(traits);
  });

  it("takes each shape of data, and its exact undo", async () => {
    const first = {
      text: "AT&T; &amp; <b> ]]>]]> é€😀\r\n##\n.",
      count: "18446744073709551615",
      ratio: "1.5",
      flag: [null],
      colour: "shapes:red",
      tag: ["a", "b"],
      lamp: {},
      pair: [{ a: "x", b: 1, c: "shapes:blue" }],
      left: "l",
    };
    const second = { text: "t", tag: ["b", "c"], lamp: { watts: 9 }, pair: [{ b: 2, c: "shapes:blue" }], right: "r" };
    let current: Tree = {};
    for (const next of [{ [SHAPES]: first }, { [SHAPES]: second }, { [SHAPES]: first }, {}] as Tree[]) {
      await lab.write(toEdits(lab.model, diff(lab.model, current, next)));
      expect((current = await lab.read(steps(SHAPES)))).toEqual(next);
    }
  });

  it("orders entries, and restores their order", async () => {
    const ordered = (names: string) => ({
      [SHAPES]: { text: "kept", step: names.split(""), rule: names.split("").map((name) => ({ name })) },
    });
    let current: Tree = {};
    for (const next of [ordered("abc"), ordered("bc"), ordered("abc"), ordered("cab"), ordered("cdab"), {}]) {
      await lab.write(toEdits(lab.model, diff(lab.model, current, next)));
      expect((current = await lab.read(steps(SHAPES)))).toEqual(next);
    }
  });

  it("replaces an entry, and removes what may be absent", async () => {
    await lab.write([
      { operation: "remove", path: iface("absent") },
      { operation: "replace", path: iface("eth1"), value: ethernet("eth1", { enabled: false }) },
    ]);
    const { running } = JSON.parse(await lab.lab.witness("dump")).dev1;
    expect(running.eth1).toMatchObject({ description: null, enabled: "false" });
    expect(Object.keys(running)).toEqual(["eth0", "eth1"]);
  });

  it("refuses a failing edit whole, with every field of the error", async () => {
    const failing = lab.write([
      { operation: "merge", path: iface("eth0", "description"), value: "never" },
      { operation: "create", path: iface("eth1"), value: ethernet("eth1") },
    ]);
    await expect(failing).rejects.toMatchObject({
      kind: "refused",
      rpcErrors: [
        { type: "application", tag: "data-exists", severity: "error", path: expect.stringContaining("eth1") },
      ],
    });
    expect(await lab.read(iface("eth0", "description"))).toEqual(interfaces({ name: "eth0", description: "seed" }));
  });

  it.runIf("confirmedCommit" in traits && traits.confirmedCommit !== "none")(
    "confirms and cancels a commit",
    async () => {
      const path = iface("eth0", "description");
      const pending = async (value: string) => {
        await lab.session.lock("candidate");
        await lab.session.edit(lab.model, "candidate", [{ operation: "merge", path, value }]);
        await lab.session.commit({ timeout: 60, persistId: value });
        expect(await lab.read(path)).toEqual(interfaces({ name: "eth0", description: value }));
      };
      await pending("kept");
      await lab.session.confirm("kept");
      await lab.session.unlock("candidate");
      await pending("dropped");
      await lab.session.cancelCommit("dropped");
      await lab.session.close();
      lab.session = await lab.pool.acquire(lab.device());
      expect(await lab.read(path)).toEqual(interfaces({ name: "eth0", description: "kept" }));
    },
  );

  it.runIf("startup" in traits && traits.startup)("saves to startup", async () => {
    const saved = () => lab.session.read(lab.model, "startup", [iface("new", "name")]);
    await lab.write([{ operation: "create", path: iface("new"), value: ethernet("new") }]);
    expect(await saved()).toEqual({});
    await lab.session.saveStartup();
    expect(await saved()).toEqual(interfaces({ name: "new" }));
  });
});

describe.runIf(available)("netconfd", () => {
  const lab = useNetconfd({ count: 2 });

  it("tells whether an entry exists from a key or an absent leaf, and gives no more", async () => {
    for (const leaf of ["name", "enabled"])
      expect(await lab.read(iface("eth0", leaf), iface("eth9", leaf))).toEqual(interfaces({ name: "eth0" }));
  });

  it("reads a leaf of every entry together with one whole entry, in the device's order", async () => {
    expect(await lab.read(iface("eth1"), steps(INTERFACES, "interface", "type"))).toEqual(
      interfaces(ethernet("eth0"), ethernet("eth1", { description: "seed" })),
    );
  });

  it("tells whether a presence container exists from an absent leaf", async () => {
    const watts = steps(SHAPES, "lamp", "watts");
    expect(await lab.read(watts)).toEqual({});
    for (const value of [{}, { label: "on" }] as Tree[]) {
      await lab.write([{ operation: "merge", path: steps(SHAPES, "lamp"), value }]);
      expect(await lab.read(watts)).toEqual({ [SHAPES]: { lamp: {} } });
    }
  });

  it("tells a default that was set from one that was not", async () => {
    const level = steps(SHAPES, "level");
    expect(await lab.read(level)).toEqual({});
    await lab.write([{ operation: "merge", path: level, value: 3 }]);
    expect(await lab.read(level)).toEqual({ [SHAPES]: { level: 3 } });
  });

  it.each(["netconfd", "standard"] as const)("reads 10,000 paths at once with the profile %s", async (profile) => {
    const session = await lab.pool.login({ ...lab.device(), profile, overrides: { hello_pause: 0.3 } });
    const paths = Array.from({ length: 10_000 }, (_, n) => iface(`eth${n + 1}`, "description"));
    expect(await session.read(lab.model, "running", paths)).toEqual(interfaces({ name: "eth1", description: "seed" }));
  });

  it("reads whole datastores and state, and has no templates for nodes", async () => {
    const { session, model } = lab;
    expect(await lab.read([])).toHaveProperty([INTERFACES, "interface", 1, "name"], "eth1");
    expect(await session.read(model, "operational", [[]])).toHaveProperty([
      "ietf-netconf-monitoring:netconf-state",
      "sessions",
    ]);
    expect(model.topLevel.filter(({ member }) => member.startsWith("yuma-ncx:"))).toEqual([]);
  });

  it("decodes the output of an rpc", async () => {
    expect(await lab.session.invoke(lab.model, steps("yuma-mysession:get-my-session"), {})).toMatchObject({
      "with-defaults": "explicit",
    });
  });

  it.each<Omit<Edit, "operation">>([
    { path: iface("it's"), value: ethernet("it's") },
    { path: steps(INTERFACES), value: { interface: [ethernet("it's")] } },
    { path: [{ member: SHAPES }, { member: "tag", keys: { ".": "it's" } }] },
    { path: steps(SHAPES, "extra"), value: { a: ["1", "2"] } },
  ])("is not sent edit %# of those that would crash it", async (edit) => {
    await expect(lab.write([{ operation: "merge", ...edit }])).rejects.toMatchObject({ kind: "unsupported" });
    expect(await lab.read(iface("it's"))).toEqual({});
  });

  it("finds an entry whose key is an identity", async () => {
    const pair = (c: string) => [{ member: SHAPES }, { member: "pair", keys: { c, b: 1 } }];
    await lab.write([{ operation: "create", path: pair("shapes:red"), value: { a: "x" } }]);
    expect(await lab.read(pair("shapes:red"))).toEqual({ [SHAPES]: { pair: [{ c: "shapes:red", b: 1, a: "x" }] } });
    expect(await lab.read(pair("shapes:blue"))).toEqual({});
  });

  it("gives its YANG any number of times", async () => {
    for (let round = 0; round < 3; round++)
      expect((await modelOfDevice(lab.session)).module("shapes")?.prefix).toBe("sh");
  });

  it("answers the first rpc of many sessions opened at once", async () => {
    const sessions = Array.from({ length: 20 }, async () => {
      const session = await lab.pool.login(lab.device());
      return session.identity().finally(() => session.close());
    });
    expect(new Set((await Promise.all(sessions)).map(({ id }) => id)).size).toBe(20);
  });

  it("names the holder of a lock, and evicts it only on proof", async () => {
    const rival = await lab.pool.login(lab.device());
    const identity = await rival.identity();
    await rival.lock("candidate");
    const busy = {
      kind: "busy",
      message: expect.stringContaining(`session ${identity.id} (user ${identity.username} from 127.0.0.1)`),
    };
    await expect(lab.session.lock("candidate")).rejects.toMatchObject(busy);

    expect(await lab.session.evict({ ...identity, loginTime: "2001-01-01T00:00:00Z" })).toBe(true);
    expect(await lab.session.evict({ id: identity.id, username: identity.username })).toBe(false);
    await expect(lab.session.lock("candidate")).rejects.toMatchObject(busy);

    expect(await lab.session.evict(identity)).toBe(true);
    await lab.write([]);
    await expect(rival.discardChanges()).rejects.toMatchObject({ kind: "lost" });
  });

  it("is busy while the candidate is dirty", async () => {
    await lab.lab.witness("dirty", "dev1");
    await expect(lab.session.lock("candidate")).rejects.toMatchObject({
      kind: "busy",
      message: expect.stringContaining("uncommitted"),
    });
  });

  it("has one module set id for like devices, also after a restart, and another once the modules change", async () => {
    const idOf = async (name: string) => (await lab.pool.acquire(lab.device(name))).moduleSetId;
    const before = lab.session.moduleSetId;
    expect(await idOf("dev2")).toBe(before);
    await lab.lab.restart({ count: 1 });
    expect(await idOf("dev1")).toBe(before);
    await lab.lab.restart({ count: 1, args: "--module=ietf-routing" });
    expect(await idOf("dev1")).not.toBe(before);
  });
});
