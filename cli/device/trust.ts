// `naim device trust`: shows host keys, and records those that a person or a given fingerprint vouches for.
import type { Command } from "commander";
import pLimit from "p-limit";
import { loadConfig } from "../../lib/config/config.js";
import type { Device } from "../../lib/config/device-settings.js";
import { DeviceError } from "../../lib/devices/device-error.js";
import { type HostKey, scanHostKey, trustHostKey } from "../../lib/devices/ssh/trust.js";
import { globalOptions, markFailed } from "../output.js";
import { canAsk, confirm } from "../terminal/ask.js";
import { type Line, paint, printLines, write } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import { selectDevices } from "./select.js";

const SCANS_AT_ONCE = 16;

export interface TrustOptions {
  readonly fingerprint?: readonly string[];
  readonly yes?: boolean;
}

export interface Trust {
  readonly device: string;
  readonly trusted: boolean;
  readonly type?: string;
  readonly fingerprint?: string;
  readonly error?: string;
}

function keepDeviceError(error: unknown): DeviceError {
  if (error instanceof DeviceError) return error;
  throw error;
}

/** Why the key is not to be trusted, if it is not. */
async function objection({ name }: Device, key: HostKey, options: TrustOptions): Promise<string | undefined> {
  if (options.fingerprint) {
    if (options.fingerprint.includes(key.fingerprint)) return undefined;
    return "That is not the fingerprint given. Check it on the device's console; someone may be in between.";
  }
  if (options.yes || key.status !== "unknown") return undefined;
  if (!canAsk()) return `Compare it with the device's own, then run again with --fingerprint ${key.fingerprint}`;
  write(process.stderr, [[paint("cyan", name), ` has the ${key.type} host key `, paint("bold", key.fingerprint)]]);
  return (await confirm("Is that what the device's console shows? Trust it?")) ? undefined : "You said no.";
}

async function settle(device: Device, key: HostKey | DeviceError, options: TrustOptions): Promise<Trust> {
  if (key instanceof DeviceError) return { device: device.name, trusted: false, error: key.message };
  const error =
    (await objection(device, key, options)) ?? (await trustHostKey(device, key.line).catch(keepDeviceError))?.message;
  return { device: device.name, trusted: !error, type: key.type, fingerprint: key.fingerprint, error };
}

/** RESTCONF devices have a certificate and no host key, and are left out. */
export async function trustDevices(all: readonly Device[], options: TrustOptions): Promise<Trust[]> {
  const devices = all.filter(({ protocol }) => protocol !== "restconf");
  const limit = pLimit(SCANS_AT_ONCE);
  const scan = async (device: Device): Promise<[Device, HostKey | DeviceError]> => [
    device,
    await limit(scanHostKey, device).catch(keepDeviceError),
  ];
  const results: Trust[] = [];
  for (const [device, key] of await live("Reading host keys", () => Promise.all(devices.map(scan))))
    results.push(await settle(device, key, options));
  return results;
}

export function trustLine({ device, trusted, type, fingerprint, error }: Trust): Line {
  const facts = [fingerprint && `${type} ${fingerprint}`, error].filter(Boolean).join(". ");
  return [trusted ? paint("green", "trusted") : paint("red", "not trusted"), " ", paint("cyan", device), `: ${facts}`];
}

export async function trust(selection: string[], options: TrustOptions, command: Command): Promise<void> {
  const { config, json } = globalOptions(command);
  const results = await trustDevices(selectDevices(loadConfig(config), selection), options);
  printLines(json, results, () =>
    results.length > 0 ? results.map(trustLine) : ["There is no device with an SSH host key."],
  );
  if (results.some(({ trusted }) => !trusted)) markFailed();
}
