import { describe, expect, it } from "vitest";
import { parseMessage } from "../../lib/devices/netconf/parse-message.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { attributeValue } from "../../lib/model/xml/element.js";
import {
  at,
  chunk,
  data,
  model,
  NC,
  OK,
  refused,
  reply,
  rpcError,
  rule,
  scripted,
  SHAPES,
  type Answer,
} from "./peer.js";

const commit = async (answer: Answer) => (await scripted([answer])).session.commit();
const failure = (kind: string, message: RegExp) => ({ kind, message: expect.stringMatching(message) });
const warning = rpcError({ severity: "\nwarning\n", path: "[edit protocols]", message: "\nrequires 'bgp' license\n" });

describe("errors", () => {
  it("keep every field", async () => {
    const fields = {
      "app-tag": "too-many",
      path: "/a",
      message: "No\n\u009broom",
      info: "<bad-element>a</bad-element><x><n>1</n><n>2</n></x>",
    };
    await expect(commit(refused("operation-failed", fields))).rejects.toMatchObject({
      kind: "refused",
      message: "The device refused commit: No room (operation-failed, at /a).",
      rpcErrors: [
        {
          type: "protocol",
          tag: "operation-failed",
          severity: "error",
          appTag: "too-many",
          path: "/a",
          message: "No\n\u009broom",
          info: { "bad-element": "a", n: "1, 2" },
        },
      ],
    });
  });

  it("are only warnings at that severity", async () => {
    const { session } = await scripted([reply(warning)]);
    await session.commit();
    expect(session.takeWarnings()).toEqual([
      "The device warned on commit: requires 'bgp' license (at [edit protocols])",
    ]);
    expect(session.takeWarnings()).toEqual([]);
  });

  it("are all collected when nested and mixed with warnings", async () => {
    const errors = ["one", "two"].map((message) => rpcError({ severity: "error", message })).join("");
    const error = await commit(reply(`<commit-results>${warning}${warning}${errors}</commit-results><ok/>`)).catch(
      (each) => each,
    );
    expect(error).toMatchObject({ kind: "refused", message: "The device refused commit: one; two." });
    expect(error.rpcErrors).toHaveLength(4);
  });

  it("are seen in the wrong namespace", async () => {
    const answer = `<nc:rpc-reply xmlns:nc="${NC}" message-id="ID">${rpcError({ tag: "access-denied" })}</nc:rpc-reply>`;
    await expect(commit(answer)).rejects.toMatchObject(failure("refused", /access-denied/));
  });

  it("belong to the request in flight if they have no id", async () => {
    await expect(commit(refused("malformed-message").replace(' message-id="ID"', ""))).rejects.toMatchObject(
      failure("refused", /malformed-message/),
    );
  });
});

describe("a write", () => {
  it.each([
    ["prefixed", `<nc:rpc-reply xmlns:nc="${NC}" nc:message-id="ID"><nc:ok/></nc:rpc-reply>`],
    ["with xmlns twice", OK.replace(">", ` xmlns="${NC}">`)],
    [
      "with routing-engine left open",
      reply("<commit-results><routing-engine><name>re0</name><commit-success/>\n<ok/></commit-results>"),
    ],
  ])("succeeds on an ok %s", async (_name, answer) => {
    await expect(commit(answer)).resolves.toBeUndefined();
  });

  it.each<[string, Answer, RegExp]>([
    ["an empty reply", reply(""), /neither ok nor an error/],
    ["mismatched tags", reply("<a><ok/></b>"), /not well-formed/],
    ["an illegal character", reply("<ok/>\b"), /not well-formed/],
    ["a DTD", `<!DOCTYPE r [<!ENTITY a "b">]>${OK}`, /DTD/],
    ["endless nesting", reply("<a>".repeat(500)), /nests deeper than 200/],
    ["broken framing", (_, wire) => wire.raw("\n#x\n"), /chunked framing/],
    [
      "a truncated reply",
      (_, wire) => {
        wire.raw(wire.frame(OK).subarray(0, 30));
        wire.hangUp();
      },
      /lost during commit/,
    ],
    ["silence", () => {}, /No whole reply to commit came in 0.1 s.*rpc_timeout/],
  ])("has an unknown outcome after %s, and ends the session", async (_name, answer, message) => {
    const { session, requests } = await scripted([answer, OK], { settings: { rpc_timeout: 0.1 } });
    await expect(session.commit()).rejects.toMatchObject(failure("lost", message));
    expect(session.open).toBe(false);
    await expect(session.commit()).rejects.toMatchObject({ kind: "lost" });
    expect(requests).toHaveLength(1);
  });

  it("of the device's own rpc has an unknown outcome after an empty reply", async () => {
    const { session } = await scripted([reply("")]);
    await expect(session.invoke(model, [{ member: "shapes:echo" }], {})).rejects.toMatchObject({ kind: "lost" });
  });

  it("takes its own reply, past a stale one and a notification, though the device then hangs up", async () => {
    const answer: Answer = (_, wire) => {
      for (const message of [OK.replace("ID", "99"), "<notification/>", refused("data-missing")])
        wire.raw(wire.frame(message));
      wire.hangUp();
    };
    await expect(commit(answer)).rejects.toMatchObject(failure("refused", /data-missing/));
  });

  it("waits for the request before it", async () => {
    let finish = () => {};
    const { session, requests } = await scripted([(_, wire) => void (finish = () => wire.raw(wire.frame(OK))), OK]);
    const both = Promise.all([session.commit(), session.discardChanges()]);
    await new Promise(setImmediate);
    expect(requests).toHaveLength(1);
    finish();
    await both;
    expect(requests).toHaveLength(2);
  });
});

describe("a read", () => {
  const latin1: Answer = (_, wire) =>
    wire.raw(wire.frame(Buffer.from(data("<text>café</text><left>fine</left>").replace("ID", wire.id), "latin1")));

  it.each<[Answer, string]>([
    [data("<text>a\bb</text><left>fine</left>"), "a\uFFFD\uFDD0b"],
    [data("<text>a&#27;b</text><left>fine</left>"), "a\uFFFD\uFDD0b"],
    [data("<text>to <*> R&D</text><left><![CDATA[fine]]></left>"), "to <\uFDD0*> R&\uFDD0D"],
    [latin1, "caf\uFFFD\uFDD0"],
  ])("survives bad characters, but that value cannot be written back: %#", async (answer, text) => {
    const { session, read, requests } = await scripted([answer]);
    const value = (await read(at()))[SHAPES] as Tree;
    expect(value).toEqual({ text, left: "fine" });
    await expect(session.edit(model, "candidate", [{ operation: "replace", path: at(), value }])).rejects.toMatchObject(
      failure("unsupported", /could not be read exactly/),
    );
    expect([requests.length, session.open]).toEqual([1, true]);
  });

  it("drops entries that were not asked for", async () => {
    const all = data(["", "a", "b"].map((name) => `<rule><name>${name}</name></rule>`).join(""));
    const { read } = await scripted([all, all]);
    expect(await read(at(rule("")))).toEqual({ [SHAPES]: { rule: [{ name: "" }] } });
    expect(await read(at(rule("c")))).toEqual({});
  });

  it("drops nodes and values that were not asked for, at any depth", async () => {
    const entry = "<rule><name>a</name><note>n</note><other/></rule>";
    const { read } = await scripted([data(entry), data(`${entry}<text>t</text>`), data("<tag>x</tag><tag>y</tag>")]);
    expect(await read(at("rule", "name"))).toEqual({ [SHAPES]: { rule: [{ name: "a" }] } });
    expect(await read(at("text"))).toEqual({ [SHAPES]: { text: "t" } });
    expect(await read(at({ member: "tag", keys: { ".": "y" } }))).toEqual({ [SHAPES]: { tag: ["y"] } });
  });

  it("does not call an entry absent that the device spells differently", async () => {
    const { read } = await scripted([data("<rule><name>GigabitEthernet1</name></rule>")]);
    await expect(read(at(rule("Gi1")))).rejects.toMatchObject(failure("unsupported", /Gi1.*GigabitEthernet1/));
  });

  it("does not take data in an unknown wrapper for no data", async () => {
    const { read } = await scripted([reply("<configuration><a/></configuration>")]);
    await expect(read(at())).rejects.toMatchObject(failure("unsupported", /no data element/));
  });

  it("stops an endless reply at the cap", async () => {
    let bytes = 0;
    const endless: Answer = (_, wire) => {
      for (; !wire.closed(); bytes += 4096) wire.raw(chunk(Buffer.alloc(4096, "a")));
    };
    const { read } = await scripted([endless], { settings: { max_reply_mb: 1 } });
    await expect(read(at())).rejects.toMatchObject(failure("unsupported", /more than 1 MB.*max_reply_mb/));
    expect(bytes).toBeLessThanOrEqual(2 ** 20);
  });

  it("takes one chunk of 20 MB with one long text, and lets other work run meanwhile", async () => {
    const text = "é€a".repeat(3_500_000);
    const { read } = await scripted([data(`<text>${text}</text>`)]);
    let [turns, done] = [0, false];
    const reading = read(at()).finally(() => (done = true));
    for (; !done; turns++) await new Promise(setImmediate);
    expect(((await reading)[SHAPES] as Tree).text === text).toBe(true);
    expect(turns).toBeGreaterThan(50);
  });
});

describe("replies that differ only in their id", () => {
  const idOf = async (text: string) =>
    attributeValue(await parseMessage(Buffer.from(text), { isRead: true }), "message-id");

  it.for([
    '<rpc-reply message-id="ID"><ok/></rpc-reply>',
    '<?xml version="1.0"?>\n<nc:rpc-reply xmlns:nc="x"\n  message-id="ID" a="1"><ok/></nc:rpc-reply>',
    `<rpc-reply a=' message-id="1"' message-id="ID"><ok/></rpc-reply>`,
    '<rpc-reply xmlns:x="x" x:message-id="1" message-id="ID"><ok/></rpc-reply>',
  ])("each keep their own: %s", async (text) => {
    for (const id of ["1", "2", "30"]) expect(await idOf(text.replace("ID", id))).toBe(id);
  });

  it("share no repair that only a read may have", async () => {
    const damaged = Buffer.from('<rpc-reply message-id="1"><data>a & b</data></rpc-reply>');
    await parseMessage(damaged, { isRead: true });
    await expect(parseMessage(damaged, { isRead: false })).rejects.toThrow(/well-formed/);
  });
});
