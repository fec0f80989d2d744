import { execFile } from "node:child_process";
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { parseData } from "../../lib/config/parse-data.js";
import { readDataFile } from "../../lib/config/read-file.js";
import { folder, refusal, write } from "./files.js";

const read = (content: string | Uint8Array, name = "data.yaml") => readDataFile(write(content, name));

describe("readDataFile", () => {
  it("reads any data alike from JSON and from YAML", async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.string(),
        fc.maxSafeInteger(),
        fc.boolean(),
        fc.array(tie("value"), { maxLength: 4 }),
        fc.dictionary(fc.string(), tie("value"), { maxKeys: 4 }),
      ),
    }));
    const property = fc.property(value, (data) => {
      const json = JSON.stringify([data]);
      expect(JSON.stringify(parseData(json, "data.json"))).toBe(json);
      expect(JSON.stringify(parseData(stringify([data], { defaultKeyType: "QUOTE_DOUBLE" }), "data.yaml"))).toBe(json);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("rounds no integer", async () => {
    const property = fc.property(fc.bigInt(-(2n ** 64n), 2n ** 64n), fc.integer({ min: 0, max: 20 }), (big, shift) => {
      const integer = big >> BigInt(shift);
      const expected = Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
      expect(parseData(`{"n": ${integer}}`, "data.json")).toEqual({ n: expected });
      expect(parseData(`n: ${integer}`, "data.yaml")).toEqual({ n: expected });
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([
    ["9007199254740991", 9007199254740991],
    ["9007199254740992", "9007199254740992"],
    ["922337203685477.5807", "922337203685477.5807"],
    ["0.1000000000000000000", 0.1],
    ["1.5e3", 1500],
    ["1e999", "1e999"],
    ["1e-999", "1e-999"],
    ['"id 18446744073709551615"', "id 18446744073709551615"],
  ])("reads %s as %j", (written, expected) => {
    expect(read(`[${written}]`)).toEqual([expected]);
    expect(read(`- ${written}`)).toEqual([expected]);
  });

  it("keeps YAML's other forms of numbers, and keys as written", () => {
    expect(read("[0x1e, 0xFFFFFFFFFFFFFFFF, .inf, no]")).toEqual([30, "18446744073709551615", ".inf", "no"]);
    expect(read("010: a\n1.10: b")).toEqual({ "010": "a", "1.10": "b" });
  });

  it("ignores a BOM, CRLF and blank lines", () => {
    expect(read("\ufeffa: |\r\n  x\r\n  y\r\n\r\nb: 1\r\n")).toEqual({ a: "x\ny\n", b: 1 });
    expect(read("# note\ra: 1\r")).toEqual({ a: 1 });
    expect(read('\ufeff{\r\n\t"a": 1\r\n}\r\n', "data.json")).toEqual({ a: 1 });
  });

  it.each(['{"__proto__": {"x": 1}}', "__proto__: {x: 1}"])("keeps __proto__ a plain member in %s", (text) => {
    expect(Object.entries(read(text) as object)).toEqual([["__proto__", { x: 1 }]]);
  });

  it.each([
    ["data.json", '{"a": {"b": 1,\n "\\u0062": 2}}', 'data.json:2:2: Duplicate key "b"'],
    ["data.yaml", "a: 1\nb: 2\n'a': 3", 'data.yaml:3:1: Duplicate key "a"'],
    ["data.json", '{\n  "a": tru\n}', "data.json:2:8: This is not a valid value"],
    ["data.json", '{"a": }', "data.json:1:7: This is not a valid value"],
    ["data.json", '{"a": [1, 2', "data.json:1:12: "],
    ["data.yaml", "a:\n\tb: 1", "data.yaml:2:1: A tab"],
    ["data.yaml", "a: 1\n---\nb: 2", "data.yaml:2:1: A second document"],
    ["data.yaml", "device: !edge1", "data.yaml:1:9: This is not a valid value. Put text"],
    ["data.json", "```json\n{}\n```\n", "data.json:1:1: A Markdown fence"],
    ["data.yaml", "a:\u00a01\nb: 2", "data.yaml:1:3: This is a no-break space"],
    ["data.yaml", "<<: 1", '"<<" must be followed'],
    ["data.yaml", "# nothing\n", "data.yaml is empty"],
    ["data.yaml", "&a [*a]", "nested more than 200"],
  ])("refuses %s holding %j", (name, text, message) => {
    expect(refusal(() => read(text, name))).toContain(message);
  });

  it("refuses what is too large, too deep or not text", () => {
    const huge = write("", "huge.json");
    truncateSync(huge, 65 * 2 ** 20);
    expect(refusal(() => readDataFile(huge))).toContain("larger than 64 MiB");
    expect(refusal(() => read("[".repeat(50_000) + "]".repeat(50_000)))).toContain("nested");
    expect(refusal(() => read("[".repeat(20_000)))).toContain("nested");
    const aliases = Array.from({ length: 40 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]`);
    expect(refusal(() => read(["- &a0 x", ...aliases].join("\n")))).toContain("values");
    expect(refusal(() => read(Buffer.from("\ufeffa: 1", "utf16le")))).toContain("Save it as UTF-8");
    expect(refusal(() => readDataFile(folder))).toContain("it is a folder");
    expect(refusal(() => readDataFile(`${folder}/absent`))).toContain("no such file");
  });

  it("waits for standard input, for -", async () => {
    const script = `import { readDataFile } from "./dist/lib/config/read-file.js";
      process.stdin; console.error("reading"); console.log(readDataFile("-").a.length)`;
    const running = promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
    await once(running.child.stderr!, "data");
    await sleep(100);
    running.child.stdin!.end(`a: ${"x".repeat(300_000)}`);
    expect((await running).stdout).toBe("300000\n");
  });
});
