import { setTimeout as sleep } from "node:timers/promises";
import type { Device } from "../../config/device-settings.js";
import { DeviceError } from "../device-error.js";
import { folderStamp } from "../fetch-yang.js";
import { connectTimeoutMs, maxReplyMb, replyTimeoutMs } from "../limits.js";
import type { Session } from "../session.js";
import { openSubsystem } from "../ssh/subsystem.js";
import type { LoginGate, Transport } from "../transport.js";
import { Channel } from "./channel.js";
import { dialectOf } from "./dialect.js";
import { exchangeHellos } from "./hello.js";
import { NetconfSession } from "./netconf-session.js";
import { nmdaDatastores } from "./nmda.js";
import { chooseProfile } from "./profiles.js";
import { RpcClient } from "./rpc.js";

/** `onClose` is called once, when the session ends for any reason. */
export async function openNetconf(device: Device, gate: LoginGate, onClose: () => void): Promise<Session> {
  return startSession(device, await openSubsystem(device, gate), onClose);
}

export async function startSession(device: Device, transport: Transport, onClose: () => void): Promise<Session> {
  const channel = new Channel(transport, maxReplyMb(device), onClose);
  try {
    const hello = await exchangeHellos(channel, device.overrides?.base === "1.0", connectTimeoutMs(device));
    const profile = chooseProfile(device, hello.capabilities);
    if (profile.hello_pause) await sleep(profile.hello_pause * 1000);
    const rpc = new RpcClient(channel, profile, replyTimeoutMs(device));
    const nmda = await nmdaDatastores(rpc, hello, profile);
    const dialect = dialectOf(device, hello, profile, nmda, await folderStamp(device.yang_dir));
    return new NetconfSession(device, transport.username, channel, rpc, dialect);
  } catch (error) {
    channel.close();
    // Nothing has been written yet, so nothing is in doubt.
    throw error instanceof DeviceError && error.kind === "lost" ? new DeviceError("unreachable", error.message) : error;
  }
}
