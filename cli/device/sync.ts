// `naim device sync`.
import type { Command } from "commander";
import type { Client } from "../../lib/client/client.js";
import type { Synced } from "../../lib/client/models.js";
import { alike, count } from "../../lib/ir/report/report.js";
import { withClient } from "../connect.js";
import { markFailed } from "../output.js";
import { deviceNames } from "../render/diff.js";
import { indent, type Line, paint, printLines } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import { selectDevices } from "./select.js";

const LOOK_MS = 500;
const FLAWS_SHOWN = 5;

function firstOf(flaws: readonly string[]): readonly string[] {
  const more = flaws.length - FLAWS_SHOWN;
  return more > 0 ? [...flaws.slice(0, FLAWS_SHOWN), `${more} more in the YANG; --json lists all`] : flaws;
}

export function syncLines(results: readonly Synced[]): Line[] {
  if (results.length === 0) return ['There are no devices yet. Add one with "naim device add".'];
  return alike(results.map(({ device, ...outcome }) => [device, outcome] as const)).flatMap(
    ({ devices, error, modules = 0, problems = [], flaws = [] }) => [
      error
        ? [paint("red", "failed"), " on ", deviceNames(devices), `: ${error}`]
        : [paint("green", "synced"), " ", deviceNames(devices), `: ${count(modules, "YANG module")}`],
      ...indent([...problems, ...firstOf(flaws)].map((problem) => [paint("yellow", "warning: "), problem])),
    ],
  );
}

export function syncLive(client: Client, devices: readonly string[]): Promise<Synced[]> {
  const started = Date.now();
  const status = (done: number): string => `Fetching YANG: ${done} of ${count(devices.length, "device")}`;
  return live(status(0), async (update) => {
    const look = async (): Promise<void> => {
      const times = await client.syncTimes();
      update(status(devices.filter((device) => (times.get(device) ?? 0) >= started).length));
    };
    // If the store fails, the sync itself says so.
    const timer = setInterval(() => void look().catch(() => {}), LOOK_MS);
    return client.sync(devices).finally(() => clearInterval(timer));
  });
}

export function sync(selection: string[], _: unknown, command: Command): Promise<void> {
  return withClient(command, async (client, json, config) => {
    const names = selectDevices(config(), selection).map(({ name }) => name);
    const results = await syncLive(client, names);
    printLines(json, results, syncLines);
    if (results.some(({ error }) => error)) markFailed();
  });
}
