import { describe, expect, it } from "vitest";
import { renderHits, search } from "../../lib/model/view/search.js";
import { ietfModel, modelFrom } from "../support/model.js";
import { needs } from "../support/needs.js";
import { moduleOf } from "./support.js";

const model = modelFrom(
  moduleOf(`
    grouping timers { leaf minimum-hold-time { type uint16; } leaf hold-time { type uint16; } }
    grouping protocols {
      container ldp { list neighbor { key id; leaf id { type string; } uses timers; } }
      container bgp {
        uses timers;
        list neighbor {
          key id; leaf id { type string; }
          container state { config false; uses timers; }
          container config { uses timers; leaf gtsm { type boolean; description "Checks the hop count"; } }
        }
      }
    }
    container configuration { list groups { key name; leaf name { type string; } uses protocols; } uses protocols; }`),
);
const views = (query: string, options = {}) => search(model, query, options).map(({ view }) => view);

describe("search", () => {
  it.each(["bgp neighbor hold time", "Set the holdtime of BGP peers", "bgp neighbour hold-time"])(
    "ranks %j",
    (query) => {
      expect(views(query)[0]).toBe("configuration/bgp/neighbor/config/hold-time");
    },
  );

  it("leaves out state twins and template copies, unless they are asked for", () => {
    expect(views("bgp neighbor hold time").join()).not.toMatch(/groups|state/);
    expect(views("bgp neighbor state hold time")[0]).toBe("configuration/bgp/neighbor/state/hold-time");
    expect(views("bgp hold time", { under: "configuration/groups" })[0]).toBe("configuration/groups/bgp/hold-time");
  });

  it("looks in descriptions, and keeps to the number asked for", () => {
    expect(views("hop count")).toEqual(["configuration/bgp/neighbor/config/gtsm"]);
    expect(views("hold time", { most: 2 })).toHaveLength(2);
  });

  it("says when it found nothing, or not all", () => {
    expect(renderHits("r1", search(model, "constructor"))).toContain("Nothing matches");
    expect(search(model, " ?! ")).toEqual([]);
    expect(renderHits("r1", search(model, "ospf hold time"))).toContain("No node matches every word");
    expect(renderHits("r1", search(model, "gtsm"))).toMatch(
      /^Best.*\n\n- naim:\/\/r1\/\S+gtsm \(leaf, boolean\) Checks/,
    );
    expect(() => search(model, "x".repeat(1000))).toThrow("at most 12 words");
  });

  describe.runIf(needs("libyuma-base"))("in real modules", () => {
    it.each([
      ["shut down an interface", "interfaces/interface/enabled"],
      ["interface ipv6 mtu", "interfaces/interface/ipv6/mtu"],
      ["host name", "system/hostname"],
      ["ntp server address", "system/ntp/server/udp/address"],
      ["interface input errors", "interfaces-state/interface/statistics/in-errors"],
      ["reboot", "system-restart"],
      ["software loopback", "interfaces/interface/type"],
    ])("finds %j", (query, view) => expect(search(ietfModel(), query)[0]!.view).toBe(view));
  });
});

it.each([
  ["ospf cost", "ospf/metric"],
  ["vlan id", "bridges/bridge/vlans/vlan/vlan-id"],
  ["unit ip address", "unit/family/inet/address"],
])("prefers the plain setting for %j", (query, view) => {
  const leaf = (name: string) => `leaf ${name} { type string; }`;
  const crowded = modelFrom(
    moduleOf(`
      container ospf { ${leaf("metric")} container post-convergence { container node-protection { ${leaf("cost")} } } }
      container stp { container rapid-pvst { list vlan { key vlan-id; ${leaf("vlan-id")} } } }
      container bridges { list bridge { key name; ${leaf("name")}
        container vlans { list vlan { key vlan-id; ${leaf("vlan-id")} } } } }
      container unit { ${leaf("ip-address-owner")} container family { container inet { ${leaf("address")} } } }`),
  );
  expect(search(crowded, query)[0]!.view).toBe(view);
});
