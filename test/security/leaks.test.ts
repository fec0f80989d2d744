import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Transcript } from "../../activities/saga/transcript.js";
import { substanceOf } from "../../lib/ir/approval/policy.js";
import { maskRequest } from "../../lib/ir/mask.js";
import { planInverse } from "../../lib/ir/plan/inverse.js";
import { Snapshot } from "../../lib/ir/plan/snapshot.js";
import { Layout } from "../../lib/ir/plan/stages.js";
import { buildReport } from "../../lib/ir/report/build.js";
import { planParts } from "../../lib/ir/report/preview.js";
import { scrub, secretsOf } from "../../lib/ir/scrub.js";
import { annotated, fleetOf, iface, plan } from "../ir/offline.js";
import { attempt, fleetDenying, model, port } from "./offline.js";

const data = {
  "m:top": {
    port: [
      { name: "a", mtu: 1500, extra: "x", password: "right", fancy: { filter: "f" } },
      { name: "hidden", label: "taken" },
    ],
    rule: [{ name: "mine" }, { name: "theirs" }],
  },
  "m:snmp": { community: [{ name: "Planted", view: "all" }] },
};
const update = (target: string, values: unknown, more = {}) => ({ operation: "update", target, values, ...more });
const note = (more: object) => update("/m:top/note", "n", more);
const typesOf = ({ errors }: { errors: readonly { error_type: string }[] }) => errors.map((each) => each.error_type);

function reportOf(unit: any, journal: any) {
  const transaction: any = { id: "t", state: { errors: [{ error_type: "timeout", field_path: "", message: "Late" }] } };
  const stored: any = { steps: [{ operation: "create", target: "", pointer: "" }], warnings: [] };
  return buildReport({ transaction, plan: stored, entries: [{ unit, journal }], open: () => model }, true);
}

describe("a restricted role", () => {
  test.each([
    ["another case of a choice", "/top/port/fancy/filter", { plain: "p" }],
    ["a node whose when turns false", "/top/port/extra", { mtu: 9000 }],
  ])("cannot remove %s through a compensation", (_, denied, values) => {
    const request = note({ compensation: [update(port("a"), values)] });
    expect(typesOf(attempt(request, data, fleetDenying(denied)))).toEqual(["not_authorized"]);
    expect(typesOf(attempt(request, data, fleetDenying("/snmp")))).toEqual([]);
  });

  test("cannot find a denied entry by inserting next to it", () => {
    const errorsFor = (after: string) =>
      attempt(
        update("/m:top/rule[name='mine']", undefined, { insert: { after } }),
        data,
        fleetDenying("/top/rule[name='theirs']", "/top/rule[name='absent']"),
      ).errors;
    expect(errorsFor("theirs")).toMatchObject([{ error_type: "not_authorized" }]);
    expect(errorsFor("absent")).toEqual(errorsFor("theirs"));
  });

  test("is not told which denied entry a value clashes with", () => {
    const request = { operation: "create", target: port("b"), values: { label: "taken" } };
    const { errors } = attempt(request, data, fleetDenying("/top/port[name='hidden']"));
    expect(errors).toHaveLength(1);
    expect(JSON.stringify(errors)).not.toContain("hidden");
  });

  test("is not shown what others have added to its entry, by an undo or a report", () => {
    const fleet = fleetDenying("/top/port/private");
    const [unit] = attempt({ operation: "create", target: port("b"), values: { mtu: 1 } }, data, fleet).units;
    const now = { name: "b", mtu: 2, private: "Theirs" };
    const snapshot = new Snapshot(fleet);
    snapshot.set("r1", "running", { "m:top": { port: [now] } });
    const changes = [{ ...unit.changes[0], after: now }];
    const left = [{ reason: "", change: changes[0] }];
    for (const shown of [
      planInverse([{ unit, journal: { state: "done" } }], fleet, snapshot, new Layout(1))[0]!.message,
      JSON.stringify(reportOf(unit, { state: "undone", readBack: true, tookEffect: true, changes, left })),
    ]) {
      expect(shown).toContain('"mtu":2');
      expect(shown).not.toContain("Theirs");
    }
  });

  test("is not shown the data that a model's precondition looks at", () => {
    const preconditions = [{ description: "Spare", state: { [`${iface("eth1")}/description`]: "spare" } }];
    const fleet = fleetOf(annotated({ "/ietf-interfaces:interfaces/interface/enabled": { preconditions } }));
    const entries = [{ name: "eth0" }, { name: "eth1", description: "Theirs" }];
    const messageFor = (rights: any) =>
      plan(
        update(iface("eth0"), { enabled: false }),
        { "ietf-interfaces:interfaces": { interface: entries } },
        { ...fleet, rights },
      ).errors[0]!.message;
    expect(messageFor(undefined)).toContain("Theirs");
    expect(messageFor(fleetDenying("/interfaces/interface[name='eth1']").rights)).not.toContain("Theirs");
  });
});

describe("a guess at a secret", () => {
  test.each([
    ["beside another leaf", (password: string) => update(port("a"), { password, label: "l" })],
    [
      "in a compensation",
      (password: string) => update(port("a"), { password: "new" }, { compensation: [update(port("a"), { password })] }),
    ],
  ])("%s gets the same preview, right or wrong", (_, request) => {
    const [right, wrong] = ["right", "wrong"].map((guess) => {
      const { units, warnings } = attempt(request(guess), data);
      return { warnings, ...planParts(units, fleetDenying()) };
    });
    expect(right!.delta).toHaveLength(1);
    expect(right).toEqual(wrong);
  });

  test("is refused as a key in fields", () => {
    const request = { operation: "get", target: "/m:snmp", filter: { fields: ["community[name='guess']"] } };
    expect(typesOf(attempt(request, data))).toEqual(["not_authorized"]);
  });
});

describe("a planted secret", () => {
  const community = "/m:snmp/community[name='Planted']";
  const other = "/m:snmp/community[name='Planted2']";
  const password = { ref: `${port("a")}/password` };

  test.each([
    { operation: "create", target: community },
    { operation: "delete", target: other },
    update(other, { view: "v" }),
    update(`${community}/name`, "x"),
    update(community, { name: "x" }),
    update(`${community}/veiw`, "x"),
    update("/m:snmp/comunity/community[name='Planted']", {}),
    update(community, undefined, { insert: { after: "Planted2" } }),
    update(community, undefined, { insert: { before: { name: "Planted2" } } }),
    { operation: "create", target: other, values: { view: "all" } },
    { operation: "replace", target: "/m:snmp", values: { community: [{ name: "Planted", client: [{ id: "1" }] }] } },
    note({ precondition_state: { [community]: null } }),
    note({ precondition_state: { password: "Planted" } }),
    note({ precondition_state: { [password.ref]: { $expr: { op: "==", args: [password, "Planted"] } } } }),
    note({ constraints: [{ check: { op: "==", args: [password, "Planted"] } }] }),
    note({ constraints: [{ check: { $expr: { op: "exists", args: [{ ref: community }] } } }] }),
    update(port("a"), { label: { $expr: { ref: `${community}/view` } } }),
    update(port("a"), { password: { $expr: "Planted" } }),
    update(community, { view: "v" }, { compensation: [update(community, { view: "w" })] }),
    { operation: "get", target: "/m:snmp", filter: { fields: "community[name='Planted']/view" } },
    { operation: "get", target: "/m:top", filter: { xpath: 'port[password="Planted"]' } },
    { operation: "rpc", target: "/m:enrol", values: { password: "Planted" } },
  ])("is in no error, warning or audited request: %j", (request) => {
    const { errors, warnings } = attempt(request, data);
    expect(JSON.stringify([errors, warnings, maskRequest([model], request), maskRequest([], request)])).not.toContain(
      "Planted",
    );
  });

  test("leaves the rest of a request as it was", () => {
    const mtu = { ref: `${port("a")}/mtu` };
    const request = [
      update(port("a"), { mtu: { $expr: { op: "-", args: [mtu, 4] } }, password: { $secret: "ops" } }),
      note({ constraints: [{ check: { op: ">", args: [mtu, 9] } }], precondition_state: { [mtu.ref]: 1500 } }),
      update("/m:top/rule[name='mine']", null, { insert: { after: "theirs" } }),
      { operation: "get", target: "/m:top/rule", filter: { xpath: "self::*[name='mine']" } },
    ];
    expect(maskRequest([model], request)).toEqual(request);
  });

  test.each([
    update("/m:top/blob", { login: { password: "Planted" } }),
    update(community, { view: "all" }),
    { operation: "rpc", target: "/m:enrol", values: { password: "Planted", who: "me" } },
  ])("is known to the scrubber: %j", (request) => {
    expect(new Set(secretsOf(model, attempt(request, data).units[0]))).toEqual(new Set(["Planted"]));
  });

  test("is scrubbed from an rpc's output, and from an undo's own messages", async () => {
    const [unit] = attempt({ operation: "rpc", target: "/m:enrol", values: { password: "Planted" } }, data).units;
    const entries: any[] = [];
    const dependencies = { store: { audit: { append: (entry: unknown) => entries.push(entry) } } };
    const transcript = new Transcript({ unit, model, attempt: { dependencies } } as any);
    expect(transcript.scrubbed({ state: "done", result: { said: "Set to Planted" } }).result).toEqual({
      said: "Set to <secret>",
    });
    transcript.conceal([{ path: [{ member: "m:snmp" }, { member: "community", keys: { name: "Found" } }] }]);
    transcript.collect({ takeTranscript: () => [{ request: "<name>Found</name>", reply: "ok" }] } as any);
    await transcript.flush({ state: "done" });
    expect(entries).toMatchObject([{ details: [{ request: "<name><secret></name>" }] }]);
  });

  test("is scrubbed however long or odd it is", async () => {
    for (const secret of ["A+/\n".repeat(100_000) + "z", "\\".repeat(200) + "x", "lone\ud800", "secret", "it's(1)"]) {
      const once = scrub(`bad: ${secret}. ${"\\".repeat(199)}`, [secret]);
      expect([once, scrub(once, [secret])]).toEqual(Array(2).fill(`bad: <secret>. ${"\\".repeat(199)}`));
    }
    expect(scrub("key%3Dlongenough1 banana", ["longenough", "a"])).toBe("key%3D<secret>1 banana");
    const secrets = fc.string({ unit: "grapheme", minLength: 1 }).map((text) => `x${text}x`);
    const property = fc.property(secrets, (secret) => {
      const texts = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
      expect(scrub(texts, [secret])).toEqual(Array(3).fill("<secret>"));
    });
    await fc.assert(property, { seed: 7 });
  });
});

test("an approval is bound to the checks, the pauses and the compensation", () => {
  const substance = (more: object, pause?: number) =>
    JSON.stringify(substanceOf({ stages: [{ pause }], hold: false } as any, attempt(note(more), data).units));
  const variants = [
    substance({}),
    substance({}, 60),
    substance({ precondition_state: { [port("a")]: {} } }),
    substance({ compensation: [update(port("a"), { label: "l" })] }),
  ];
  expect(new Set([...variants, substance({})]).size).toBe(variants.length);
});

test.each([
  ["planned", "failed"],
  ["undone", "failed"],
  ["editing", "needs_attention"],
  ["committing", "needs_attention"],
  ["pending", "needs_attention"],
  ["confirming", "needs_attention"],
  ["done", "needs_attention"],
])("a write that ends as %s makes the outcome %s", (state, status) => {
  expect(reportOf(attempt(note({}), data).units[0], { state }).status).toBe(status);
});
