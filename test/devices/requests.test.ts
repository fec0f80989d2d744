import { describe, expect, it } from "vitest";
import type { Edit } from "../../lib/model/data/edit.js";
import { modelFrom } from "../support/model.js";
import { at, data, model, NC, OK, refused, reply, rule, scripted, SHAPES, USUAL } from "./peer.js";

const NS = 'xmlns="urn:example:shapes"';
const MONITORING = "urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring";
const NOTHING = reply("<data/>");
const sessions = (...entries: [number, string][]) =>
  reply(
    `<data><netconf-state xmlns="${MONITORING}"><sessions>${entries.map(([id, time]) => `<session><session-id>${id}</session-id><username>admin</username><login-time>${time}</login-time></session>`).join("")}</sessions></netconf-state></data>`,
  );

describe("reads", () => {
  it("merge their paths into one filter", async () => {
    const { read, operation } = await scripted([NOTHING]);
    await read(
      at(rule(`a'"/,`), "note"),
      at("text"),
      at("rule", "note"),
      at(rule("b"), "name"),
      at(rule("c")),
      at(rule("c"), "note"),
      at({ member: "tag", keys: { ".": "x" } }),
    );
    expect(operation(0)).toBe(
      `<get-config><source><running/></source><filter type="subtree"><shapes ${NS}><rule><name/><note/></rule><rule><name>a'"/,</name><note/></rule>` +
        "<rule><name>b</name><name/></rule><rule><name>c</name></rule><text/><tag/></shapes></filter></get-config>",
    );
  });

  it("are always filtered, and are not sent for no paths", async () => {
    const { read, requests, operation } = await scripted([NOTHING]);
    expect([await read(), await read([])]).toEqual([{}, {}]);
    expect(requests).toHaveLength(1);
    expect(operation(0)).toContain(`<filter type="subtree"><shapes ${NS}/></filter>`);
  });

  it.each([
    ["basic-mode=report-all&also-supported=trim,explicit", "explicit"],
    ["basic-mode=trim", "trim"],
    ["basic-mode=report-all", undefined],
  ])("leave defaults out as far as %s allows", async (modes, mode) => {
    const { read, operation } = await scripted([NOTHING], { capabilities: [...USUAL, `with-defaults:1.0?${modes}`] });
    await read(at());
    expect(/<with-defaults[^>]*>(.*?)</.exec(operation(0)!)?.[1]).toBe(mode);
  });

  const NMDA = { capabilities: [...USUAL, "yang-library:1.1?content-id=1"] };

  it("use get-data for the datastores that the yang-library lists", async () => {
    const listed = [
      ["ietf-datastores", "intended"],
      ["ietf-datastores", "running"],
      ["ietf-factory-default", "factory-default"],
    ]
      .map(
        ([module, name]) =>
          `<datastore><name xmlns:d="urn:ietf:params:xml:ns:yang:${module}">d:${name}</name></datastore>`,
      )
      .concat('<datastore><name xmlns:v="urn:vendor:stores">v:fast</name></datastore>');
    const library = reply(`<data><yang-library>${listed.join("")}</yang-library></data>`);
    const { session, operation } = await scripted([library, data("<text>a</text>"), data("<text>a</text>")], NMDA);
    expect(session.traits.readable).toEqual([
      "running",
      "candidate",
      "operational",
      "factory-default",
      "intended",
      "stores:fast",
    ]);
    for (const datastore of ["operational", "stores:fast"])
      expect(await session.read(model, datastore, [at()])).toEqual({ [SHAPES]: { text: "a" } });
    expect(operation(1)).toMatch(/^<get-data .*ietf-datastores">ds:operational<\/datastore><subtree-filter><shapes /);
    expect(operation(2)).toContain('<datastore xmlns:ds="urn:vendor:stores">ds:fast</datastore>');
  });

  it("and writes reach a vendor's datastore by its identity, but only when it is named", async () => {
    const library = reply(
      '<data><yang-library><datastore><name xmlns:v="urn:vendor:stores">v:fast</name></datastore></yang-library></data>',
    );
    const { session, operation } = await scripted([library, OK, OK], NMDA);
    expect(session.traits.writable).toEqual(["candidate", "stores:fast"]);
    await session.lock("stores:fast");
    await session.edit(model, "stores:fast", [{ operation: "merge", path: at("text"), value: "a" }]);
    expect(operation(1)).toMatch(/^<lock><target><datastore [^>]*ietf-netconf-nmda[^>]*>ds:fast</);
    expect(operation(2)).toMatch(
      /^<edit-data [^>]*><datastore xmlns:ds="urn:vendor:stores">ds:fast<\/datastore><config>/,
    );
    const readOnly = await scripted([library], { ...NMDA, settings: { overrides: { candidate: false } } });
    expect(readOnly.session.traits.writable).toEqual([]);
  });

  it("use get on a device that refuses the get-data that it announced", async () => {
    const { session, operation } = await scripted([refused("operation-not-supported"), data("<text>a</text>")], NMDA);
    expect(await session.read(model, "operational", [at()])).toEqual({ [SHAPES]: { text: "a" } });
    expect(operation(1)).toMatch(/^<get>/);
  });

  it("refuse a datastore that the device lacks", async () => {
    const { session, requests } = await scripted([]);
    await expect(session.read(model, "startup", [at()])).rejects.toMatchObject({ kind: "unsupported" });
    await expect(session.edit(model, "running", [{ operation: "remove", path: at() }])).rejects.toMatchObject({
      kind: "unsupported",
    });
    expect(requests).toEqual([]);
  });
});

describe("edits", () => {
  const config = async (...edits: Edit[]) =>
    (await scripted([])).session
      .showEdit(model, "candidate", edits)
      .replace(/^.*<shapes [^>]*>|<\/shapes>.*$| xmlns:\w+="[^"]*"/gs, "");

  it("are sent as shown: parameters in order, keys first, the operation and the identity qualified", async () => {
    const { session, requests, operation } = await scripted([OK], {
      capabilities: [...USUAL, "rollback-on-error:1.0"],
    });
    const edits: Edit[] = [
      { operation: "create", path: at({ member: "pair", keys: { b: 1, c: "shapes:red" } }), value: { a: "x\r", b: 1 } },
    ];
    const shown = session.showEdit(model, "candidate", edits);
    await session.edit(model, "candidate", edits);
    expect(requests).toEqual([shown]);
    expect(operation(0)).toBe(
      `<edit-config><target><candidate/></target><error-option>rollback-on-error</error-option><config><shapes ${NS}>` +
        `<pair xmlns:nc="${NC}" nc:operation="create"><c xmlns:shapes="urn:example:shapes">shapes:red</c><b>1</b><a>x&#13;</a></pair></shapes></config></edit-config>`,
    );
  });

  it("name each entry once, and place it after the entry that it follows", async () => {
    expect(
      await config(
        { operation: "remove", path: at(rule("b"), "note") },
        { operation: "create", path: at(rule("it's")), value: {}, insert: "first" },
        { operation: "merge", path: at(rule("b")), insert: rule("it's") },
        {
          operation: "merge",
          path: at({ member: "step", keys: { ".": "y" } }),
          insert: { member: "step", keys: { ".": "x" } },
        },
      ),
    ).toBe(
      `<rule nc:operation="create" yang:insert="first"><name>it's</name></rule>` +
        `<rule nc:operation="merge" yang:insert="after" yang:key="[shapes:name=&quot;it's&quot;]"><name>b</name><note nc:operation="remove"/></rule>` +
        '<step nc:operation="merge" yang:insert="after" yang:value="x">y</step>',
    );
  });

  it("keep their order when one node is written twice", async () => {
    expect(
      await config(
        { operation: "delete", path: at(rule("a")) },
        { operation: "merge", path: at(rule("a"), "note"), value: "n" },
      ),
    ).toBe(
      '<rule nc:operation="delete"><name>a</name></rule><rule><name>a</name><note nc:operation="merge">n</note></rule>',
    );
  });

  it.each<Edit>([
    { operation: "delete", path: at(rule("a"), "name") },
    { operation: "delete", path: at("rule") },
    { operation: "replace", path: [], value: {} },
    { operation: "merge", path: at("text"), value: "\0" },
    { operation: "merge", path: at(rule("a")), insert: rule(`'"`) },
  ])("refuse what NETCONF cannot say: %#", async (edit) => {
    await expect(config(edit)).rejects.toMatchObject({ kind: "unsupported" });
  });
});

it("sends an action within its ancestors", async () => {
  const boxes =
    modelFrom(`module b { yang-version 1.1; namespace "urn:b"; prefix b; list box { key id; leaf id { type string; }
    action open { input { leaf force { type boolean; } } output { leaf tries { type uint8; } } } } }`);
  const { session, operation } = await scripted([reply('<tries xmlns="urn:b">2</tries>'), OK]);
  const path = [{ member: "b:box", keys: { id: "1" } }, { member: "open" }];
  expect([await session.invoke(boxes, path, { force: true }), await session.invoke(boxes, path, {})]).toEqual([
    { tries: 2 },
    {},
  ]);
  expect(operation(0)).toBe(
    '<action xmlns="urn:ietf:params:xml:ns:yang:1"><box xmlns="urn:b"><id>1</id><open><force>true</force></open></box></action>',
  );
});

it("takes any reply to a probe as a sign of life", async () => {
  const { session } = await scripted([refused("unknown-element"), (_, wire) => wire.hangUp()]);
  await session.probe();
  await expect(session.probe()).rejects.toMatchObject({ kind: "lost" });
});

describe("locks", () => {
  it.each(["lock-denied", "in-use", "resource-denied", "operation-failed"])(
    "are busy on %s, and nothing else is sent",
    async (tag) => {
      const { session, requests } = await scripted([refused(tag)]);
      await expect(session.lock("candidate")).rejects.toMatchObject({ kind: "busy" });
      expect([requests.length, session.holdsLock]).toEqual([1, false]);
    },
  );

  it("name a holder that the device gives only as an id", async () => {
    const { session } = await scripted([refused("lock-denied", { info: "<session-id>12</session-id>" })]);
    await expect(session.lock("candidate")).rejects.toThrow(/locked by session 12\./);
  });

  it("make an edit busy too, but a denied lock is a refusal", async () => {
    const { session } = await scripted([refused("lock-denied"), refused("access-denied")]);
    await expect(session.edit(model, "candidate", [{ operation: "remove", path: at() }])).rejects.toMatchObject({
      kind: "busy",
    });
    await expect(session.lock("running")).rejects.toMatchObject({ kind: "refused" });
  });

  it("are skipped only if the inventory says so", async () => {
    const lacking = await scripted([refused("operation-not-supported")]);
    await expect(lacking.session.lock("running")).rejects.toMatchObject({
      kind: "unsupported",
      message: expect.stringContaining("overrides.lock"),
    });
    const { session, requests } = await scripted([], { settings: { overrides: { lock: false } } });
    await session.lock("running");
    await session.unlock("running");
    expect(requests).toEqual([]);
  });

  it("give only a warning when the unlock is refused", async () => {
    const { session } = await scripted([OK, refused("operation-failed", { message: "not the holder" })]);
    await session.lock("candidate");
    await session.unlock("candidate");
    expect([session.takeWarnings(), session.holdsLock]).toEqual([[expect.stringContaining("not the holder")], true]);
  });
});

describe("commits", () => {
  const pending = "<commit><confirmed/><confirm-timeout>20</confirm-timeout>";

  it.each([
    [
      USUAL,
      [
        `${pending}<persist>p</persist></commit>`,
        "<commit><persist-id>p</persist-id></commit>",
        "<cancel-commit><persist-id>p</persist-id></cancel-commit>",
      ],
    ],
    [
      ["base:1.1", "candidate:1.0", "confirmed-commit:1.0"],
      [`${pending}</commit>`, "<commit/>", "<close-session/>"],
    ],
    [
      ["base:1.0", "candidate:1.0", "confirmed-commit:1.1"],
      [`${pending}</commit>`, "<commit/>", "<close-session/>"],
    ],
  ])("use what %j offers", async (capabilities, expected) => {
    const { session, operation } = await scripted([OK, OK, OK], { capabilities });
    await session.commit({ timeout: 20, persistId: "p" });
    await session.confirm("p");
    await session.cancelCommit("p");
    expect([0, 1, 2].map(operation)).toEqual(expected);
  });

  it("are never made plain when a confirmed one was asked for", async () => {
    const { session } = await scripted([OK], { capabilities: ["base:1.1", "candidate:1.0"] });
    await expect(session.commit({ timeout: 20, persistId: "p" })).rejects.toMatchObject({ kind: "unsupported" });
  });

  it("count whole minutes on Junos, and at least two", async () => {
    const { session, operation } = await scripted([OK], { settings: { profile: "junos" } });
    expect([20, 120, 121].map((seconds) => session.confirmTimeout(seconds))).toEqual([120, 120, 180]);
    await session.commit({ timeout: 20, persistId: "p" });
    expect(operation(0)).toContain("<confirm-timeout>120<");
  });

  it.each([
    [["startup:1.0"], OK, "<copy-config><target><startup/></target><source><running/></source></copy-config>"],
    [
      ["http://cisco.com/ns/yang/Cisco-IOS-XE-native", "http://cisco.com/yang/cisco-ia?module=cisco-ia"],
      reply("<result>Saved</result>"),
      '<save-config xmlns="http://cisco.com/yang/cisco-ia"/>',
    ],
  ])("are saved from running with %j", async (more, answer, expected) => {
    const { session, operation } = await scripted([answer], { capabilities: [...USUAL, ...more] });
    await session.saveStartup();
    expect([session.traits.startup, operation(0)]).toEqual([true, expected]);
  });
});

describe("evicting", () => {
  const NOON = "2027-01-01T12:00:00Z";
  const earlier = { id: "3", username: "admin", loginTime: NOON };
  const [both, alone] = [sessions([7, NOON], [3, "2027-01-01T13:00:00+01:00"]), sessions([7, NOON])];

  it.each([
    ["waits until the killed session has gone", [both, OK, both, both, alone], true, 1],
    ["kills nothing that has gone", [alone], true, 0],
    ["kills no later session with the same id", [sessions([7, NOON], [3, "2027-01-02T00:00:00Z"])], true, 0],
    ["cannot tell without monitoring", [refused("unknown-element")], false, 0],
    ["cannot tell from a list that hides sessions", [NOTHING], false, 0],
  ])("%s", async (_name, answers, result, kills) => {
    const { session, requests } = await scripted([...answers]);
    expect(await session.evict(earlier)).toBe(result);
    expect([requests.length, requests.filter((each) => each.includes("<kill-session>")).length]).toEqual([
      answers.length,
      kills,
    ]);
  });

  it("knows its own session after one request", async () => {
    const { session, requests } = await scripted([alone]);
    await session.identity();
    expect([await session.identity(), requests.length]).toEqual([{ id: "7", username: "admin", loginTime: NOON }, 1]);
  });
});
