import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { Commits } from "../../lab/commits.js";
import { Datastores } from "../../lab/datastores.js";
import type { Fault } from "../../lab/faults.js";
import { profileOf, type ProfileOptions } from "../../lab/profile.js";
import { needs } from "../support/needs.js";
import { connect, eth, labForTest, MTU } from "./support.js";

const ACCESS = "/naim-lab:system/management/access";
const PING = '<ping xmlns="urn:naim:lab"><destination>192.0.2.1</destination></ping>';
const NMDA = "urn:ietf:params:xml:ns:yang:ietf-netconf-nmda";
const GET_SCHEMA = '<get-schema xmlns="urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring"/>';

async function start(profile: ProfileOptions = {}) {
  const lab = await labForTest({ profile });
  return { lab, device: lab.devices.r1!, us: await connect(lab) };
}

describe("faults", () => {
  test.each<[Fault["when"], Fault["do"], string, number]>([
    ["before", "drop", "closed", 1500],
    ["after", "drop", "closed", 9000],
    ["before", "refuse", "operation-failed", 1500],
    ["after", "refuse", "operation-failed", 9000],
    ["before", "ok-but-ignore", "ok", 1500],
    ["before", "reboot", "closed", 1500],
    ["after", "reboot", "closed", 9000],
  ])("%s a commit, %s", async (when, action, answer, mtu) => {
    const { device, us } = await start();
    device.inject({ on: "commit", when, do: action });
    await us.setMtu(9000);
    expect([await us.rpc("<commit/>"), device.get(MTU)]).toEqual([answer, mtu]);
  });

  test("nth and times pick the requests, and only those carried out are counted", async () => {
    const { device, us } = await start();
    const fault = device.inject({ on: "ping", nth: 2, times: 2, do: "refuse", tag: "in-use" });
    const refused = [];
    for (let round = 0; round < 4; round++) refused.push((await us.rpc(PING)) === "in-use");
    expect([refused, fault.fired, device.calls("ping")]).toEqual([[false, true, true, false], 2, 2]);
  });

  test("the log tells a confirm from a commit, and names an action", async () => {
    const { device, us } = await start();
    await us.commitPersistent();
    await us.confirm();
    for (const body of ["<confirmed/>", "", ""]) await us.rpc(`<commit>${body}</commit>`);
    await us.rpc(
      `<action xmlns="urn:ietf:params:xml:ns:yang:1">${eth("eth0", '<reset-counters xmlns="urn:naim:lab"/>')}</action>`,
    );
    expect(device.log.map(({ name }) => name).join(" ")).toBe(
      "connect login hello commit confirm commit confirm commit reset-counters",
    );
  });

  test("a callback holds the reply while other sessions go on", async () => {
    const { lab, device, us } = await start();
    let seen;
    const look = async () => void (seen = await (await connect(lab)).rpc("<get/>"));
    device.inject({ on: "edit-config", when: "after", do: look });
    expect(await us.setMtu(9000, "running")).toBe("ok");
    expect(seen).toContain("<mtu>9000</mtu>");
  });

  test.each(["hang", "half-open"] as const)("after a %s the lock stays until the session is killed", async (action) => {
    const { lab, device, us } = await start();
    const fault = device.inject({ on: "lock", when: "after", do: action });
    const answer = us.lock("candidate");
    await expect.poll(() => fault.fired).toBe(1);
    const other = await connect(lab);
    expect(await other.lock("candidate")).toBe("lock-denied");
    await other.rpc("<kill-session><session-id>1</session-id></kill-session>");
    expect([await answer, await other.lock("candidate")]).toEqual(["closed", "ok"]);
  });

  test("a client that dies while a callback holds its reply loses its lock", async () => {
    const { device, us } = await start();
    await us.lock("candidate");
    device.inject({ on: "get", do: () => (us.channel.close(), new Promise<void>(() => {})) });
    void us.rpc("<get/>");
    await expect.poll(() => device.locks).toEqual({});
  });

  test.each([
    ["connect", "drop", /lost before handshake|ECONNRESET|EPIPE/],
    ["login", "refuse", /authentication methods failed/],
  ] as const)("a fault at %s", async (on, action, message) => {
    const { lab, device } = await start();
    device.inject({ on, do: action });
    await expect(connect(lab)).rejects.toThrow(message);
    expect((await connect(lab)).hello).toContain("<session-id>2<");
  });
});

describe("the operator", () => {
  test("a reboot loses what was not saved, and numbers sessions afresh", async () => {
    const { lab, device, us } = await start({ startup: true });
    await us.setMtu(9000, "running");
    await us.lock("candidate");
    device.reboot();
    expect([device.get(MTU), device.locks, device.sessions]).toEqual([1500, {}, []]);
    expect((await connect(lab)).hello).toContain("<session-id>1<");
  });

  test("offline, a device refuses connections and its timer runs on", async () => {
    const { lab, device, us } = await start();
    device.scaleTimers(0.0005);
    await us.setMtu(9000);
    expect(await us.commitPersistent()).toBe("ok");
    device.goOffline();
    await expect(connect(lab)).rejects.toThrow(/ECONNRESET|lost|EPIPE/);
    await expect.poll(() => device.get(MTU), { timeout: 10_000 }).toBe(1500);
    device.goOnline();
    expect(await (await connect(lab)).lock("running")).toBe("ok");
  });

  test.each([
    ["closed", "closed"],
    ["no-new-logins", "ok"],
  ])("management access %s lasts until the rollback", async (access, ownSession) => {
    const { lab, device, us } = await start();
    device.set(ACCESS, access, "candidate");
    expect([await us.commitPersistent(), await us.rpc("<discard-changes/>")]).toEqual(["ok", ownSession]);
    await expect(connect(lab)).rejects.toThrow(/ECONNRESET|lost|EPIPE/);
    device.expireCommit();
    expect(await (await connect(lab)).lock("running")).toBe("ok");
  });

  test("holds a lock for a while, and takes a link down", async () => {
    const { device, us } = await start();
    device.holdLock("running", 50);
    expect(device.locks).toEqual({ running: 0 });
    await expect.poll(() => us.lock("running")).toBe("ok");
    device.setState({ "ietf-interfaces:interfaces": { interface: [{ name: "eth0", "oper-status": "down" }] } });
    expect((await us.rpc("<get/>")).match(/(?<=<oper-status>)\w+/g)).toEqual(["down", "up"]);
  });

  test("netconfd's timer waits for a quiet second", async () => {
    const profile = profileOf({ personality: "netconfd" });
    const commits = new Commits(new Datastores((await labForTest()).model, profile, {}), profile);
    vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
    commits.commit(1, { timeout: 2 });
    for (let poll = 0; poll < 10; poll++) {
      commits.lastTraffic = performance.now();
      vi.advanceTimersByTime(500);
    }
    const starved = commits.pending;
    vi.advanceTimersByTime(500);
    vi.useRealTimers();
    expect([starved, commits.pending]).toEqual([true, false]);
  });
});

describe("kinds of device", () => {
  test.each<[ProfileOptions, string, string, string]>([
    [{ candidate: false }, "candidate:1.0", "<commit/>", "operation-not-supported"],
    [{ confirmedCommit: false }, "confirmed-commit", "<commit><confirmed/></commit>", "unknown-element"],
    [{ confirmedCommit: "1.0" }, "confirmed-commit:1.1", "<commit><persist>p</persist></commit>", "unknown-element"],
    [{ validate: false }, "validate:1.1", "<validate/>", "operation-not-supported"],
    [{ xpath: false }, "xpath:1.0", '<get><filter type="xpath" select="/*"/></get>', "operation-not-supported"],
    [{ monitoring: false }, "netconf-monitoring", GET_SCHEMA, "operation-not-supported"],
    [{ nmda: false }, "yang-library:1.1", `<get-data xmlns="${NMDA}"/>`, "operation-not-supported"],
  ])("%j", async (profile, capability, request, answer) => {
    const [full, reduced] = [await start(), await start(profile)];
    expect(full.us.hello).toContain(capability);
    expect(reduced.us.hello).not.toContain(capability);
    expect(await full.us.rpc(request)).not.toBe(answer);
    expect(await reduced.us.rpc(request)).toBe(answer);
  });

  test("with no library, the hello names every module", async () => {
    expect((await start({ yangLibrary: false })).us.hello).toContain("urn:naim:lab?module=naim-lab&amp;revision=");
  });

  test("keyboard-interactive only", async () => {
    const lab = await labForTest({ profile: { logins: ["keyboard-interactive"] } });
    await expect(connect(lab, { login: { password: lab.password } })).rejects.toThrow(/authentication/);
    expect((await connect(lab, { login: { tryKeyboard: true } })).hello).toContain("<hello");
  });

  test("a key from another lab is refused", async () => {
    const [lab, other] = [await labForTest(), await labForTest()];
    const r1 = { ...lab.inventory.r1!, key_file: other.inventory.r1!.key_file };
    await expect(connect({ ...lab, inventory: { r1 } })).rejects.toThrow(/authentication/);
  });
});

test("bad messages get an error, and bad framing ends the session", async () => {
  const { us } = await start();
  expect(await us.raw("<rpc")).toContain("malformed-message");
  expect(await us.raw('<rpc xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"><get/></rpc>')).toContain(
    "missing-attribute",
  );
  us.channel.write("\n#x\n");
  expect(await us.next()).toBe("closed");
});

test("a large reply goes out whole although the client has finished sending", async () => {
  const { device, us } = await start();
  device.set("/naim-lab:system/location", "x".repeat(5_000_000));
  const reply = us.rpc("<get/>");
  us.channel.eof();
  expect((await reply).length).toBeGreaterThan(5_000_000);
});

test.runIf(needs("libyang2-tools"))("the YANG passes yanglint", () => {
  const files = readdirSync("lab/yang", { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".yang"));
  const tree = execFileSync("yanglint", ["-f", "tree", "-p", ".", ...files], { cwd: "lab/yang", encoding: "utf8" });
  expect(tree).toContain("reset-counters");
});
