import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { applyEdits } from "../../lib/model/data/draft.js";
import { parsePath } from "../../lib/model/data/parse-path.js";
import { formatPath } from "../../lib/model/data/path.js";
import { pick } from "../../lib/model/data/select.js";
import { checkChange, checkMandatory, constraintReads } from "../../lib/model/validate/change.js";
import { modelFrom } from "../support/model.js";

const net = modelFrom(readFileSync(new URL("yang/net.yang", import.meta.url), "utf8"));
const A = "/net:ports/port[name='a']";
const port = (name: string, more = {}) => ({ name, medium: "net:ethernet", ...more });
const ports = (...entries: object[]) => ({ "net:ports": { port: entries } });
const reads = (target: string) => constraintReads(net, [parsePath(net, target).path]).map(formatPath);

/** Sets `target`, or without a value removes it, knowing only what would be read from a device. */
function judge(device: any, target: string, value?: any, model = net) {
  const { path } = parsePath(model, target);
  const before = pick(model, device, [path, ...constraintReads(model, [path])]);
  const after = applyEdits(model, before, [{ operation: value === undefined ? "remove" : "merge", path, value }]);
  const { violations, removed, unchecked } = checkChange(model, before, after, [path]);
  return [
    ...violations.map(({ tag, path }) => `${tag} ${formatPath(path)}`),
    ...removed.map((path) => `removed ${formatPath(path)}`),
    ...unchecked.map((words) => `unchecked ${words}`),
  ];
}

test("reads only what the affected constraints look at", () => {
  expect(reads(`${A}/description`)).toEqual([]);
  expect(reads(`${A}/mtu`)).toEqual(["/net:system/max-mtu"]);
  expect(reads("/net:system/logging/host[id='1']")).toContain("/net:ports/port/name");
  expect(reads(A)).toContain("/net:route/port");
});

test("a must sees defaults, and is judged when what it looks at changes", () => {
  expect(judge(ports(port("a")), `${A}/mtu`, 5)).toEqual([]);
  expect(judge(ports(port("a")), `${A}/mtu`, 6)).toEqual([`must-violation ${A}/mtu`]);
  expect(judge(ports(port("a", { mtu: 4 })), "/net:system/max-mtu", 3)).toEqual([`must-violation ${A}/mtu`]);
});

test("what is still referred to cannot be deleted", () => {
  const device = { ...ports(port("a"), port("b")), "net:route": [{ id: 1, port: "a" }] };
  expect(judge(device, A)).toEqual(["instance-required /net:route[id='1']/port"]);
  expect(judge(device, "/net:ports/port[name='b']")).toEqual([]);
});

test("an old violation blocks only a change that touches it", () => {
  const device = {
    ...ports(port("a", { mtu: 9 }), port("b")),
    "net:route": [{ id: 1, port: "c" }],
    "net:system": { server: ["a", "b", "c", "d"] },
  };
  expect(judge(device, "/net:ports/port[name='b']")).toEqual([]);
  expect(judge(device, `${A}/description`, "x")).toEqual([]);
  expect(judge(device, "/net:system/server[.='a']")).toEqual([]);
  expect(judge(device, `${A}/mtu`, 8)).toEqual([`must-violation ${A}/mtu`]);
});

test("a when that turns false removes nodes in turn, but refuses a write", () => {
  const device = ports(port("a", { ethernet: { auto: false, speed: 1 }, pause: [null] }));
  expect(judge(device, `${A}/ethernet/auto`, true)).toEqual([`removed ${A}/ethernet/speed`, `removed ${A}/pause`]);
  expect(judge(ports(port("a", { medium: "net:loopback" })), `${A}/ethernet/lane`, 2)).toEqual([
    `when-violation ${A}/ethernet`,
  ]);
});

test("a parent or a case that a write brings about must be complete", () => {
  expect(judge(ports(port("a")), "/net:system/logging/level", 1)).toEqual([
    "missing-element /net:system/logging/source",
  ]);
  expect(judge(ports(port("a", { unit: [{ id: 1 }] })), `${A}/unit[id='1']/route/metric`, 1)).toEqual([
    `missing-element ${A}/unit[id='1']/ip`,
  ]);
});

test("members and shapes outside the schema are passed over", () => {
  expect(judge(ports(port("a", { stray: 1, ethernet: "odd" })), `${A}/slot`, 1)).toEqual([]);
});

test("10,000 new entries that refer into a list of 10,000 are all judged", () => {
  const names = Array.from({ length: 10_000 }, (_, at) => `p${at}`);
  const before = ports(...names.map((name) => port(name, { unit: [{ id: 1 }] })));
  const route = names.map((name, id) => ({ id, port: name, unit: id === 9999 ? 2 : 1, note: "x" }));
  const changed = route.map(({ id }) => [{ member: "net:route", keys: { id } }]);
  const { violations } = checkChange(net, before as any, { ...before, "net:route": route } as any, changed);
  expect(new Set(violations.map(({ path }) => formatPath(path)))).toEqual(new Set(["/net:route[id='9999']/unit"]));
});

describe("what cannot be decided is named", () => {
  const odd = modelFrom(`module odd { yang-version 1.1; namespace urn:odd; prefix o;
    leaf on { type boolean; must ". = false() or ../size"; }
    leaf size { type uint8; must "vendor-function(.)"; }
    container box { leaf a { type string; } } leaf text { type string; must "../box = ."; }
    leaf pointer { type instance-identifier; } }`);

  test.each([
    ["/odd:size", 1, /^unchecked must "vendor-function\(\.\)" of \/odd:size, because XPath has no function/],
    ["/odd:pointer", "/odd:size", /^unchecked .*instance-identifier/],
    ["/odd:text", "x", /^unchecked .*whole subtree/],
    ["/odd:on", false, /^unchecked .*vendors' devices/],
    ["/odd:on", true, /^must-violation/],
  ])("%s = %j", (target, value, words) => {
    expect(judge({}, target, value, odd)).toEqual([expect.stringMatching(words)]);
  });
});

test("offline, only unconditional structure is judged", () => {
  const { node } = parsePath(net, A);
  const tree = {
    name: "a",
    mtu: 9,
    ethernet: { auto: false },
    unit: [{ id: 1, route: { metric: 1 } }, { id: 2 }, { id: 3 }],
  };
  expect(checkMandatory(node, tree).map(({ tag, path }) => `${tag} ${formatPath(path)}`)).toEqual([
    "missing-element /medium",
    "too-many-elements /unit",
    "missing-element /unit[id='1']/ip",
  ]);
});

test("the target of an instance-identifier cannot be deleted", () => {
  const model = modelFrom(`module p { yang-version 1.1; namespace urn:p; prefix p;
    list item { key id; leaf id { type string; } leaf size { type uint8; } }
    list watch { key id; leaf id { type string; } leaf on { type instance-identifier; }
      leaf hint { type instance-identifier { require-instance false; } } } }`);
  const device = {
    "p:item": [{ id: "a", size: 1 }, { id: "b" }],
    "p:watch": [
      { id: "1", on: "/p:item[id='a']/size", hint: "/p:item[id='b']" },
      { id: "2", on: "/p:item[id='long gone']" },
    ],
  };
  const refused = ["instance-required /p:watch[id='1']/on"];
  expect(judge(device, "/p:item[id='a']", undefined, model)).toEqual(refused);
  expect(judge(device, "/p:item[id='a']/size", undefined, model)).toEqual(refused);
  expect(judge(device, "/p:item[id='a']/size", 2, model)).toEqual([]);
  expect(judge(device, "/p:item[id='b']", undefined, model)).toEqual([]);
  expect(judge(device, "/p:watch[id='1']", undefined, model)).toEqual([]);
});
