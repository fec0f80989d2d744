// How to speak to one RESTCONF server: what it announces, corrected by the inventory.
import { createHash } from "node:crypto";
import type { Device } from "../../config/device-settings.js";
import { writableOf } from "../datastores.js";
import { DeviceError } from "../device-error.js";
import type { Traits } from "../session.js";
import type { Library } from "./library.js";
import { percentEncode } from "./resource.js";

const CAPABILITY = "urn:ietf:params:restconf:capability:";

export interface Discovery {
  readonly root: string;
  readonly library: Library;
  readonly capabilities: readonly string[];
  /** It serves `/ds` (RFC 8527). */
  readonly hasNmda: boolean;
  readonly folderStamp: string;
}

export interface Server extends Discovery {
  readonly profile: string;
  readonly traits: Traits;
  readonly moduleSetId: string;
  /** The path of each datastore's resource. */
  readonly datastores: ReadonlyMap<string, string>;
  /** A write commits the candidate, with whatever others have left in it. */
  readonly sharesCandidate: boolean;
  readonly yangPatch: boolean;
  /** The with-defaults modes that may leave defaults out, the best first. */
  readonly withDefaults: readonly string[];
}

export function serverOf(device: Device, discovery: Discovery): Server {
  const { library, capabilities, folderStamp } = discovery;
  const { overrides = {} } = device;
  const capability = (name: string): string | undefined =>
    capabilities.find((uri) => uri.trim().startsWith(`${CAPABILITY}${name}:`));
  const datastores = datastoresOf(discovery);
  const readable = [...datastores.keys()];
  // RFC 8040 section 1.4 has the server save each edit, but IOS XE saves only on its own rpc.
  const isIosXe = (device.profile ?? "iosxe") === "iosxe" && library.files.has("cisco-ia");
  const isClixon = device.profile === undefined && library.files.has("clixon-lib");
  const modes = capability("defaults")?.includes("basic-mode=trim") ? ["trim"] : ["explicit", "trim"];
  const identity = [device.name, library.id, library.modules, folderStamp];
  return {
    ...discovery,
    profile: isIosXe ? "iosxe" : isClixon ? "clixon" : "standard",
    traits: {
      readable,
      writable: writableOf(["running"], readable),
      confirmedCommit: "none",
      startup: isIosXe && overrides.startup !== false,
      lock: false,
    },
    moduleSetId: createHash("sha256").update(JSON.stringify(identity)).digest("hex"),
    datastores,
    sharesCandidate: overrides.candidate ?? isClixon,
    yangPatch: overrides.yang_patch ?? capability("yang-patch") !== undefined,
    withDefaults: (overrides.with_defaults ?? capability("with-defaults")) ? modes : [],
  };
}

/** Running is always `/data`, where the server itself commits and saves an edit (RFC 8040 section 1.4). */
function datastoresOf({ root, library, hasNmda }: Discovery): Map<string, string> {
  const listed = (hasNmda ? library.datastores : []).map((identity): [string, string] => [
    identity.replace(/^ietf-[^:]*:/, ""),
    `${root}/ds/${identity.split(":").map(percentEncode).join(":")}`,
  ]);
  const unified = `${root}/data`;
  return new Map([["running", unified], ["operational", unified], ...listed.filter(([name]) => name !== "running")]);
}

export function datastorePath({ datastores, traits }: Server, name: string, use: "readable" | "writable"): string {
  if (traits[use].includes(name)) return datastores.get(name)!;
  throw new DeviceError(
    "unsupported",
    `The device has no ${use} ${name} datastore. It has: ${traits[use].join(", ")}.`,
  );
}
