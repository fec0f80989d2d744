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
import { nmdaDatastores } from "./nmda.js";
import { chooseProfile } from "./profiles.js";
import { RpcClient } from "./rpc.js";

const MAX_REPLY_MB = 128;
const RPC_TIMEOUT_SECONDS = 120;

/** `onClose` is called once, when the session ends for any reason. */
export async function openNetconf(device: Device, gate: LoginGate, onClose: () => void): Promise<Session> {
  return startSession(device, await openSubsystem(device, gate), onClose);
}

export async function startSession(device: Device, transport: Transport, onClose: () => void): Promise<Session> {
  const channel = new Channel(transport, device.max_reply_mb ?? MAX_REPLY_MB, onClose);
  try {
    const hello = await exchangeHellos(channel, device.overrides?.base === "1.0", connectTimeoutMs(device));
    const profile = chooseProfile(device, hello.capabilities);
    if (profile.hello_pause) await sleep(profile.hello_pause * 1000);
    const rpc = new RpcClient(channel, profile, (device.rpc_timeout ?? RPC_TIMEOUT_SECONDS) * 1000);
    const dialect = dialectOf(device, hello, profile, await nmdaDatastores(rpc, hello, profile));
    return new NetconfSession(device, transport.username, channel, rpc, dialect);
  } catch (error) {
    channel.close();
    // Nothing has been written yet, so nothing is in doubt.
    throw error instanceof DeviceError && error.kind === "lost" ? new DeviceError("unreachable", error.message) : error;
  }
}
