import { expect, test } from "vitest";
import { DEFAULT_POLICY, loadPolicy } from "../../activities/saga/approval.js";
import { reasonsToHold } from "../../lib/ir/approval/policy.js";
import { bindRequest } from "../../lib/ir/bind/request.js";
import { Planner } from "../../lib/ir/plan/planner.js";
import { Snapshot } from "../../lib/ir/plan/snapshot.js";
import { Layout } from "../../lib/ir/plan/stages.js";
import { readRequest } from "../../lib/ir/request/request.js";
import { modelFrom } from "../support/model.js";

// A vendor's model with no annotations, all under one root.
const model = modelFrom(`module v { yang-version 1.1; namespace "urn:v"; prefix v;
  container native {
    leaf hostname { type string; }
    list username { key name; leaf name { type string; } leaf privilege { type uint8; } }
    container interface {
      list GigabitEthernet { key name; leaf name { type string; } leaf mtu { type uint16; } leaf shutdown { type empty; }
        container ip { leaf address { type string; } leaf access-group { type string; } }
        leaf pre-shared-key { type string; }
        action flap; }
      list MgmtEth { key name; leaf name { type string; } leaf mtu { type uint16; } } }
    container router { container bgp { leaf holdTime { type uint16; } } }
    container ip { container ssh { leaf port { type uint16; } } leaf domain { type string; } }
    leaf-list apply-groups { type string; }
    container defined-sets { leaf-list port { type uint16; } }
    container tls { leaf profile { type string; } }
    container ntp { leaf-list server { type string; } } }
  rpc reload; }`);

const running = {
  "v:native": {
    interface: {
      GigabitEthernet: [{ name: "1" }, { name: "2", ip: { "access-group": "in" } }, { name: "mgmt0" }],
      MgmtEth: [{ name: "0" }],
    },
    ntp: { server: ["a", "b"] },
  },
};

function reasons(operation: string, path: string, values?: unknown, count = 1) {
  const names = Array.from({ length: count }, (_, index) => `r${index}`);
  const facts = {
    model: "m",
    moduleSetId: "",
    readable: ["running"],
    writable: ["running"],
    confirmedCommit: false,
    startup: false,
  };
  const fleet = {
    devices: new Map(names.map((name) => [name, {}])),
    groups: new Map(),
    facts: new Map(names.map((name) => [name, facts])),
    open: () => model,
  };
  const request = readRequest(
    { operation, target: path.startsWith("/") ? path : `/v:native/${path}`, values, context: { device: names } },
    fleet,
  );
  const [binding, snapshot, layout] = [bindRequest(request, fleet), new Snapshot(fleet), new Layout(100)];
  for (const name of names) snapshot.set(name, "running", running);
  const planner = new Planner(request, binding, fleet, snapshot, new Map());
  Array.from(planner.plan(layout));
  expect([...binding.errors, ...planner.errors]).toEqual([]);
  return reasonsToHold(loadPolicy(DEFAULT_POLICY), layout.units, () => model).join();
}

const port = (name: string) => `interface/GigabitEthernet[name='${name}']`;

test.each([
  ["update", port("1"), { mtu: 9000, shutdown: [null], ip: { address: "192.0.2.1" } }],
  ["create", port("3"), { mtu: 9000 }],
  ["create", port("method1"), { mtu: 9000 }],
  ["delete", port("1")],
  ["update", "hostname", "new"],
  ["update", "ip", { domain: "example.com" }],
  ["delete", "ntp/server[.='a']"],
  ["get-config", "/v:native"],
] as [string, string, unknown?][])("%s %s goes straight through", (...request) => {
  expect(reasons(...request)).toBe("");
});

test.each([
  ["rpc or action", "rpc", "/v:reload"],
  ["rpc or action", "action", `${port("1")}/flap`],
  ["AAA or users", "create", "username[name='x']", { privilege: 15 }],
  ["ACL", "update", port("1"), { ip: { "access-group": "out" } }],
  ["ACL", "delete", port("2")],
  ["routing", "update", "/v:native", { router: { bgp: { holdTime: 9 } } }],
  ["management path", "update", "ip/ssh/port", 2222],
  ["management path", "update", "interface/MgmtEth[name='0']", { mtu: 100 }],
  ["management path", "update", "tls/profile", "p"],
  ["ACL", "update", "defined-sets/port", [22]],
  ["configuration groups", "update", "apply-groups", ["g"]],
  ["management interface", "update", port("mgmt0"), { mtu: 100 }],
  ["top-level tree", "delete", "ntp"],
  ["top-level tree", "replace", "interface/GigabitEthernet", [{ name: "1" }]],
  ["could not be restored", "update", port("1"), { "pre-shared-key": "k" }],
] as [string, string, string, unknown?][])("held for %s: %s %s", (reason, ...request) => {
  expect(reasons(...request)).toContain(reason);
});

test("a change that is not harmless is held on more than ten devices", () => {
  expect(reasons("update", port("1"), { mtu: 9000 }, 10)).toBe("");
  expect(reasons("update", port("1"), { mtu: 9000 }, 11)).toContain("more than ten devices");
});
