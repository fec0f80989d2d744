// What needs no engine: the lists, the prompts, and the framing of standard input.
import { PassThrough } from "node:stream";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { irError } from "../../lib/ir/errors.js";
import { fromMarkdown } from "../../lib/model/document/markdown/read.js";
import { explainFailure, withoutInternals } from "../../mcp-server/failures.js";
import { INSTRUCTIONS } from "../../mcp-server/instructions.js";
import { LineTransport } from "../../mcp-server/line-transport.js";
import { getPrompt, listPrompts } from "../../mcp-server/prompts.js";
import { Corrections } from "../../mcp-server/tools/corrections.js";
import { TOOLS } from "../../mcp-server/tools/tools.js";

describe("tools", () => {
  test("the schemas are as in the snapshot", async () => {
    await expect(`${JSON.stringify(TOOLS, null, 2)}\n`).toMatchFileSnapshot("tools.snap");
  });

  test("there are six, and none approves or resolves", () => {
    expect(TOOLS.map(({ name, annotations }) => [name, annotations?.readOnlyHint])).toEqual([
      ["execute_operation_ir", false],
      ["validate_operation_ir", true],
      ["dry_run_operation_ir", true],
      ["get_transaction", true],
      ["undo_transaction", false],
      ["get_context", true],
    ]);
  });

  test.each(TOOLS)("$name has plain, valid schemas", ({ title, description, inputSchema, outputSchema }) => {
    expect(title).toBeTruthy();
    expect(description?.length).toBeLessThan(1024);
    expect(JSON.stringify([inputSchema, outputSchema])).not.toMatch(/"(\$ref|oneOf|allOf|not|const)":/);
    expect(inputSchema).not.toHaveProperty("anyOf");
    for (const property of Object.values<any>(inputSchema.properties ?? {})) {
      expect(property.description).toBeTruthy();
      for (const { type } of property.anyOf ?? [property]) expect(type).toBeTypeOf("string");
    }
    for (const schema of [inputSchema, outputSchema]) new Ajv().compile(schema!);
  });
});

test.each([
  ["read the view and not guess", /Read the view of a node before you write to it, and never guess/],
  ["ask for values, with their limits", /Ask the user for each required value.*what the view allows/],
  ["settle doubts with the user", /ambiguous.*soft constraints and preconditions that are only in words/],
  ["state preconditions and compensation", /structured preconditions in precondition_state.*compensation/],
  ["disclose incomplete context", /set context.context_completeness and tell the user/],
  ["show a preview", /Preview each write.*show the user its delta/],
])("the instructions tell the agent to %s", (_, rule) => expect(INSTRUCTIONS).toMatch(rule));

describe("prompts", () => {
  const textOf = (name: string, args: Record<string, string>) =>
    (getPrompt({ name, arguments: args }).messages[0]!.content as any).text;

  test("there is one for each of Skills A to E", () => {
    expect(listPrompts().prompts.map(({ title }) => /Skill (.)/.exec(title!)?.[1])).toEqual(["A", "B", "C", "D", "E"]);
  });

  test("a missing argument is named", () => {
    expect(() => textOf("execute_network_intent", {})).toThrow("needs intent");
    expect(textOf("execute_network_intent", { intent: "shut eth0" })).toMatch(/intent: shut eth0$/);
  });

  test("the examples in the modeling prompt can be read", () => {
    const [markdown, yaml] = Array.from(
      textOf("model_resource", { description: "VLANs" }).matchAll(/```\w+\n([^]*?)```/g),
      (match: any) => match[1],
    );
    expect(JSON.stringify(fromMarkdown(markdown, "example"))).toContain("1..4094");
    expect(Object.keys(parse(yaml).nodes)).toEqual(["/example-vlans:vlans/vlan"]);
  });
});

describe("failures", () => {
  test.each([
    ["Cannot read /etc/naim/key. Fix it.", "Cannot read key. Fix it."],
    ["ENOENT: open '/tmp/a/b.db'", "ENOENT: open 'b.db'"],
    ["/tmp/x/naim.yaml:3:1: bad", "naim.yaml:3:1: bad"],
    ["Error: x\n    at f (file:///usr/a.js:1:2)", "Error: x"],
  ])("%j loses its internals", (text, expected) => expect(withoutInternals(text)).toBe(expected));

  test.each([
    "/ietf-interfaces:interfaces/interface",
    "/interfaces/interface",
    `is "/var/log/x"`,
    "file[name='/var/log/x']",
  ])("%s is kept", (text) => expect(withoutInternals(text)).toBe(text));

  test("a bug goes to the log, not to the agent", () => {
    const log: string[] = [];
    expect(explainFailure(new TypeError("x is undefined"), (line) => log.push(line))).not.toContain("undefined");
    expect(log[0]).toMatch(/x is undefined\n\s+at /);
  });
});

describe("corrections", () => {
  const ann = { kind: "principal", name: "ann" } as const;
  const mtu = [irError("constraint_violation", "/values/mtu", "Too large", "68..65535")];
  const target = [irError("invalid_target", "/target", "No such node", "one of: a")];

  test("guesses at a target are one intent", () => {
    const corrections = new Corrections();
    const questions = ["/a", "/b", "/c", "/d"].map((guess) => corrections.note(ann, { target: guess }, target));
    expect(questions).toEqual([undefined, undefined, undefined, expect.stringContaining("Which setting")]);
  });

  test("other intents, other callers and a success do not add up", () => {
    const corrections = new Corrections();
    for (const each of ["/a", "/b", "/c", "/d", "/a", "/a"])
      expect(corrections.note(ann, { target: each }, mtu)).toBeUndefined();
    expect(corrections.note({ ...ann, name: "bob" }, { target: "/a" }, mtu)).toBeUndefined();
    corrections.note(ann, { target: "/a" }, []);
    expect(corrections.note(ann, { target: "/a" }, mtu)).toBeUndefined();
  });
});

describe("standard input", () => {
  async function feed(text: string, size: number) {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const transport = new LineTransport(input, output, 500);
    const heard: unknown[] = [];
    transport.onmessage = (message) => heard.push(message);
    await transport.start();
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
    await new Promise((resolve) => input.end().on("end", resolve));
    const said = String(Buffer.concat(await output.end().toArray()))
      .split("\n")
      .filter(Boolean);
    return { heard, refused: said.map((line) => JSON.parse(line)).map(({ id, error }) => [id, error.code]) };
  }
  const ping = { jsonrpc: "2.0", id: "é", method: "ping" };

  test.each([1, 7, 10_000])(
    "a long or malformed line is answered, and the next is served (chunks of %i)",
    async (size) => {
      const params = { id: 9, text: "x".repeat(2000) };
      const lines = [{ jsonrpc: "2.0", id: 1, params }, { params, id: "b" }, { id: 3 }].map((each) =>
        JSON.stringify(each),
      );
      expect(
        await feed(`\ufeff${JSON.stringify(ping)}\r\n\r\n${lines.join("\n")}\n{oops\n${JSON.stringify(ping)}`, size),
      ).toEqual({
        heard: [ping, ping],
        refused: [
          [1, -32600],
          ["b", -32600],
          [3, -32600],
          [null, -32700],
        ],
      });
    },
  );
});
