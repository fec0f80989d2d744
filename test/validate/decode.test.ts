import { expect, test } from "vitest";
import { decodeJson, type DecodeOptions } from "../../lib/model/validate/decode.js";
import { modelFrom } from "../support/model.js";

const model = modelFrom(
  `module a { yang-version 1.1; namespace urn:a; prefix a;
    list port {
      key id;
      leaf id { type uint8; } leaf counter { type uint64; config false; } leaf-list vlan { type uint16; }
      leaf __proto__ { type string; }
      choice mode { leaf access { type empty; } leaf trunk { type empty; } }
      action reset { input { leaf delay { type uint8; } } }
    } }`,
  `module b { namespace urn:b; prefix b; import a { prefix a; } augment /a:port { leaf speed { type uint64; } } }`,
);
const port = model.root.child("a:port")!;
const decode = (raw: unknown, options: Partial<DecodeOptions> = {}, node = port) =>
  decodeJson(node, raw, { mode: "lenient", content: "config", ...options });
const faults = (...args: Parameters<typeof decode>) =>
  decode(...args).problems.map(({ tag, pointer }) => `${tag} ${pointer.join("/")}`);

test("names and values become canonical, and the input is left as it was", () => {
  const raw = [{ "a:id": "1", speed: 100 }];
  expect(decode(raw)).toEqual({ value: [{ id: 1, "b:speed": "100" }], problems: [] });
  expect(raw).toEqual([{ "a:id": "1", speed: 100 }]);
  expect(faults([{ id: 1, speed: "100" }], { mode: "strict" })).toEqual(["unknown-element 0/speed"]);
});

test("every problem is reported at once, where the input has it", () => {
  const raw = [
    { id: 1, sped: 1, counter: "1", vlan: [1, "01", -1], access: [null], trunk: [null], reset: {} },
    { "a:id": "1", speed: 1, "b:speed": 1 },
    { vlan: 1 },
    { id: 256 },
    null,
  ];
  expect(faults(raw)).toEqual([
    "unknown-element 0/sped",
    "not-writable 0/counter",
    "duplicate 0/vlan/1",
    "invalid-value 0/vlan/2",
    "invalid-value 0/trunk",
    "unknown-element 0/reset",
    "duplicate 1/b:speed",
    "duplicate 1",
    "invalid-value 2/vlan",
    "missing-element 2",
    "invalid-value 3/id",
    "invalid-value 4",
  ]);
});

test("one entry needs no keys, state is allowed on request, and input is not state", () => {
  expect(faults({ counter: "1" }, { entry: true, content: "all" })).toEqual([]);
  expect(faults({ delay: 1 }, {}, port.child("reset")!.children[0])).toEqual([]);
});

test("a skipped value is kept unchecked", () => {
  const raw = [{ id: { $expr: 1 } }, { id: { $expr: 2 } }];
  expect(decode(raw, { skip: (_node, value) => typeof value === "object" })).toEqual({ value: raw, problems: [] });
});

test("members named like JavaScript's own are plain data", () => {
  const { value, problems } = decode(JSON.parse('{"id":"1","__proto__":"x","constructor":1}'), { entry: true });
  expect(JSON.stringify(value)).toBe('{"id":1,"__proto__":"x"}');
  expect(problems).toMatchObject([{ tag: "unknown-element", pointer: ["constructor"] }]);
});
