import type { SyncFailure, SyncInput } from "../lib/ir/messages.js";
import { step } from "./activities.js";

/** Fetches and compiles the devices' YANG, and returns the devices for which that failed. */
export function syncModels(input: SyncInput): Promise<SyncFailure[]> {
  return step("syncDevices", "Fetch and compile YANG", input);
}
