import { renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { UsageError } from "../../lib/config/user-error.js";
import { globalOptions, print } from "../output.js";
import { withExamples } from "../usage.js";

const COLUMNS = ["host", "port", "username", "key_file", "known_hosts"] as const;
const MOST_DEVICES = 5000;

const csvRow = (cells: readonly (string | number)[]): string =>
  `${cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(",")}\n`;

async function runLab(dir: string, options: { count: string }, command: Command): Promise<void> {
  const count = Number(options.count);
  if (!Number.isInteger(count) || count < 1 || count > MOST_DEVICES)
    throw new UsageError(`--count must be a number from 1 to ${MOST_DEVICES}.`);
  const stopped = new Promise((end) => process.once("SIGTERM", end).once("SIGINT", end));
  const lab = await (await import("../../lab/lab.js")).startLab({ dir, count });
  const rows = Object.entries(lab.inventory).map(([name, entry]) => [name, "lab", ...COLUMNS.map((key) => entry[key])]);
  const inventory = resolve(dir, "lab_devices.csv");
  writeFileSync(`${inventory}.new`, [["name", "groups", ...COLUMNS], ...rows].map(csvRow).join(""));
  renameSync(`${inventory}.new`, inventory);
  print(
    globalOptions(command).json,
    { inventory },
    () => `The lab runs. Add ${inventory} to "inventory" in naim.yaml.`,
  );
  await stopped;
  await lab.stop();
}

export function register(program: Command): void {
  withExamples(program.command("lab <folder>"), "naim lab ./lab", "naim lab ./lab --count 50")
    .description("run simulated devices on loopback, and write their key and inventory to a folder")
    .option("--count <number>", "how many", "3")
    .action(runLab);
}
