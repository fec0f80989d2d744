import { describe, expect, it } from "vitest";
import { makeCertificates } from "../../lab/restconf/certificates.js";
import type { Edit } from "../../lib/model/data/edit.js";
import { type Answer, error, httpsPeer, LIBRARY, library, offering, send } from "./https-peer.js";
import { at, model, rule, SHAPES } from "./peer.js";

const shapes = (content: object) => send(200, { [SHAPES]: content });
const DONE = send(204);
const ECHO = [{ member: "shapes:echo" }];
const setText: Edit = { operation: "merge", path: at("text"), value: "a" };
const remove = (...steps: Parameters<typeof at>): Edit => ({ operation: "remove", path: at(...steps) });
const hangUp: Answer = (response) => response.destroy();

describe("connecting", () => {
  it("sends nothing to a server whose certificate is not trusted", async () => {
    let asked = 0;
    const { pool, device, file, server } = await httpsPeer([]);
    server.on("request", () => asked++);
    const cases = [
      [{ ca_file: undefined }, /Set ca_file/],
      [{ ca_file: file("other.pem", makeCertificates("127.0.0.1", "admin").ca) }, /Set ca_file/],
      [{ ca_file: file("empty.pem", "") }, /no certificate/],
      [{ server_name: "other.example" }, /Set server_name/],
    ] as const;
    for (const [settings, message] of cases)
      await expect(pool.acquire({ ...device, ...settings })).rejects.toMatchObject({
        kind: "host-key",
        message: expect.stringMatching(message),
      });
    expect(asked).toBe(0);
  });

  it("goes to no other origin, whatever a link, a location or a redirect says", async () => {
    const other = await httpsPeer([]);
    const elsewhere = `https://127.0.0.1:${other.device.port}`;
    const redirect = send(307, undefined, { location: `${elsewhere}/x` });
    const { open, lines } = await httpsPeer([send(200, "module a {}"), redirect, redirect], {
      "/.well-known/host-meta": send(200, `<XRD><Link rel='restconf' href='${elsewhere}/restconf/'/></XRD>`),
      [LIBRARY]: library(
        { name: "a", location: [`${elsewhere}/a`] },
        { name: "b", location: `${elsewhere.slice(6)}/b` },
      ),
    });
    const session = await open();
    expect(await session.fetchYang(await session.listModules())).toEqual({
      sources: [{ file: "a.yang", text: "module a {}" }],
      missing: ["b"],
    });
    await expect(session.read(model, "running", [at()])).rejects.toThrow(/redirects/);
    expect(lines().slice(0, 2)).toEqual(["GET /a", "GET /b"]);
    expect(other.seen.connections).toBe(0);
  });

  it.each([
    [send(200, "<data/>", { "content-type": "application/yang.data+xml" }), /yang\.data\+xml, a draft of RESTCONF/],
    [send(200, "<data/>", { "content-type": "application/yang-data+xml" }), /answers with application\/yang-data\+xml/],
    [send(406), /HTTP 406/],
  ])("names a dialect that it does not speak: %#", async (answer, message) => {
    await expect((await httpsPeer([], { [LIBRARY]: answer })).open()).rejects.toThrow(message);
  });

  it("refuses to pass by a jump host", async () => {
    await expect((await httpsPeer([], {}, { jump: "bastion" })).open()).rejects.toThrow(/jump host/);
  });

  it("keeps one connection, and takes up a rotated token but repeats no refused one", async () => {
    const denied = error(401, "access-denied");
    const { open, file, requests, seen } = await httpsPeer([denied, shapes({}), denied]);
    const session = await open();
    file("token", "second");
    await session.read(model, "running", [at()]);
    await expect(session.read(model, "running", [at()])).rejects.toMatchObject({ kind: "login" });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer first",
      "Bearer second",
      "Bearer second",
    ]);
    expect([seen.connections, session.open]).toEqual([1, false]);
    expect(JSON.stringify(session.takeTranscript())).not.toMatch(/first|second/);
  });

  it("notices new modules after a restart, though the library's id stays", async () => {
    const { open, routes, server } = await httpsPeer([]);
    const session = await open();
    expect(await session.isCurrent()).toBe(true);
    routes[LIBRARY] = library({ name: "shapes", revision: "2028-01-01" });
    server.closeAllConnections();
    expect(await session.isCurrent()).toBe(false);
  });
});

describe("a read", () => {
  const readFrom = async (answers: Answer[], paths: Edit["path"][], fixed = {}) => {
    const { open, lines } = await httpsPeer(answers, fixed);
    return { tree: await (await open()).read(model, "running", paths), lines: lines() };
  };

  it("encodes each key alone, in the order of the key statement", async () => {
    const paths = [at(rule("a,b/c %2C'é")), at({ member: "pair", keys: { b: 1, c: "shapes:red" } })];
    const { tree, lines } = await readFrom([error(404, "invalid-value"), DONE], paths);
    expect(tree).toEqual({});
    expect(lines).toEqual([
      "GET /shapes:shapes/rule=a%2Cb%2Fc%20%252C%27%C3%A9?content=config",
      "GET /shapes:shapes/pair=shapes%3Ared,1?content=config",
    ]);
  });

  it("normalises lists, names and values by the schema, and keeps what the schema lacks", async () => {
    const content = {
      rule: { name: 7 },
      tag: "x",
      "shapes:count": 5,
      colour: "red",
      lamp: [null],
      "@text": {},
      odd: 1,
    };
    expect((await readFrom([shapes(content)], [at()])).tree).toEqual({
      [SHAPES]: { rule: [{ name: "7" }], tag: ["x"], count: "5", colour: "shapes:red", lamp: {}, odd: 1 },
    });
  });

  it("asks for the parent of a leaf, of a list without keys and of an empty key", async () => {
    const paths = [at("level"), at("rule", "name"), at(rule(""))];
    const { tree, lines } = await readFrom([shapes({ text: "t", rule: [{ name: "a", note: "n" }] })], paths);
    expect([tree, lines]).toEqual([{ [SHAPES]: { rule: [{ name: "a" }] } }, ["GET /shapes:shapes?content=config"]]);
  });

  it("takes one request for 10,000 entries", async () => {
    const entries = Array.from({ length: 10_000 }, (_, index) => ({ name: `r${index}` }));
    const paths = entries.map(({ name }) => at(rule(name)));
    const { tree, lines } = await readFrom([shapes({ rule: [...entries, { name: "other" }] })], paths);
    expect([tree, lines.length]).toEqual([{ [SHAPES]: { rule: entries } }, 1]);
  });

  it("does not call an entry absent that the device spells differently", async () => {
    const answer = send(200, { "shapes:rule": [{ name: "Gigabit1" }] });
    await expect(readFrom([answer], [at(rule("Gi1"))])).rejects.toThrow(/Gi1.*Gigabit1/);
  });

  it("does not take a web server's 404 page for absent data", async () => {
    await expect(readFrom([send(404, "<html/>", { "content-type": "text/html" })], [at()])).rejects.toThrow("HTTP 404");
  });

  it("finds a with-defaults mode that the device has", async () => {
    const fixed = offering("defaults:1.0?basic-mode=report-all", "with-defaults:1.0");
    const { lines } = await readFrom([error(400, "invalid-value"), DONE, DONE], [at(rule("a")), at(rule("b"))], fixed);
    expect(lines.map((line) => line.split("with-defaults=")[1])).toEqual(["explicit", "trim", "trim"]);
  });

  it.each([
    ['{"shapes:shapes":{"count":18446744073709551615}}', "count"],
    [Buffer.from('{"shapes:shapes":{"text":"\xff"}}', "latin1"), "text"],
  ])("never writes back a value that it could not read exactly: %#", async (body, leaf) => {
    const { open, requests } = await httpsPeer([send(200, body)]);
    const session = await open();
    const value = ((await session.read(model, "running", [at()])) as any)[SHAPES][leaf];
    const edits = [remove("flag"), { ...setText, path: at(leaf), value }];
    await expect(session.edit(model, "running", edits)).rejects.toThrow(/could not be read exactly/);
    expect(requests).toHaveLength(1);
  });

  const endless: Answer = (response) => {
    const more = () => response.write(" ".repeat(65_536), (failure) => failure ?? setImmediate(more));
    response.writeHead(200);
    more();
  };
  const truncated: Answer = (response) =>
    response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy());

  it.each<[string, Answer, RegExp]>([
    ["endless", endless, /larger than 1 MiB/],
    ["truncated", truncated, /broke/],
    ["malformed", send(200, '{"shapes:shapes":'), /well-formed/],
    ["too deep", send(200, `{"a":${"[".repeat(100_000)}`), /nests deeper/],
    ["never finished", (response) => response.writeHead(200).write("{"), /rpc_timeout/],
    ["a proxy's error", send(502, "<html/>", { "content-type": "text/html" }), /HTTP 502/],
  ])("fails clearly on a reply that is %s", async (_name, answer, message) => {
    const { open } = await httpsPeer([answer], {}, { max_reply_mb: 1, rpc_timeout: 2 });
    await expect((await open()).read(model, "running", [at()])).rejects.toMatchObject({
      kind: "lost",
      message: expect.stringMatching(message),
    });
  });
});

describe("a request whose connection breaks", () => {
  it("is sent again if it is a read", async () => {
    const session = await (await httpsPeer([hangUp, shapes({ text: "a" })])).open();
    expect(await session.read(model, "running", [at()])).toEqual({ [SHAPES]: { text: "a" } });
  });

  it.each(["edit", "rpc"])("is not sent again if it is an %s", async (kind) => {
    const { open, requests } = await httpsPeer([hangUp, DONE]);
    const session = await open();
    const sending = kind === "rpc" ? session.invoke(model, ECHO, {}) : session.edit(model, "running", [setText]);
    await expect(sending).rejects.toMatchObject({ kind: "lost" });
    expect([requests.length, session.open]).toEqual([1, false]);
  });
});

describe("an edit", () => {
  const placed: Edit = { operation: "create", path: at(rule("b")), value: { name: "b" }, insert: rule("a/1") };
  const tagged = (etag: string) => send(200, undefined, { etag });

  it("is one YANG Patch, on condition that nothing has changed since before the read", async () => {
    const { open, requests } = await httpsPeer([tagged('"1"'), DONE], offering("yang-patch:1.0"));
    const session = await open();
    await session.lock("running");
    await session.edit(model, "running", [
      remove("text"),
      placed,
      { operation: "merge", path: at(rule("c")), insert: "first" },
    ]);
    expect(requests[1]?.headers).toMatchObject({ "if-match": '"1"', "content-type": "application/yang-patch+json" });
    expect(JSON.parse(requests[1]!.body)["ietf-yang-patch:yang-patch"].edit).toEqual([
      { "edit-id": "1", operation: "remove", target: "/shapes:shapes/text" },
      {
        "edit-id": "2",
        operation: "insert",
        target: "/shapes:shapes/rule=b",
        point: "/shapes:shapes/rule=a%2F1",
        where: "after",
        value: { "shapes:rule": [{ name: "b" }] },
      },
      { "edit-id": "3", operation: "move", target: "/shapes:shapes/rule=c", where: "first" },
    ]);
  });

  it("fails on an error inside a patch's status, though HTTP says 200", async () => {
    const errors = { error: [{ "error-tag": "data-exists", "error-message": "taken" }] };
    const status = send(200, { "ietf-yang-patch:yang-patch-status": { "edit-status": { edit: [{ errors }] } } });
    const session = await (await httpsPeer([status], offering("yang-patch:1.0"))).open();
    await expect(session.edit(model, "running", [setText])).rejects.toThrow("taken (data-exists)");
  });

  it("merges first and deletes last without YANG Patch, and outwaits a lock that the device takes halfway", async () => {
    const { open, lines } = await httpsPeer([DONE, error(409, "lock-denied"), DONE, error(404, "invalid-value")]);
    await (await open()).edit(model, "running", [remove("left"), placed, setText, { ...setText, path: at("right") }]);
    const insert = "PUT /shapes:shapes/rule=b?insert=after&point=%2Fshapes%3Ashapes%2Frule%3Da%252F1";
    expect(lines()).toEqual(["PATCH ", insert, insert, "DELETE /shapes:shapes/left"]);
  });

  it("replaces the node that holds edits which are valid only together", async () => {
    const must = error(412, "operation-failed", { "error-app-tag": "must-violation" });
    const now = shapes({ text: "t", count: "1", level: 4 });
    const { open, requests } = await httpsPeer([must, now, must, now, now, DONE]);
    await (await open()).edit(model, "running", [remove("text"), remove("count")]);
    expect(requests.at(-1)).toMatchObject({ line: `PUT /restconf/data/${SHAPES}`, body: `{"${SHAPES}":{"level":4}}` });
  });

  it.each([
    ['"1"', "refused"],
    ['"2"', "busy"],
  ])("takes a 412 with the tag then at %s for %s", async (etag, kind) => {
    const session = await (await httpsPeer([tagged('"1"'), error(412, "operation-failed"), tagged(etag)])).open();
    await session.lock("running");
    await expect(session.edit(model, "running", [setText])).rejects.toMatchObject({ kind });
  });

  it("waits on clixon while the candidate holds someone's draft", async () => {
    const config = (text: string) => send(200, { "ietf-restconf:output": { data: { text } } });
    const answers = [config("draft"), config("a"), config("a"), config("a"), DONE];
    const session = await (await httpsPeer(answers, { [LIBRARY]: library({ name: "clixon-lib" }) })).open();
    await expect(session.lock("running")).rejects.toMatchObject({ kind: "busy" });
    await session.lock("running");
  });

  it("is saved on IOS XE with its own rpc", async () => {
    const { open, lines } = await httpsPeer([DONE], { [LIBRARY]: library({ name: "cisco-ia" }) });
    await (await open()).saveStartup();
    expect(lines()).toEqual(["POST /restconf/operations/cisco-ia:save-config"]);
  });
});
