import type { DeviceCheck } from "../lib/ir/messages.js";
import { steps } from "./activities.js";

export function checkDevices(devices: readonly string[]): Promise<DeviceCheck[]> {
  return steps.checkDevices(devices);
}
