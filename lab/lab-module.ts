// What the nodes of yang/naim-lab.yang and yang/ietf-interfaces.yang do.
import { createHash, randomBytes } from "node:crypto";
import { applyEdits } from "../lib/model/data/draft.js";
import type { Edit } from "../lib/model/data/edit.js";
import type { InstancePath } from "../lib/model/data/path.js";
import { entriesOf, getAt } from "../lib/model/data/select.js";
import { isTree, type Data, type Tree } from "../lib/model/data/tree.js";
import type { Model } from "../lib/model/schema.js";
import type { Invocation, Router } from "./router.js";

const INTERFACES = "ietf-interfaces:interfaces";
const SYSTEM = "naim-lab:system";
const HASHED = /^\$\d\$[^$]+\$[^$]+$/;
const OCTETS_AT_BOOT = "123456789012";

export const FIRST_CONFIG: Tree = {
  [INTERFACES]: { interface: ["eth0", "eth1"].map((name) => ({ name, enabled: true, mtu: 1500 })) },
};

/** An access list that every lab device has built in. */
export const SYSTEM_CONFIG: Tree = {
  "naim-lab:acls": { acl: [{ name: "control-plane", rule: [{ name: "allow-all", action: "permit" }] }] },
};

export function hasLabModule(model: Model): boolean {
  return model.module("naim-lab") !== undefined;
}

function pathOf(...members: string[]): InstancePath {
  return members.map((member) => ({ member }));
}

function entriesAt(tree: Tree, ...members: string[]): Tree[] {
  return entriesOf(getAt(tree, pathOf(...members))).filter(isTree);
}

export function managementAccess(running: Tree): Data {
  return getAt(running, pathOf(SYSTEM, "management", "access")) ?? "open";
}

/** The form is that of crypt(3), but the digest is a single round: nothing logs in with these. */
export function hashPasswords(model: Model, config: Tree): Tree {
  const edits = entriesAt(config, SYSTEM, "user").flatMap(({ name, password }): Edit[] => {
    if (typeof password !== "string" || HASHED.test(password)) return [];
    const salt = randomBytes(8).toString("hex");
    const digest = createHash("sha256").update(salt).update(password).digest("base64url");
    const path = [{ member: SYSTEM }, { member: "user", keys: { name: name as string } }];
    return [{ operation: "merge", path, value: { password: `$5$${salt}$${digest}` } }];
  });
  return edits.length > 0 ? applyEdits(model, config, edits) : config;
}

/** The configuration with the state that follows from it. */
export function withLabState(router: Router, config: Tree): Tree {
  const resets = counterResets(router);
  const interfaces = entriesAt(config, INTERFACES, "interface").map((entry) => ({
    ...entry,
    "oper-status": entry.enabled === false ? "down" : "up",
    "naim-lab:counters": {
      "in-octets": resets.has(entry.name) ? "0" : OCTETS_AT_BOOT,
      resets: resets.get(entry.name) ?? 0,
    },
  }));
  return {
    ...config,
    ...(interfaces.length > 0 && { [INTERFACES]: { interface: interfaces } }),
    [SYSTEM]: { ...(config[SYSTEM] as Tree | undefined), "boot-count": router.boots },
  };
}

function counterResets({ invocations }: Router): Map<unknown, number> {
  const resets = new Map<unknown, number>();
  for (const { path } of invocations.filter(({ name }) => name === "reset-counters"))
    resets.set(interfaceOf(path), (resets.get(interfaceOf(path)) ?? 0) + 1);
  return resets;
}

function interfaceOf(path: InstancePath): unknown {
  return path[1]?.keys?.name;
}

/** Returns the output. */
export function carryOut(router: Router, { name, path, input }: Invocation, later: (effect: () => void) => void): Tree {
  if (name === "reset-counters")
    return { "cleared-octets": counterResets(router).has(interfaceOf(path)) ? "0" : OCTETS_AT_BOOT };
  if (name === "ping") {
    const sent = input.count ?? 3;
    if ((input.destination as string).startsWith("203.0.113.")) return { sent, received: 0 };
    return { sent, received: sent, "round-trip": "0.25" };
  }
  const delay = (input.delay as number | undefined) ?? 0;
  later(() => (delay > 0 ? setTimeout(() => router.reboot(), delay * 1000).unref() : router.reboot()));
  return { message: `Restarting in ${delay} s` };
}
