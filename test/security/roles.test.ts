import { beforeAll, describe, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { search } from "../../lib/model/view/search.js";
import { completePath } from "../../lib/model/view/uri.js";
import { renderView } from "../../lib/model/view/view.js";
import { describeEth0, iface, useRig } from "../support/rig.js";

const rig = useRig();
const as = (name: string) => rig.client.as({ kind: "principal", name });
const LOCATION = "/naim-lab:system/location";
const ROUTE = "/naim-lab:routes/route[vrf='default'][prefix='192.0.2.0/24']";
const on = (device: string, operation: object) => ({ ...operation, context: { device } });

const access = {
  principals: {
    ports: { roles: ["ports"] },
    viewer: { roles: ["reader"] },
    other: { roles: ["writer"] },
    boss: { roles: ["admin"] },
    typo: { roles: ["writer", "no-such"] },
  },
  roles: {
    ports: {
      allow: [
        {
          operations: ["write"],
          devices: ["r1", "r2"],
          paths: ["/ietf-interfaces:interfaces", "/routes/route/discard"],
        },
        { operations: ["read"], devices: ["r1", "r2"], paths: ["/system/hostname", "/routes"] },
      ],
      deny: [
        { paths: ["/interfaces/interface[name='eth1']", "/interfaces/interface/rate-limit"] },
        { operations: ["write"], devices: ["r2"] },
      ],
    },
  },
};

let devices: LabDevice[];
beforeAll(async () => {
  devices = await rig.freshLab({}, { access });
  for (const device of devices) {
    device.set(LOCATION, "hidden place");
    device.set(`${iface("eth1")}/description`, "hidden port");
    device.set(`${iface("eth0")}/rate-limit`, "424242");
    device.set(ROUTE, { gateway: "192.0.2.1" });
  }
  await rig.client.sync([]);
});

const expectNothingHidden = (result: unknown) => expect(JSON.stringify(result)).not.toMatch(/hidden p|424242/);

describe("a restricted role", () => {
  test("does what it is allowed", async () => {
    expect((await as("ports").execute(describeEth0("r1", "mine"))).status).toBe("success");
    expect(
      (await as("ports").execute(on("r1", { operation: "create", target: iface("eth7"), values: { mtu: 9000 } })))
        .status,
    ).toBe("success");
  });

  const ref = { ref: LOCATION };
  test.each(
    Object.entries({
      "a write elsewhere": on("r1", { operation: "update", target: LOCATION, values: "x" }),
      "a write to a denied entry": on("r1", { operation: "update", target: iface("eth1"), values: { mtu: 9000 } }),
      "a denied entry within the values": on("r1", {
        operation: "update",
        target: "/ietf-interfaces:interfaces",
        values: { interface: [{ name: "eth1", mtu: 9000 }] },
      }),
      "a denied leaf within the values": describeEth0("r1", "", { values: { "rate-limit": 1 } }),
      "a denied leaf in a new entry": on("r1", {
        operation: "create",
        target: iface("eth8"),
        values: { "rate-limit": 1 },
      }),
      "deleting a parent": on("r1", { operation: "delete", target: iface("eth0") }),
      "replacing a parent": on("r1", { operation: "replace", target: "/ietf-interfaces:interfaces", values: {} }),
      "displacing another case of a choice": on("r1", {
        operation: "update",
        target: ROUTE,
        values: { discard: [null] },
      }),
      "a device where deny wins": describeEth0("r2", "x"),
      "a group with another device in it": describeEth0("group:all", "x"),
      "a read elsewhere": on("r1", { operation: "get", target: LOCATION }),
      "an rpc": on("r1", { operation: "rpc", target: "/naim-lab:ping", values: { destination: "192.0.2.1" } }),
      "an action": on("r1", { operation: "action", target: `${iface("eth0")}/reset-counters` }),
      "a precondition": describeEth0("r1", "x", { precondition_state: { [LOCATION]: "guess" } }),
      "a precondition within an object": describeEth0("r1", "x", {
        precondition_state: { [iface("eth1")]: { description: "guess" } },
      }),
      "a constraint": describeEth0("r1", "x", {
        constraints: [{ check: { op: "==", args: [ref, "guess"] }, at: "after", soft: true }],
      }),
      "a reference": describeEth0("r1", "", { values: { description: { $expr: ref } } }),
      "a compensation": describeEth0("r1", "x", {
        compensation: [{ operation: "update", target: LOCATION, values: "x" }],
      }),
      "a compensation on another device": describeEth0("r1", "x", { compensation: [describeEth0("r2", "x")] }),
    }),
  )("is refused %s, in a preview too", async (_, request) => {
    const before = devices.map(({ running }) => running);
    for (const report of [await as("ports").execute(request), await as("ports").dryRun(request)]) {
      expect([report.status, report.errors[0]?.error_type]).toEqual(["rejected", "not_authorized"]);
      expectNothingHidden(report);
    }
    expect(devices.map(({ running }) => running)).toEqual(before);
  });

  test("does not learn of other devices", async () => {
    expect(
      as("ports")
        .devices()
        .map(({ name }) => name),
    ).toEqual(["r1", "r2"]);
    await expect(as("ports").model("r3")).rejects.toThrow('no device "r3"');
    const reference = { description: { $expr: { ref: `${iface("eth0")}/description`, device: "r3" } } };
    expect((await as("ports").execute(describeEth0("r1", "", { values: reference }))).errors[0]?.error_type).toBe(
      "unknown_device",
    );
  });

  test.each([
    undefined,
    { fields: ["system", "interfaces"] },
    { xpath: "//*[contains(., 'hidden')]" },
    { subtree: { system: { location: "hidden place" } } },
  ])("reads only its own part, with the filter %j", async (filter) => {
    const report = await as("ports").execute(on("r1", { operation: "get", target: "/", ...(filter && { filter }) }));
    expect(report.status).toBe("success");
    expectNothingHidden(report);
    expect(JSON.stringify(report).includes("eth0")).toBe(!filter || "fields" in filter);
  });

  test("sees only its own part of the model", async () => {
    const model = await as("ports").model("r1");
    const views = ["", "naim-lab", "system", "interfaces/interface"]
      .map((path) => renderView(model, { device: "r1", path }))
      .join();
    expect(views).toContain("hostname");
    expect(views).not.toMatch(/rate-limit|location|acls\b(?!\/acl\/name)|reset-counters/);
    expect(() => renderView(model, { device: "r1", path: "acls" })).toThrow();
    expect(
      JSON.stringify([search(model, "location"), search(model, "rate limit"), completePath(model, "system/")]),
    ).not.toMatch(/location|rate-limit/);
  });

  test("is not told what a change would break out of its sight", async () => {
    rig.configure(rig.lab!.inventory, {
      access: { ...access, roles: { ports: { allow: [{ paths: ["/interfaces"] }] } } },
    });
    devices[0]!.set(iface("eth6"), {});
    devices[0]!.set("/naim-lab:routes/route[vrf='hidden place'][prefix='192.0.2.0/24']", { interface: "eth6" });
    const report = await as("ports").execute(on("r1", { operation: "delete", target: iface("eth6") }));
    rig.configure(rig.lab!.inventory, { access });
    expect(report.errors[0]?.error_type).toBe("constraint_violation");
    expectNothingHidden(report);
  });
});

test("the worker enforces roles whatever the front end did", async () => {
  const { Client } = await import("../../lib/client/client.js");
  const lax = Client.open(() => ({
    ...rig.config(),
    access: { ...rig.config().access, principals: { viewer: { roles: ["writer"] } } },
  }));
  const report = await lax.as({ kind: "principal", name: "viewer" }).execute(describeEth0("r1", "smuggled"));
  await lax.close();
  expect([report.status, report.errors[0]?.error_type]).toEqual(["rejected", "not_authorized"]);
});

test("a principal with an unknown role, or an unknown principal, can do nothing", async () => {
  await expect(async () => as("typo").execute(describeEth0("r1", "x"))).rejects.toThrow('role "no-such"');
  await expect(async () => as("nobody").execute(describeEth0("r1", "x"))).rejects.toThrow("no principal");
  const stranger = rig.client.as({ kind: "oauth", name: "s", roles: ["admin"] });
  expect((await stranger.execute(describeEth0("r1", "x"))).status).toBe("rejected");
});

test("callers see and undo only their own transactions, unless their role says otherwise", async () => {
  const request = describeEth0("r1", "owned", { context: { transaction_id: "mine" } });
  await as("ports").execute(request);
  await expect(as("other").report("mine")).rejects.toThrow("no transaction");
  await expect(as("other").undo("mine")).rejects.toThrow("no transaction");
  expect(await as("other").recent(10)).toEqual([]);
  expect((await as("other").execute(request)).errors[0]?.error_type).toBe("transaction_id_conflict");
  await expect(as("boss").approve("mine")).rejects.toThrow("Only an operator");
  expect((await as("ports").recent(1))[0]?.transaction_id).toBe("mine");
  expect((await as("boss").undo("mine")).status).toBe("success");
});

test("only a role that is granted them sees wire messages", async () => {
  expect(JSON.stringify(await as("other").dryRun(describeEth0("r1", "x"), { wire: true }))).not.toContain("xmlns");
  expect(JSON.stringify(await rig.client.dryRun(describeEth0("r1", "x"), { wire: true }))).toContain("<edit-config>");
});

test("a misspelt path in a role is reported at sync", async () => {
  rig.configure(rig.lab!.inventory, {
    access: { roles: { a: { deny: [{ paths: ["/system/usr", "/other-vendor:x"] }] } } },
  });
  expect((await rig.client.sync(["r1"]))[0]?.problems).toEqual(["role a: /system/usr matches no node"]);
});
