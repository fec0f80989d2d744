import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../lib/ir/request/limits.js";
import { fleetOf, iface, labModel, plan } from "./offline.js";

const ETH0 = iface("eth0");
const update = (more: object = {}) => ({ operation: "update", target: ETH0, values: { mtu: 9000 }, ...more });
const get = (more: object) => ({ operation: "get", target: ETH0, ...more });
const mtuOf = (expression: unknown) => update({ values: { mtu: { $expr: expression } } });
const isUp = { [`${ETH0}/enabled`]: true };
const escaped = (path: string) => path.replaceAll("/", "~1");

describe("each error points at the mistake and says what is right", () => {
  test.each<[string, unknown, string, string, string]>([
    ["no operation", { target: ETH0 }, "missing_required_field", "/operation", "get-config"],
    ["an unknown operation", update({ operation: "merge" }), "invalid_request", "/operation", "update"],
    ["no target", { operation: "get" }, "missing_required_field", "/target", "/ietf-interfaces:"],
    ["a relative target", update({ target: "interfaces" }), "invalid_target", "/target", "absolute"],
    ["a misspelt node", update({ target: "/interfaces/interfce" }), "invalid_target", "/target", "interface"],
    ["a YANG prefix", update({ target: "/if:interfaces" }), "invalid_target", "/target", "ietf-interfaces:interfaces"],
    ["a list without keys", update({ target: "/interfaces/interface" }), "invalid_target", "/target", "[name='…']"],
    ["one key of two", get({ target: "/routes/route[vrf='a']" }), "invalid_target", "/target", "[prefix='…']"],
    ["a value out of range", update({ values: { mtu: 100_000 } }), "constraint_violation", "/values/mtu", "68..65535"],
    ["a misspelt field", [get({}), update({ values: { mut: 1 } })], "unknown_field", "/1/values/mut", "mtu"],
    [
      "a read-only field",
      update({ values: { "oper-status": "up" } }),
      "constraint_violation",
      "/values/oper-status",
      "",
    ],
    [
      "a read-only target",
      update({ target: `${ETH0}/oper-status`, values: "up" }),
      "invalid_target",
      "/target",
      "writable",
    ],
    [
      "another key in the values",
      update({ values: { name: "eth1" } }),
      "constraint_violation",
      "/values/name",
      '"eth0"',
    ],
    ["a broken must", update({ values: { "ip-mtu": 9000 } }), "constraint_violation", "/values", "mtu"],
    ["a missing entry", update({ target: iface("eth9") }), "invalid_target", "/target", '"create"'],
    ["an entry that exists", update({ operation: "create" }), "invalid_target", "/target", '"update"'],
    ["values on a delete", update({ operation: "delete" }), "invalid_request", "/values", "no values"],
    ["missing rpc input", { operation: "rpc", target: "/ping" }, "missing_required_field", "/values/destination", ""],
    [
      "an action called as an rpc",
      { operation: "rpc", target: `${ETH0}/reset-counters` },
      "invalid_target",
      "/target",
      '"action"',
    ],
    ["an unknown member", update({ retries: 3 }), "unsupported_extension", "/retries", "precondition_state"],
    ["credentials", update({ context: { password: "x" } }), "unsupported_extension", "/context/password", "device"],
    ["a misplaced member", update({ timeout: 3 }), "unsupported_extension", "/timeout", "context.timeout"],
    ["an unknown device", update({ context: { device: ["r1", "R1"] } }), "unknown_device", "/context/device/1", "r1"],
    [
      "an unknown datastore",
      update({ context: { datastore: "startup" } }),
      "unsupported_datastore",
      "/context/datastore",
      "candidate, running",
    ],
    [
      "an rpc's unknown datastore",
      { operation: "rpc", target: "/restart", context: { datastore: "x" } },
      "unsupported_datastore",
      "/context/datastore",
      "leave it out",
    ],
    [
      "state from running",
      get({ target: `${ETH0}/oper-status`, context: { datastore: "running" } }),
      "unsupported_datastore",
      "/context/datastore",
      "operational",
    ],
    [
      "two ids",
      ["a", "b"].map((transaction_id) => get({ context: { transaction_id } })),
      "invalid_request",
      "/1/context/transaction_id",
      '"a"',
    ],
    [
      "a day that does not exist",
      update({ context: { not_before: "2030-02-30T00:00:00Z" } }),
      "invalid_request",
      "/context/not_before",
      "RFC 3339",
    ],
    [
      "an unknown canary",
      [get({}), update({ context: { rollout: { canary: ["r1", "r7"] } } })],
      "unknown_device",
      "/1/context/rollout/canary/1",
      "r1",
    ],
    ["two filter forms", get({ filter: { xpath: "mtu", fields: "mtu" } }), "invalid_request", "/filter", "exactly one"],
    ["a misspelt name in XPath", get({ filter: { xpath: "mut" } }), "unknown_field", "/filter/xpath", "mtu"],
    [
      "a false precondition",
      update({ precondition_state: { [`${ETH0}/mtu`]: 68 } }),
      "precondition_failed",
      `/precondition_state/${escaped(`${ETH0}/mtu`)}`,
      "68",
    ],
    [
      "within on a before check",
      update({ constraints: [{ check: isUp, within: 5 }] }),
      "invalid_request",
      "/constraints/0/within",
      '"after"',
    ],
    ["an empty check", update({ constraints: [{ check: {} }] }), "invalid_request", "/constraints/0/check", "$expr"],
    [
      "a relative path in a check",
      update({ constraints: [{ check: { mtu: 1500 } }] }),
      "invalid_target",
      "/constraints/0/check/mtu",
      "absolute",
    ],
    ["an unknown operator", mtuOf({ op: "max", args: [1, 2] }), "invalid_request", "/values/mtu/$expr/op", "count"],
    [
      "a reference to nothing",
      mtuOf({ ref: `${iface("eth9")}/mtu` }),
      "unresolved_dynamic_reference",
      "/values/mtu",
      "exists",
    ],
    [
      "a result out of range",
      mtuOf({ op: "*", args: [1500, 100] }),
      "constraint_violation",
      "/values/mtu",
      "68..65535",
    ],
    ["a division by zero", mtuOf({ op: "/", args: [1, 0] }), "constraint_violation", "/values/mtu", "divisor"],
    [
      "a bad compensation",
      update({ compensation: [update({ values: { mtu: 1 } })] }),
      "constraint_violation",
      "/compensation/0/values/mtu",
      "68..65535",
    ],
    [
      "a stray member of a compensation",
      update({ compensation: [update({ constraints: 5 })] }),
      "unsupported_extension",
      "/compensation/0/constraints",
      "one of",
    ],
    [
      "an unknown dependency",
      [get({ order: { id: "a" } }), get({ order: { after: ["b"] } })],
      "invalid_request",
      "/1/order/after/0",
      "a",
    ],
    ["text that is not JSON", "{operation", "invalid_request", "", "target"],
  ])("%s", (_, request, error_type, field_path, expected) => {
    expect(plan(request).errors).toMatchObject([
      { error_type, field_path, expected: expect.stringContaining(expected) },
    ]);
  });
});

test("all errors come at once", () => {
  const request = [
    update({ values: { mtu: 1, enabled: 7 }, order: "first", context: { execution_mode: "now" } }),
    get({ target: "/nothing" }),
  ];
  expect(
    plan(request)
      .errors.map(({ field_path }) => field_path)
      .sort(),
  ).toEqual(["/0/context/execution_mode", "/0/order", "/0/values/enabled", "/0/values/mtu", "/1/target"]);
});

test("a canary must be among the devices that change", () => {
  const request = update({ context: { device: "r1", rollout: { canary: "r2" } } });
  expect(plan(request, {}, fleetOf(labModel, ["r1", "r2"])).errors).toMatchObject([
    { expected: "a number, or one of: r1" },
  ]);
});

test("a name from a module that could not be compiled is explained", () => {
  const messageFor = (target: string) =>
    plan(get({ target }), {}, { ...fleetOf(labModel), leftOut: () => ["acme-bgp"] }).errors[0]?.message;
  for (const target of ["/acme-bgp:bgp", "/bgp"])
    expect(messageFor(target)).toContain("could not compile the device's acme-bgp");
  expect(messageFor("/naim-lab:bgp")).not.toContain("compile");
});

test.each<[string, () => unknown]>([
  ["bytes", () => update({ description: "x".repeat(LIMITS.bytes) })],
  ["levels of nesting", () => `${"[".repeat(100_000)}${"]".repeat(100_000)}`],
  ["operations", () => Array.from({ length: LIMITS.operations + 1 }, () => ({}))],
])("too many %s are refused", (what, request) => {
  expect(plan(request()).errors).toMatchObject([
    { error_type: "limit_exceeded", message: expect.stringContaining(what) },
  ]);
});

test("any JSON in any member gives errors and never a crash", async () => {
  const word = fc.constantFrom(
    "op",
    "args",
    "ref",
    "$expr",
    "check",
    "device",
    "after",
    "subtree",
    "fields",
    "xpath",
    "mtu",
    "name",
    "==",
    "count",
    "__proto__",
    "",
    ETH0,
    `${ETH0}/mtu`,
    "/system/tag",
    "/system",
    "/",
  );
  const { junk } = fc.letrec<{ junk: unknown }>((tie) => ({
    junk: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(word, fc.constantFrom(null, true, 0, 1500, -0.5)),
      fc.array(tie("junk"), { maxLength: 3 }),
      fc.dictionary(word, tie("junk"), { maxKeys: 2 }),
    ),
  }));
  const member = fc.constantFrom(
    "values",
    "values",
    "filter",
    "insert",
    "order",
    "context",
    "precondition_state",
    "constraints",
    "compensation",
  );
  const operation = fc.constantFrom("create", "update", "replace", "delete", "get", "rpc", "action");
  const target = fc.constantFrom(
    ETH0,
    "/",
    "/interfaces/interface",
    "/system/dns-server",
    "/system/dns-server[.='192.0.2.1']",
    "/system/ntp",
    "/ping",
  );
  await fc.assert(
    fc.property(operation, target, member, junk, (kind, path, name, value) => {
      const { errors } = plan(JSON.stringify({ operation: kind, target: path, [name]: value }));
      return errors.every(
        ({ message, expected, field_path }) => Boolean(message && expected) && /^($|\/)/.test(field_path),
      );
    }),
    { seed: 3, numRuns: 3000 },
  );
});
