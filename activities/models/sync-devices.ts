// The activity behind `naim device sync`, and behind the first use of a device.
import type { SyncInput, SyncFailure } from "../../lib/ir/messages.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf } from "../device/failure.js";

export async function syncDevices(
  { store, sessions, models }: Dependencies,
  { devices, refresh }: SyncInput,
): Promise<SyncFailure[]> {
  const known = await store.models.facts(devices);
  const refreshed = refresh ? new Set<string>() : undefined;
  const results = await Promise.all(
    devices.map(async (device): Promise<SyncFailure[]> => {
      try {
        await sessions.reading(device, (session) => models.ensure(device, session, known.get(device), refreshed));
        return [];
      } catch (error) {
        return [{ device, error: failureOf(error, "") }];
      }
    }),
  );
  return results.flat();
}
