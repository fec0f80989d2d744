// How to speak to one device: its capabilities, corrected by its vendor's profile and the inventory.
import { createHash } from "node:crypto";
import type { Device } from "../../config/device-settings.js";
import { writableOf } from "../datastores.js";
import type { Traits } from "../session.js";
import { announces, parameter, type Hello } from "./hello.js";
import type { Identity } from "./operations.js";
import type { ChosenProfile, Profile } from "./profiles.js";

export interface Dialect {
  readonly hello: Hello;
  readonly profile: ChosenProfile;
  readonly traits: Traits;
  readonly moduleSetId: string;
  readonly folderStamp: string;
  /** The mode that leaves defaults out (RFC 6243), if the device has one. */
  readonly withDefaults: "explicit" | "trim" | undefined;
  /** The datastores that get-data can read. */
  readonly nmda: ReadonlyMap<string, Identity>;
  readonly rollbackOnError: boolean;
  readonly cancelCommit: boolean;
  readonly saveRpc: Profile["save_rpc"];
}

export function dialectOf(
  device: Device,
  hello: Hello,
  profile: ChosenProfile,
  nmda: Dialect["nmda"],
  folderStamp: string,
): Dialect {
  const has = (capability: string): boolean => hello.standard.has(capability);
  const candidate = profile.candidate ?? has("candidate:1.0");
  const writableRunning = profile.writable_running ?? has("writable-running:1.0");
  const saveRpc =
    !has("startup:1.0") && announces(hello, profile.save_rpc?.namespace ?? "") ? profile.save_rpc : undefined;
  const conventional = { running: true, candidate, startup: has("startup:1.0"), operational: true };
  const traits: Traits = {
    readable: [
      ...offered(conventional),
      ...[...nmda.keys()].filter((name) => !Object.hasOwn(conventional, name)).sort(),
    ],
    writable: writableOf(offered({ candidate, running: writableRunning }), [...nmda.keys()]),
    confirmedCommit: candidate ? (profile.confirmed_commit ?? confirmedCommitOf(hello)) : "none",
    startup: profile.startup ?? (has("startup:1.0") || saveRpc !== undefined),
    lock: profile.lock ?? true,
  };
  return {
    hello,
    profile,
    traits,
    moduleSetId: moduleSetIdOf(device, hello, profile) + folderStamp,
    folderStamp,
    withDefaults: profile.with_defaults === false ? undefined : withDefaultsOf(hello),
    nmda,
    rollbackOnError: profile.rollback_on_error ?? has("rollback-on-error:1.0"),
    cancelCommit: traits.confirmedCommit === "persist" || (has("confirmed-commit:1.1") && hello.base === "1.1"),
    saveRpc,
  };
}

function offered(datastores: Record<string, boolean>): string[] {
  return Object.keys(datastores).filter((name) => datastores[name]);
}

/** `persist` came with NETCONF 1.1. netconfd announces it to a 1.0 session too, and then refuses it. */
function confirmedCommitOf({ standard, base }: Hello): Traits["confirmedCommit"] {
  if (standard.has("confirmed-commit:1.1")) return base === "1.1" ? "persist" : "session";
  return standard.has("confirmed-commit:1.0") ? "session" : "none";
}

function withDefaultsOf({ standard }: Hello): Dialect["withDefaults"] {
  const query = standard.get("with-defaults:1.0");
  const modes = [...parameter(query, "basic-mode"), ...parameter(query, "also-supported")];
  return (["explicit", "trim"] as const).find((mode) => modes.includes(mode));
}

function moduleSetIdOf(device: Device, { capabilities, standard }: Hello, profile: Profile): string {
  // A yang-library's id stands for modules that the hello leaves out, and means something on its own server only.
  const hasLibrary = standard.has("yang-library:1.0") || standard.has("yang-library:1.1");
  const complete = profile.complete_hello ?? (!hasLibrary && capabilities.some((uri) => uri.includes("module=")));
  const server = complete ? [] : [device.name, device.host, device.port];
  return createHash("sha256")
    .update(JSON.stringify([capabilities.toSorted(), server]))
    .digest("hex");
}
