import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readRequest } from "../../lib/ir/request/request.js";
import { modelFrom } from "../support/model.js";
import { annotated, fleetOf, iface, labModel, plan } from "./offline.js";

const ETH0 = iface("eth0");
const ACL = "/naim-lab:acls/acl[name='a']";
const PORTS = [
  { name: "eth0", description: "uplink", mtu: 9000, "oper-status": "up" },
  { name: "eth1", enabled: false, "oper-status": "down" },
];
const DATA = { "ietf-interfaces:interfaces": { interface: PORTS }, "naim-lab:system": { tag: ["x", "y"] } };
const withRules = (names: string[]) => ({
  "naim-lab:acls": { acl: [{ name: "a", rule: names.map((name) => ({ name, action: "permit" })) }] },
});

describe("order", () => {
  const read = (order: unknown) => ({ operation: "get", target: "/", order });
  const levelsOf = (request: unknown[]) => {
    const { levels, errors } = readRequest(request, fleetOf(labModel));
    return { errors, levels: levels.map((level) => level.map(({ index }) => index)) };
  };

  test("numbers sort as numbers, and equal ones share a stage", () => {
    expect(levelsOf([10, 9, undefined, 9].map(read)).levels).toEqual([[2], [1, 3], [0]]);
  });

  test("every operation runs after those that it names, and a cycle is refused", async () => {
    const graph = fc.array(fc.uniqueArray(fc.nat(5), { maxLength: 1 }), { minLength: 6, maxLength: 6 });
    await fc.assert(
      fc.property(graph, (after) => {
        const loops = (id: number, depth = 0): boolean =>
          depth > 6 || after[id]!.some((next) => loops(next, depth + 1));
        const { levels, errors } = levelsOf(after.map((each, id) => read({ id, after: each })));
        const stageOf = (id: number) => levels.findIndex((level) => level.includes(id));
        if (after.some((_, id) => loops(id))) return errors[0]!.message.includes("cycle");
        return (
          levels.flat().length === 6 &&
          after.every((each, id) => each.every((earlier) => stageOf(earlier) < stageOf(id)))
        );
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test("inserts, moves and deletes leave a user-ordered list as they would an array", async () => {
    const step = fc.record({
      name: fc.constantFrom(..."abcdef".split("")),
      where: fc.constantFrom("first", "last", "before", "after", "gone"),
      pick: fc.nat(),
    });
    await fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 12 }), (steps) => {
        let names = ["a", "b", "c"];
        const request = steps.map(({ name, where, pick }) => {
          const [target, exists] = [`${ACL}/rule[name='${name}']`, names.includes(name)];
          names = names.filter((each) => each !== name);
          if (where === "gone" && exists) return { operation: "delete", target };
          const at = pick % names.length;
          const isAnchored = names.length > 0 && (where === "before" || where === "after");
          const insert = isAnchored ? { [where]: names[at] } : where === "first" ? where : "last";
          names.splice(isAnchored ? at + Number(where === "after") : where === "first" ? 0 : names.length, 0, name);
          return exists
            ? { operation: "update", target, insert }
            : { operation: "create", target, insert, values: { action: "deny" } };
        });
        const { errors, after } = plan(request, withRules(["a", "b", "c"]));
        expect([errors, after["naim-lab:acls"].acl[0].rule?.map(({ name }: any) => name) ?? []]).toEqual([[], names]);
      }),
      { seed: 5, numRuns: 200 },
    );
  });
});

describe("expressions and checks", () => {
  const ref = (leaf: string) => ({ ref: `${ETH0}/${leaf}` });
  const op = (name: string, ...args: unknown[]) => ({ op: name, args });
  const change = (more: object) =>
    plan({ operation: "update", target: ETH0, values: { description: "x" }, ...more }, DATA);

  test("64-bit and decimal arithmetic is exact", () => {
    const values = {
      "rate-limit": { $expr: op("-", "18446744073709551615", ref("mtu")) },
      "tx-power": { $expr: op("+", 0.1, 0.2) },
    };
    expect(change({ values }).after["ietf-interfaces:interfaces"].interface[0]).toMatchObject({
      "naim-lab:rate-limit": "18446744073709542615",
      "naim-lab:tx-power": "0.3",
    });
  });

  test.each<[unknown, boolean]>([
    [{ $expr: op(">", ref("mtu"), 1500) }, true],
    [{ $expr: op("and", op("==", ref("oper-status"), "up"), op("not", ref("enabled"))) }, false],
    [{ $expr: op("or", op("exists", ref("acl")), op("==", op("count", { ref: "/interfaces/interface" }), 2)) }, true],
    [{ $expr: op("==", "007", "7") }, false],
    [{ [`${ETH0}/mtu`]: "9000", [`${iface("eth1")}/mtu`]: 1500 }, true],
    [{ [`${iface("eth9")}/mtu`]: 1500 }, false],
    [{ [iface("eth9")]: null, [ETH0]: { "oper-status": "up" } }, true],
    [{ "/system/management": { access: "open" } }, true],
    [{ "/system/ntp": { "poll-interval": 64 } }, false],
    [{ "/system/tag": ["y", "x"] }, true],
    [{ "/system/tag": ["x"] }, false],
  ])("%j is %s", (check, holds) => {
    expect(change({ constraints: [{ check }] }).errors.map(({ error_type }) => error_type)).toEqual(
      holds ? [] : ["precondition_failed"],
    );
  });

  test("a soft constraint warns, and never overrides the model", () => {
    const constraints = [{ check: { [`${ETH0}/mtu`]: 1500 }, soft: true }];
    expect(change({ constraints })).toMatchObject({ errors: [], warnings: [expect.stringContaining("soft")] });
    expect(change({ constraints, values: { mtu: 1 } }).errors).toHaveLength(1);
  });

  test.each(["full", "partial", "skeleton"])("%s context relaxes no check", (context_completeness) => {
    expect(change({ values: { mtu: 1 }, context: { context_completeness } }).errors).toMatchObject([
      { field_path: "/values/mtu" },
    ]);
  });
});

describe("filters", () => {
  const read = (target: string, filter: object, data: any = DATA, model = labModel) =>
    plan({ operation: "get", target, filter }, data, fleetOf(model)).read!();

  test.each([
    { subtree: { "oper-status": "up", mtu: {} } },
    { xpath: "self::*[oper-status='up']/*[self::mtu or self::oper-status]" },
    { xpath: "//interface[mtu > 1500]/mtu/text() | /ietf-interfaces:interfaces/interface[1]/oper-status" },
  ])("%j selects and keeps the keys", (filter) => {
    expect(read("/interfaces/interface", filter)).toEqual([{ name: "eth0", mtu: 9000, "oper-status": "up" }]);
  });

  test("fields takes an array or the form of RFC 8040", () => {
    const expected = {
      interface: [
        { name: "eth0", mtu: 9000 },
        { name: "eth1", enabled: false },
      ],
    };
    for (const fields of ["interface(mtu;enabled)", ["interface/mtu", "interface/enabled"]])
      expect(read("/interfaces", { fields })).toEqual(expected);
  });

  test("false is a value, and a leaf that is filtered out does not turn into its default", () => {
    expect(read(`${iface("eth1")}/enabled`, { subtree: {} })).toBe(false);
    expect(
      read(
        "/system/management/access",
        { xpath: "self::*[. = 'open']" },
        { "naim-lab:system": { management: { access: "closed" } } },
      ),
    ).toBeNull();
  });

  test("XPath tells apart the entries of a list without keys", () => {
    const model = modelFrom(
      'module a { namespace "urn:a"; prefix a; list log { config false; leaf level { type uint8; } } }',
    );
    expect(
      read("/log", { xpath: "/log[level < 3]" }, { "a:log": [{ level: 1 }, { level: 2 }, { level: 3 }] }, model),
    ).toEqual([{ level: 1 }, { level: 2 }]);
  });

  test("an XPath filter that multiplies its work is stopped", () => {
    const data = withRules(Array.from({ length: 3000 }, (_, index) => `r${index}`));
    expect(read("/acls", { xpath: "//*[name = 'r7']" }, data)).toEqual(withRules(["r7"])["naim-lab:acls"]);
    for (const xpath of ["//*[following::acl]", "//*[//*[. = //name]]"])
      expect(() => read("/acls", { xpath }, data)).toThrow("visits more than");
  });
});

describe("annotations", () => {
  const fleet = fleetOf(
    annotated({
      "/ietf-interfaces:interfaces/interface": {
        preconditions: [{ description: "The port is down.", operations: ["delete"], state: { "oper-status": "down" } }],
      },
      "/ietf-interfaces:interfaces/interface/mtu": {
        preconditions: [{ description: "The port is shut.", state: { "../enabled": false } }],
        sideEffects: [{ description: "The link flaps." }],
      },
      "/naim-lab:routes/route/gateway": {
        sideEffects: [{ description: "The neighbour is dropped.", operations: ["delete"] }],
      },
    }),
  );
  const unmet = (request: object, data: any = DATA) =>
    plan(request, data, fleet).errors.map(({ expected }) => expected.split(".")[0]);
  const effects = (request: object, data: any = DATA) =>
    plan(request, data, fleet).preview!().side_effects.map(({ effect }) => effect);

  test("a structured precondition holds although the request leaves it out", () => {
    expect(unmet({ operation: "update", target: ETH0, values: { mtu: 1500 } })).toEqual(["The port is shut"]);
    expect(unmet({ operation: "update", target: iface("eth1"), values: { mtu: 1500 } })).toEqual([]);
  });

  test("it holds for what a delete or replace of a parent removes, and only for that", () => {
    expect(unmet({ operation: "delete", target: "/interfaces" })).toEqual(["The port is down", "The port is shut"]);
    expect(unmet({ operation: "replace", target: ETH0, values: {} })).toEqual(["The port is shut"]);
    expect(unmet({ operation: "replace", target: "/interfaces/interface", values: [] })).toHaveLength(2);
    expect(
      unmet(
        { operation: "delete", target: "/interfaces" },
        { "ietf-interfaces:interfaces": { interface: [PORTS[1]] } },
      ),
    ).toEqual([]);
  });

  test("it is checked again with the write", () => {
    const { units } = plan(
      { operation: "delete", target: "/interfaces" },
      { "ietf-interfaces:interfaces": { interface: [PORTS[1]!] } },
      fleet,
    );
    expect(units![0].checks).toMatchObject([{ description: expect.stringContaining(`${iface("eth1")}/oper-status`) }]);
  });

  test("the preview has the side effects of what is removed, also by another case of a choice", () => {
    expect([ETH0, iface("eth1")].map((target) => effects({ operation: "delete", target }))).toEqual([
      ["mtu: The link flaps."],
      [],
    ]);
    const routes = { "naim-lab:routes": { route: [{ vrf: "a", prefix: "0.0.0.0/0", gateway: "192.0.2.1" }] } };
    const request = {
      operation: "update",
      target: "/routes/route[vrf='a'][prefix='0.0.0.0/0']",
      values: { discard: [null] },
    };
    expect(effects(request, routes)).toEqual(["gateway: The neighbour is dropped."]);
  });
});

describe("compensation", () => {
  const rule = (name: string) => `${ACL}/rule[name='${name}']`;
  const remove = (compensation: object) =>
    plan({ operation: "delete", target: rule("b"), compensation: [compensation] }, withRules(["a", "b", "c"]));

  test("the inverse takes its place, with a warning if it guessed wrong", () => {
    const restore = (action: string) =>
      remove({ operation: "create", target: rule("b"), values: { action }, insert: { after: "a" } });
    expect(restore("permit")).toMatchObject({ errors: [], warnings: [], units: [{ role: "write" }] });
    expect(restore("deny").warnings).toEqual([expect.stringContaining("differs from what was really there")]);
  });

  test("what lies outside the step is kept, and validated", () => {
    const add = (after: string) =>
      remove({ operation: "create", target: rule("z"), values: { action: "deny" }, insert: { after } });
    expect(add("c")).toMatchObject({ errors: [], units: [{ role: "write" }, { role: "compensation" }] });
    expect(add("y").errors).toMatchObject([{ field_path: "/compensation/0/insert" }]);
  });
});
