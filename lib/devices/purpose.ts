// Which of a device's logins a session uses: its own for reads, and one of `write_credentials` for writes.
import { credentialSettings, type Device } from "../config/device-settings.js";
import { formatPath, type InstancePath } from "../model/data/path.js";
import { DeviceError } from "./device-error.js";

/** Reading, or the paths that one commit writes, or the path of an rpc or action. */
export type Purpose = "read" | readonly InstancePath[];

type WriteCredentials = NonNullable<Device["write_credentials"]>;

export interface Login {
  /** Tells this login from the device's others. */
  readonly account: string;
  /** The device's settings with this login's credentials alone. */
  readonly device: Device;
}

export function loginFor({ write_credentials: all = [], ...own }: Device, purpose: Purpose): Login {
  const index = purpose === "read" || all.length === 0 ? -1 : onlyEntry(all, purpose);
  const account = JSON.stringify([own.name, index]);
  if (index < 0) return { account, device: own };
  const { subtrees: _, ...credentials } = all[index]!;
  // One account must not be sent another's password.
  for (const name of credentialSettings) if (name !== "username") delete own[name];
  return { account, device: { ...own, ...credentials } };
}

/** A purpose for each of `write_credentials`, to try its login. */
export function writePurposes({ write_credentials: all = [] }: Device): Purpose[] {
  return all.map(({ subtrees: [subtree = ""] = [] }) => [namesIn(subtree).map((member) => ({ member }))]);
}

const namesIn = (subtree: string): string[] => subtree.split("/").slice(1);

function onlyEntry(all: WriteCredentials, paths: readonly InstancePath[]): number {
  const needed = new Map(paths.map((path) => [entryFor(all, path), path]));
  const [first, second] = needed;
  if (!first || !second) return first?.[0] ?? -1;
  throw new DeviceError(
    "unsupported",
    `One commit cannot write both ${formatPath(first[1])} and ${formatPath(second[1])}, since they have different ` +
      'write credentials. Give the operations different values of "order".',
  );
}

/** The entry with the longest subtree that holds the path, or -1. */
function entryFor(all: WriteCredentials, path: InstancePath): number {
  const depths = all.map(({ subtrees = [""] }) => Math.max(...subtrees.map((subtree) => depthIn(subtree, path))));
  const deepest = Math.max(...depths);
  return deepest < 0 ? -1 : depths.indexOf(deepest);
}

/** As in a target, a module name past the first step may be left out or repeated. */
function depthIn(subtree: string, path: InstancePath): number {
  const names = namesIn(subtree);
  let module = "";
  const holds = names.every((name, depth) => {
    const [local, prefix = module] = (path[depth]?.member ?? "").split(":").reverse();
    module = prefix;
    return name === local || name === `${module}:${local}`;
  });
  return holds ? names.length : -1;
}
