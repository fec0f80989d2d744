import type { Command } from "commander";
import { lazily } from "../lazily.js";
import { collect, withExamples } from "../usage.js";

const DEVICES = ["[devices...]", "names, group:NAME or !NAME (default: all)"] as const;

export function register(program: Command): void {
  const device = program.command("device").description("work with the inventory");
  withExamples(device.command("list"), "naim device list", "naim device list group:edge --json")
    .description("list the devices, without contacting them")
    .argument(...DEVICES)
    .action(lazily(async () => (await import("../device/list.js")).list));
  withExamples(device.command("trust"), "naim device trust edge1", "naim device trust edge1 --fingerprint SHA256:...")
    .description("show the devices' SSH host keys, and record them if you agree")
    .argument(...DEVICES)
    .option("--fingerprint <SHA256:...>", "trust only this key, without asking; may be repeated", collect)
    .option("-y, --yes", "trust a first key unseen; a changed one is still refused")
    .action(lazily(async () => (await import("../device/trust.js")).trust));
  withExamples(device.command("check"), "naim device check", "naim device check edge1 --json")
    .description("log in to the devices, and say what works and what to fix")
    .argument(...DEVICES)
    .action(async (devices: string[], _: unknown, command: Command) =>
      (await import("../device/check.js")).checkDevices(command, devices),
    );
  withExamples(device.command("sync"), "naim device sync", "naim device sync group:edge '!edge3'")
    .description("fetch the devices' YANG; first use does that too")
    .argument(...DEVICES)
    .action(lazily(async () => (await import("../device/sync.js")).sync));
}
