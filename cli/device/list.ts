// `naim device list`.
import type { Command } from "commander";
import { withClient } from "../connect.js";
import { paint, printLines, table } from "../terminal/lines.js";
import { shortTime } from "../render/time.js";
import { selectDevices } from "./select.js";

export function list(selection: string[], _: unknown, command: Command): Promise<void> {
  return withClient(command, async (client, json, config) => {
    const times = await client.syncTimes();
    const devices = selectDevices(config(), selection).map(({ name, host = name, port, username, groups }) => {
      const time = times.get(name);
      return { name, host, port, username, groups, synced_at: time ? new Date(time).toISOString() : null };
    });
    const rows = devices.map(({ name, host, port, username = "", groups, synced_at }) => [
      paint("cyan", name),
      host,
      String(port ?? ""),
      username,
      groups.join(","),
      synced_at ? shortTime(synced_at) : "never",
    ]);
    printLines(json, devices, () =>
      rows.length > 0
        ? table(["NAME", "HOST", "PORT", "USER", "GROUPS", "SYNCED"], rows)
        : ['There are no devices yet. Add one with "naim device add".'],
    );
  });
}
