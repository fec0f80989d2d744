import { describe, expect, it } from "vitest";
import { ietfModel } from "../support/model.js";
import { needs } from "../support/needs.js";

describe.runIf(needs("libyuma-base"))("Debian's IETF modules", () => {
  it("link into one tree", () => {
    const model = ietfModel();
    const entry = model.root.child("ietf-interfaces:interfaces")!.child("interface")!;
    expect(entry.keys).toEqual(["name"]);
    const address = entry.child("ietf-ip:ipv4")!.child("address")!;
    expect(address.child("prefix-length")).toMatchObject({
      path: "/ietf-interfaces:interfaces/interface/ietf-ip:ipv4/address/prefix-length",
      type: { base: "uint8", range: "0..32" },
    });
    expect(address.child("ip")!.type!.typedefs).toEqual([
      "ietf-inet-types:ipv4-address-no-zone",
      "ietf-inet-types:ipv4-address",
    ]);
    expect(model.derivedIdentities("ietf-interfaces:interface-type")).toContain("iana-if-type:ethernetCsmacd");
    expect(model.constraintsNaming("interface").map((node) => node.name)).toContain("higher-layer-if");
  });
});
