// How long to wait for a device and how much to take from it, whatever the protocol.
import type { Device } from "../config/device-settings.js";

export const connectTimeoutMs = (device: Device): number => (device.connect_timeout ?? 20) * 1000;
export const replyTimeoutMs = (device: Device): number => (device.rpc_timeout ?? 120) * 1000;
export const maxReplyMb = (device: Device): number => device.max_reply_mb ?? 128;
