// Reads the data that a plan or a check needs.
import type { Session } from "../../lib/devices/session.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import { factsOf, type Needs, type Snapshot } from "../../lib/ir/plan/snapshot.js";
import { uniquePaths } from "../../lib/model/data/path.js";

export async function gather(
  session: Session,
  device: string,
  needs: Needs,
  fleet: Fleet,
  snapshot: Snapshot,
): Promise<void> {
  for (const [datastore, paths] of needs.devices.get(device) ?? []) {
    snapshot.set(device, datastore, await session.read(factsOf(fleet, device).schema, datastore, uniquePaths(paths)));
  }
}
