import { describe, expect, test } from "vitest";
import type { Personality } from "../../lab/profile.js";
import { connect, eth, labForTest, MTU } from "./support.js";

const NAMES = ["standard", "netconfd", "netopeer2", "clixon"] as const;

async function start(personality: Personality) {
  const lab = await labForTest({ profile: { personality } });
  return { lab, device: lab.devices.r1!, us: await connect(lab), other: await connect(lab) };
}

type Scene = Awaited<ReturnType<typeof start>>;

async function pending({ us }: Scene) {
  expect([await us.setMtu(9000), await us.commitPersistent()]).toEqual(["ok", "ok"]);
}

/** A scene, and how it ends on each of NAMES. */
const ROWS: [string, (scene: Scene) => Promise<unknown>, unknown[]][] = [
  [
    "edit, validate, commit",
    async ({ us, device }) => {
      await us.edit(eth("eth0", "<mtu>9000</mtu>") + eth("eth1", "", "delete"));
      await us.rpc("<validate><source><candidate/></source></validate>");
      await us.rpc("<commit/>");
      return device.get("/ietf-interfaces:interfaces/interface");
    },
    [9000, 1500, 9000, 9000].map((mtu) => [{ name: "eth0", enabled: true, mtu }]),
  ],
  [
    "an edit that breaks a constraint",
    ({ us }) => us.edit(eth("eth0", '<acl xmlns="urn:naim:lab">none</acl>')),
    ["ok", "data-missing", "ok", "ok"],
  ],
  [
    "the candidate after an unlock",
    async ({ us, device }) => {
      await us.lock("candidate");
      await us.setMtu(9000);
      await us.unlock("candidate");
      return device.get(MTU, "candidate");
    },
    [1500, 1500, 1500, 9000],
  ],
  [
    "a lock on a dirty candidate",
    ({ us, device }) => (device.set(MTU, 2000, "candidate"), us.lock("candidate")),
    ["lock-denied", "resource-denied", "operation-failed", "lock-denied"],
  ],
  [
    "an edit under another's lock",
    ({ us, device }) => (device.holdLock("candidate"), us.setMtu(9000)),
    ["in-use", "in-use", "lock-denied", "lock-denied"],
  ],
  [
    "extending from a new session",
    async (scene) => (await pending(scene), scene.other.rpc("<commit><confirmed/><persist-id>p</persist-id></commit>")),
    ["ok", "ok", "operation-failed", "ok"],
  ],
  [
    "new locks while a commit is pending",
    async (scene) => (
      await pending(scene),
      `${await scene.other.lock("candidate")} ${await scene.other.lock("running")}`
    ),
    ["ok lock-denied", "lock-denied lock-denied", "ok lock-denied", "ok ok"],
  ],
  [
    "a timeout while running is locked",
    async (scene) => {
      await scene.us.lock("running");
      await pending(scene);
      scene.device.expireCommit();
      return scene.device.get(MTU);
    },
    [1500, 9000, 9000, 1500],
  ],
  [
    "a cancel while running is locked",
    async (scene) => {
      await scene.us.lock("running");
      await pending(scene);
      await scene.us.rpc("<cancel-commit><persist-id>p</persist-id></cancel-commit>");
      return scene.device.get(MTU);
    },
    [1500, 9000, 1500, 1500],
  ],
  [
    "a confirm after the timeout",
    async (scene) => {
      await pending(scene);
      scene.device.expireCommit();
      return [await scene.us.confirm(), scene.device.get(MTU) as number].join();
    },
    ["invalid-value,1500", "operation-failed,1500", "invalid-value,1500", "ok,9000"],
  ],
  [
    "a wrong persist id, then the timeout",
    async (scene) => {
      await pending(scene);
      const answer = await scene.us.confirm("wrong");
      scene.device.expireCommit();
      return [answer, scene.device.get(MTU) as number].join();
    },
    ["invalid-value,1500", "invalid-value,1500", "invalid-value,1500", "ok,"],
  ],
  [
    "a confirm with others' edits in the candidate",
    async (scene) => {
      await pending(scene);
      await scene.other.setMtu(2000);
      await scene.us.confirm();
      return scene.device.get(MTU);
    },
    [2000, 2000, 2000, 9000],
  ],
  [
    "a confirm under another's lock, then the timeout",
    async (scene) => {
      await pending(scene);
      scene.device.holdLock("candidate");
      const answer = await scene.other.confirm();
      scene.device.expireCommit();
      return [answer, scene.device.get(MTU) as number].join();
    },
    ["in-use,1500", "in-use,1500", "in-use,9000", "in-use,1500"],
  ],
  [
    "a reboot while pending",
    async (scene) => (await pending(scene), scene.device.reboot(), scene.device.get(MTU)),
    [1500, 1500, 1500, 1500],
  ],
  [
    "test-only",
    async ({ us, device }) => (
      await us.setMtu(9000, "candidate", "<test-option>test-only</test-option>"),
      device.dirty
    ),
    [false, false, false, true],
  ],
  [
    "persist on a base:1.0 session",
    async ({ lab }) => (await connect(lab, { base: "1.0" })).commitPersistent(),
    ["ok", "unknown-element", "ok", "ok"],
  ],
  [
    "delete, create, commit",
    async ({ us }) => (await us.edit(eth("eth1", "", "delete") + eth("eth1", "", "create")), us.rpc("<commit/>")),
    ["ok", "operation-failed", "ok", "ok"],
  ],
  [
    "an XPath filter with the module's prefix, and with another",
    async ({ us }) => {
      const found = [];
      for (const prefix of ["if", "x"]) {
        const declaration = `xmlns:${prefix}="urn:ietf:params:xml:ns:yang:ietf-interfaces"`;
        const reply = await us.rpc(`<get><filter type="xpath" ${declaration} select="/${prefix}:interfaces"/></get>`);
        found.push(reply.includes("eth0"));
      }
      return found.join();
    },
    ["true,true", "true,false", "true,true", "true,true"],
  ],
  [
    "an apostrophe in a key",
    async ({ us }) => `${await us.edit(eth("it's"))} ${await us.rpc("<discard-changes/>")}`,
    ["ok ok", "ok closed", "ok ok", "ok ok"],
  ],
  [
    "padded strings and yang:insert",
    async ({ us, device }) => {
      const first = '<dns-server xmlns:y="urn:ietf:params:xml:ns:yang:1" y:insert="first">2.2.2.2</dns-server>';
      const body = `<location> a </location><dns-server>1.1.1.1</dns-server>${first}`;
      await us.edit(`<system xmlns="urn:naim:lab">${body}</system>`, "running");
      return Object.values(device.get("/naim-lab:system")!).join();
    },
    [" a ,2.2.2.2,1.1.1.1", "a,1.1.1.1,2.2.2.2", " a ,2.2.2.2,1.1.1.1", " a ,2.2.2.2,1.1.1.1"],
  ],
];

describe.each(ROWS)("%s", (_, play, endings) => {
  test.each(NAMES)("%s", async (name) => expect(await play(await start(name))).toEqual(endings[NAMES.indexOf(name)]));
});
