import { selectDevices as selectNames } from "../../lib/client/models.js";
import type { Config } from "../../lib/config/config.js";
import type { Device } from "../../lib/config/device-settings.js";

/** Names, `group:NAME` and `!NAME`; no terms mean every device. */
export function selectDevices(config: Config, terms: readonly string[]): Device[] {
  return selectNames(config, terms).flatMap((name) => config.devices.get(name) ?? []);
}
