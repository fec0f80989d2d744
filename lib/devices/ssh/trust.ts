// First contact: show a device's host key to a person, then record it.
import { appendFile, mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Device } from "../../config/device-settings.js";
import { DeviceError } from "../device-error.js";
import { dial } from "./dial.js";
import { presentedKey } from "./handshake.js";
import { fingerprint, judge, keyType, knownKeys, knownName, objection } from "./known-hosts.js";
import { routeTo } from "./route.js";

export interface HostKey {
  readonly type: string;
  readonly fingerprint: string;
  /** For known_hosts. */
  readonly line: string;
  readonly status: ReturnType<typeof judge>;
}

/** Sends the device no credential. Jump hosts on the way must be trusted already. */
export async function scanHostKey(device: Device): Promise<HostKey> {
  const { jumps, target } = await routeTo(device);
  const socket = await dial(target, jumps);
  const key = await presentedKey(target, socket).finally(() => socket.destroy());
  const line = `${knownName(target)} ${keyType(key)} ${key.toString("base64")}`;
  return { type: keyType(key), fingerprint: fingerprint(key), line, status: judge(await knownKeys(target), key) };
}

/** Adds a line from `scanHostKey`. A changed or revoked key is refused: a person must first remove the old line. */
export async function trustHostKey(device: Device, line: string): Promise<void> {
  const { target } = await routeTo(device);
  const [, name, base64] = /^(\S+) \S+ ([\w+/]{16,}=*)$/.exec(line) ?? [];
  if (!base64 || name !== knownName(target))
    throw new DeviceError("host-key", "That is not a host key of this device.");
  const [known, key] = [await knownKeys(target), Buffer.from(base64, "base64")];
  const error = objection(target, known, key);
  if (!error) return;
  if (judge(known, key) !== "unknown") throw error;

  const file = target.knownHosts[0]!;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    const before = await readFile(file, { encoding: "utf8", flag: "a+" });
    await appendFile(file, `${before === "" || before.endsWith("\n") ? "" : "\n"}${line}\n`);
  } catch (cause) {
    throw new DeviceError(
      "host-key",
      `Cannot write ${file} (${(cause as NodeJS.ErrnoException).code}). Check known_hosts.`,
    );
  }
}
