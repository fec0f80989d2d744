import type { DeviceCheck } from "../ir/messages.js";
import { chunks } from "../ir/plan/stages.js";
import type { Backend } from "./backend.js";

/** Keeps a workflow's result far below Temporal's limit on payloads. */
const DEVICES_PER_CHECK = 250;

export async function checkDevices(backend: Backend, devices: readonly string[]): Promise<DeviceCheck[]> {
  const results: DeviceCheck[] = [];
  for (const some of chunks(devices, DEVICES_PER_CHECK))
    results.push(...(await (await backend.workflows()).check(some)));
  return results;
}
