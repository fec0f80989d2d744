import { describe, expect, it, vi } from "vitest";
import { at, data, hello, model, NC, OK, refused, reply, scripted, USUAL } from "./peer.js";

const JUNOS = "http://xml.juniper.net/netconf/junos/1.0";
const LIBRARY = "urn:ietf:params:xml:ns:yang:ietf-yang-library";
const MONITORING = "urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring";
const NOTHING = reply("<data/>");

describe("the hello", () => {
  it("is a write of its own, with a declaration, no prefix and nothing after its marker", async () => {
    const { session, sent } = await scripted([OK]);
    await session.discardChanges();
    const rpc = `<?xml version="1.0" encoding="UTF-8"?><rpc xmlns="${NC}" message-id="1"><discard-changes/></rpc>`;
    expect(sent.map(String)).toEqual([
      `<?xml version="1.0" encoding="UTF-8"?>${hello(["base:1.0", "base:1.1"]).replace(/<session-id>.*<\/session-id>/, "")}]]>]]>`,
      `\n#${rpc.length}\n${rpc}\n##\n`,
    ]);
  });

  it.each([[{ capabilities: ["base:1.0"] }], [{ settings: { overrides: { base: "1.0" as const } } }]])(
    "leads to chunks only if both offer 1.1: %j",
    async (script) => {
      const { session, sent } = await scripted([OK], script);
      await session.discardChanges();
      expect(String(sent[1])).toMatch(/^<\?xml.*<\/rpc>\]\]>\]\]>$/);
    },
  );

  it.each([
    [
      "prefixed",
      hello()
        .replace(/<(\/?)/g, "<$1nc:")
        .replace("xmlns", "xmlns:nc"),
    ],
    ["after comments", `<!-- No zombies -->\n<!-- user <admin> -->\n<?xml version="1.0"?>${hello()}`],
    ["after a banner", `Welcome\r\n${hello()}`],
    ["in no namespace", hello().replace(/ xmlns="[^"]*"/, "")],
    ["padded with NULs", `\0\0\n${hello()}\0\0`],
    ["with a message-id", hello().replace("<hello", '<hello message-id="42"')],
    ["with padded capabilities", hello().replaceAll("<capability>", "<capability>\n  ")],
    ["in the other spelling", hello().replaceAll("params:netconf:capability", "params:xml:ns:netconf:capability")],
  ])("is understood %s", async (_name, text) => {
    const { session } = await scripted([], { hello: text });
    expect(session.traits).toMatchObject({ writable: ["candidate"], confirmedCommit: "persist" });
  });

  it.each([
    [refused("access-denied", { message: "too many sessions" }), "refused", /too many sessions/],
    [hello(["candidate:1.0"]), "unsupported", /no NETCONF version/],
    ["router> ", "unreachable", /not well-formed/],
    ["<other/>", "unreachable", /connect_timeout/],
  ])("fails clearly on %s", async (text, kind, message) => {
    await expect(scripted([], { hello: text, settings: { connect_timeout: 0.05 } })).rejects.toMatchObject({
      kind,
      message: expect.stringMatching(message),
    });
  });
});

describe("profiles", () => {
  it.each([
    [JUNOS, "junos"],
    ["http://cisco.com/ns/yang/Cisco-IOS-XE-native?module=Cisco-IOS-XE-native", "iosxe"],
    ["urn:nokia.com:sros:ns:yang:sr:conf?module=nokia-conf", "sros"],
    ["urn:example:other", "standard"],
  ])("are detected from %s", async (sign, name) => {
    expect((await scripted([], { capabilities: [...USUAL, sign] })).session.profile).toBe(name);
  });

  it("yield to the inventory", async () => {
    const capabilities = [...USUAL, "writable-running:1.0", JUNOS];
    const { session } = await scripted([], {
      capabilities,
      settings: { overrides: { candidate: false, confirm_in_minutes: false } },
    });
    expect(session.traits).toMatchObject({ writable: ["running"], confirmedCommit: "none" });
    expect(session.confirmTimeout(20)).toBe(20);
    expect((await scripted([], { capabilities, settings: { profile: "standard" } })).session.profile).toBe("standard");
  });

  it("hold back the first rpc from a device that is still reading our hello", async () => {
    let opened = false;
    const opening = scripted([], { capabilities: [...USUAL, "http://www.h3c.com/netconf/base:1.0"] }).then(
      () => (opened = true),
    );
    await new Promise(setImmediate);
    expect(opened).toBe(false);
    await opening;
  });

  it("wake netconfd if it sleeps on the first rpc", async () => {
    const late = (_: string, wire: any) =>
      void wire.raw(Buffer.concat([wire.frame(data("<text>t</text>").replace("ID", "1")), wire.frame(NOTHING)]));
    const { read, session, operation } = await scripted([() => {}, late, OK], { settings: { profile: "netconfd" } });
    expect(await read(at("text"))).toEqual({ "shapes:shapes": { text: "t" } });
    expect(operation(1)).toBe('<get><filter type="subtree"/></get>');
    await session.discardChanges();
  });

  it("can prefix NETCONF's own elements", async () => {
    const { session, requests } = await scripted([OK], { settings: { overrides: { element_prefix: true } } });
    await session.edit(model, "candidate", [{ operation: "delete", path: at("text") }]);
    expect(requests[0]).toContain(
      `<nc:rpc xmlns:nc="${NC}" message-id="1"><nc:edit-config><nc:target><nc:candidate/></nc:target><nc:config><shapes xmlns="urn:example:shapes"><text nc:operation="delete"/>`,
    );
  });
});

describe("the module set id", () => {
  const idOf = async (name: string, ...more: string[]) =>
    (await scripted([], { capabilities: [...USUAL, ...more], settings: { name } })).session.moduleSetId;
  const [a, b] = ["urn:a?module=a", "urn:b?module=b&features=x"];

  it("is shared by devices whose hellos list the same modules", async () => {
    expect(await idOf("r1", a, b)).toBe(await idOf("r2", b, a));
    expect(await idOf("r1", a, b)).not.toBe(await idOf("r1", a, `${b},y`));
  });

  it("is found stale when the device's content-id has moved on since the hello", async () => {
    const library = (id: number) => reply(`<data><yang-library><content-id>${id}</content-id></yang-library></data>`);
    const capabilities = [...USUAL, "yang-library:1.1?revision=2019-01-04&content-id=1"];
    const { session } = await scripted([library(1), library(1), library(2)], { capabilities });
    expect([await session.isCurrent(), await session.isCurrent()]).toEqual([true, false]);
  });

  it("follows a content-id, but never across devices", async () => {
    const library = (id: number) => `yang-library:1.1?revision=2019-01-04&content-id=${id}`;
    const first = await idOf("r1", a, library(1));
    expect(
      [await idOf("r1", a, library(1)), await idOf("r1", a, library(2)), await idOf("r2", a, library(1))].map(
        (id) => id === first,
      ),
    ).toEqual([true, false, false]);
  });
});

describe("modules", () => {
  const module = (tag: string, name: string, revision: string, more = "") =>
    `<${tag}><name>${name}</name><revision>${revision}</revision>${more}</${tag}>`;
  const schemaText = (text: string) => reply(`<data xmlns="${MONITORING}">${text}</data>`);

  it("come from the yang-library, with one revision each", async () => {
    const set = [
      module("import-only-module", "a", "2022-01-01"),
      module("module", "a", "2020-01-01", "<feature>y</feature><feature>x</feature><deviation>d</deviation>"),
      module("import-only-module", "d", "2020-01-01"),
      module("import-only-module", "t", "2021-01-01"),
      module("import-only-module", "t", "2019-01-01"),
    ];
    const library = reply(
      `<data><yang-library xmlns="${LIBRARY}"><module-set>${set.join("")}</module-set></yang-library></data>`,
    );
    const { session } = await scripted([library], {
      capabilities: [...USUAL, "urn:a?module=a&revision=2018-01-01", "urn:h?module=h&features=f"],
    });
    expect(await session.listModules()).toEqual([
      { name: "a", revision: "2020-01-01", features: ["x", "y"], implemented: true },
      { name: "d", revision: "2020-01-01", features: [], implemented: true },
      { name: "h", features: ["f"], implemented: true },
      { name: "t", revision: "2021-01-01", features: [], implemented: false },
    ]);
  });

  it("come from the hello and the schema list where there is no library", async () => {
    const schema = (name: string, namespace: string, format = "yang") =>
      `<schema><identifier>${name}</identifier><version>2020-01-01</version><format>${format}</format><namespace>${namespace}</namespace></schema>`;
    const schemas = [
      schema("a", "urn:1"),
      schema("a-part", "urn:1"),
      schema("b", "urn:2", "ncm:yang"),
      schema("c", "urn:3", "yin"),
    ];
    const state = reply(
      `<data><netconf-state xmlns="${MONITORING}"><schemas>${schemas.join("")}</schemas></netconf-state></data>`,
    );
    const capabilities = [
      ...USUAL,
      "urn:1?module=a&revision=2020-01-01&features=f",
      "urn:1?module=a&revision=2019-01-01",
    ];
    const { session } = await scripted([refused("unknown-element"), NOTHING, state], { capabilities });
    expect(await session.listModules()).toEqual([
      { name: "a", revision: "2020-01-01", features: ["f"], implemented: true },
      { name: "b", revision: "2020-01-01", features: [], implemented: true },
    ]);
  });

  it("are fetched with their imports and includes, from the device and else from yang_dir", async () => {
    const texts: Record<string, string> = {
      a: `<![CDATA[module a { /* import no; */ import "b" { prefix b; revision-date 2019-01-01; } include part; description "import no; <&>"; }]]>`,
      b: "module b { import shapes { prefix s; } import gone { prefix g; } import ../up { prefix u; } }",
      part: "&lt;![CDATA[submodule part { import b { prefix b; revision-date 2019-01-01; } }]]&gt;",
    };
    const getSchema = vi.fn((request: string) => {
      const text = texts[/<identifier>(.*?)</.exec(request)![1]!];
      return text ? schemaText(text) : refused("invalid-value");
    });
    const yang_dir = new URL("yang", import.meta.url).pathname;
    const { session } = await scripted([NOTHING, NOTHING, NOTHING, ...Array(9).fill(getSchema)], {
      settings: { yang_dir },
    });
    const { sources, missing } = await session.fetchYang([{ name: "a", features: [], implemented: true }]);
    expect(sources.map(({ file, text }) => [file, text.slice(0, 8)])).toEqual([
      ["a.yang", "module a"],
      ["b@2019-01-01.yang", "module b"],
      ["part.yang", "submodul"],
      ["shapes.yang", "module s"],
    ]);
    expect(missing).toEqual(["../up", "gone"]);
    expect(getSchema).toHaveBeenCalledTimes(5);
  });
});
