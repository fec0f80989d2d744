// `naim device check`.
import type { Command } from "commander";
import type { DeviceCheck, Finding } from "../../lib/ir/messages.js";
import { alike } from "../../lib/ir/report/report.js";
import { withClient } from "../connect.js";
import { markFailed } from "../output.js";
import { deviceNames } from "../render/diff.js";
import { indent, type Line, paint, printLines } from "../terminal/lines.js";
import { live } from "../terminal/live.js";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

function findingLine({ check, status, detail }: Finding): Line {
  return [paint(COLOURS[status], status.padEnd(8)), check.padEnd(14), detail];
}

function checkLines(results: readonly DeviceCheck[]): Line[] {
  if (results.length === 0) return ['There are no devices yet. Add one with "naim device add".'];
  return alike(results.map(({ device, findings }) => [device, { findings }] as const)).flatMap(
    ({ devices, findings }) => [[deviceNames(devices)], ...indent(findings.map(findingLine))],
  );
}

export function checkDevices(command: Command, devices: readonly string[]): Promise<void> {
  return withClient(command, async (client, json) => {
    const results = await live("Checking devices", () => client.check(devices));
    printLines(json, results, checkLines);
    if (results.some(({ ok }) => !ok)) markFailed();
  });
}
