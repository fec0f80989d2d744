import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ProfileOptions } from "../../lab/profile.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { decodeTree } from "../../lib/model/xml/decode.js";
import { readXml } from "../../lib/model/xml/read.js";
import { modelFrom } from "../support/model.js";
import { needs } from "../support/needs.js";
import { type Netconfd, type NetconfdOptions, startNetconfd } from "../support/netconfd.js";
import { useRig } from "../support/rig.js";
import { BOX, lifecycle, YANG_DIR } from "./lifecycle.js";

const LAB: Record<string, ProfileOptions> = {
  netconf: {},
  restconf: { protocol: "restconf" },
  "restconf-no-etags": { protocol: "restconf", etags: false },
  "restconf-no-patch": { protocol: "restconf", yangPatch: false },
  "restconf-plain": { protocol: "restconf", yangPatch: false, etags: false, nmda: false },
  "restconf-clixon": { protocol: "restconf", personality: "clixon" },
};
const NETCONFD: Record<string, Partial<NetconfdOptions>> = {
  candidate: {},
  running: { mode: "running" },
  startup: { mode: "startup" },
  "running-startup": { mode: "running-startup" },
  "base-1.0": { args: "--protocols=netconf1.0" },
};

const rig = useRig();
beforeAll(() => rig.freshLab({ names: Object.keys(LAB), profiles: LAB, yangDir: YANG_DIR }));

function refuser(name: string) {
  rig.lab!.devices[name]!.inject({ on: "edit-config", do: "refuse" });
  return name;
}

describe.each(Object.keys(LAB))("lab device: %s", (device) => {
  lifecycle(rig, {
    device,
    look: async () => rig.lab!.devices[device]!.get(BOX) as Tree,
    refuser: () => refuser(device === "netconf" ? "restconf" : "netconf"),
  });
});

test("one transaction changes devices of both protocols", async () => {
  const values = { server: ["shared"] };
  const context = { device: Object.keys(LAB) };
  const report = await rig.client.execute({ operation: "update", target: `${BOX}/dns`, values, context });
  expect(report.status).toBe("success");
  for (const device of Object.values(rig.lab!.devices)) expect(device.get(BOX)).toEqual({ dns: values });
});

const available = needs("netconfd", "openssh-server", "python3-ncclient");
const model = modelFrom(readFileSync(`${YANG_DIR}/lifecycle.yang`, "utf8"));

describe.runIf(available).each(Object.keys(NETCONFD))("netconfd: %s", (device) => {
  let real: Netconfd;
  beforeAll(async () => {
    real = await startNetconfd({ count: 1, yangDir: YANG_DIR, ...NETCONFD[device] });
    rig.configure({ ...rig.lab!.inventory, [device]: real.devices.dev1! });
  });
  afterAll(() => real.stop());

  lifecycle(rig, {
    device,
    look: async () =>
      decodeTree(model.root, readXml(await real.witness("xml", "dev1")).children)["lifecycle:box"] as Tree,
    refuser: () => refuser("restconf"),
  });
});
