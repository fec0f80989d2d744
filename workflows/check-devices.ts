import type { DeviceCheck } from "../lib/ir/messages.js";
import { step } from "./activities.js";

export function checkDevices(devices: readonly string[]): Promise<DeviceCheck[]> {
  return step("checkDevices", "Log in and look", devices);
}
