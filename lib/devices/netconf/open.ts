import { setTimeout as sleep } from "node:timers/promises";
import type { Device } from "../../config/device-settings.js";
import { DeviceError } from "../device-error.js";
import type { Session } from "../session.js";
import { connectTimeoutMs } from "../ssh/route.js";
import { openSubsystem } from "../ssh/subsystem.js";
import type { LoginGate, Transport } from "../transport.js";
import { Channel } from "./channel.js";
import { dialectOf } from "./dialect.js";
import { exchangeHellos } from "./hello.js";
import { NetconfSession } from "./netconf-session.js";

const MAX_REPLY_MB = 128;

/** `onClose` is called once, when the session ends for any reason. */
export async function openNetconf(device: Device, gate: LoginGate, onClose: () => void): Promise<Session> {
  return startSession(device, await openSubsystem(device, gate), onClose);
}

export async function startSession(device: Device, transport: Transport, onClose: () => void): Promise<Session> {
  const channel = new Channel(transport, device.max_reply_mb ?? MAX_REPLY_MB, onClose);
  try {
    const hello = await exchangeHellos(channel, device.overrides?.base === "1.0", connectTimeoutMs(device));
    const dialect = dialectOf(device, hello);
    if (dialect.profile.hello_pause) await sleep(dialect.profile.hello_pause * 1000);
    return new NetconfSession(device, transport.username, channel, dialect);
  } catch (error) {
    channel.close();
    // No request has been sent yet, so nothing is in doubt.
    throw error instanceof DeviceError && error.kind === "lost" ? new DeviceError("unreachable", error.message) : error;
  }
}
