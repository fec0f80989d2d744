// The devices of a chaos run, and each client's own data on them.
import type { LabDevice } from "../../lab/device.js";
import type { ProfileOptions } from "../../lab/profile.js";
import { iface } from "../support/rig.js";

const KINDS: Record<string, ProfileOptions> = {
  standard: {},
  netconfd: { personality: "netconfd" },
  netopeer2: { personality: "netopeer2" },
  clixon: { personality: "clixon" },
  startup: { startup: true },
  "session-commit": { confirmedCommit: "1.0" },
  "plain-commit": { confirmedCommit: false },
  "running-only": { candidate: false },
  "running-startup": { candidate: false, startup: true },
  unmonitored: { monitoring: false },
};

/** Only these go away for longer than naim waits. */
export const REMOTE = ["remote-standard-1", "remote-plain-1", "remote-standard-2", "remote-plain-2"];

export const PROFILES: Record<string, ProfileOptions> = {
  ...Object.fromEntries(
    [1, 2, 3, 4, 5].flatMap((n) => Object.entries(KINDS).map(([kind, profile]) => [`${kind}-${n}`, profile])),
  ),
  ...Object.fromEntries(REMOTE.map((name) => [name, name.includes("plain") ? KINDS["plain-commit"] : KINDS.standard])),
};

/** What one client owns on one device. */
export interface Holding {
  port: any;
  subinterface: any;
  acl: any;
  user: any;
}

export const pathsOf = (client: string): Record<keyof Holding, string> => ({
  port: iface(client),
  subinterface: iface(`${client}.1`),
  acl: `/naim-lab:acls/acl[name='${client}']`,
  user: `/naim-lab:system/user[name='${client}']`,
});

export function holdingOf(device: LabDevice, client: string, datastore: "running" | "startup" = "running") {
  const entries = Object.entries(pathsOf(client)).map(([part, path]) => [part, device.get(path, datastore)]);
  return structuredClone(Object.fromEntries(entries)) as Holding;
}

/** Every client adds one to this, so a lost update shows in the sum. */
export const COUNTER = `${iface("eth0")}/mtu`;
export const COUNTER_START = 1500;

export const firstConfig = (clients: readonly string[]) => ({
  "ietf-interfaces:interfaces": {
    interface: ["eth0", "eth1", ...clients].map((name) => ({ name, enabled: true, mtu: COUNTER_START })),
  },
  "naim-lab:acls": { acl: clients.map((name) => ({ name, rule: [{ name: "a", action: "permit" }] })) },
});
