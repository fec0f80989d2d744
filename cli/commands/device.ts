import type { Command } from "commander";
import { lazily } from "../lazily.js";
import { collect, repeat, wholeNumber, withExamples } from "../usage.js";
import { withLoginOptions } from "./login-options.js";

const DEVICES = ["[devices...]", "names, group:NAME or !NAME (default: all)"] as const;

export function register(program: Command): void {
  const device = program.command("device").description("work with the inventory");
  registerAdd(device);
  registerImport(device);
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

function registerAdd(device: Command): void {
  const add = withExamples(
    device.command("add"),
    "naim device add",
    "naim device add edge1 --host 192.0.2.1 --group edge --fingerprint SHA256:...",
  )
    .description("add a device: trust its host key, log in and fetch its YANG")
    .argument("[name]")
    .option("--host <host>", "its name or address (default: the device's name)")
    .option("--port <port>", "(default: 830)", wholeNumber)
    .option("--group <name>", "may be repeated", collect);
  withLoginOptions(add)
    .option("--set <setting=value>", "any other setting, such as profile=junos; may be repeated", repeat)
    .option("--fingerprint <SHA256:...>", "trust only this host key, without asking", collect)
    .option("--offline", "do not contact the device")
    .option("-y, --yes", "ask nothing, and trust a first host key unseen")
    .action(lazily(async () => (await import("../device/add.js")).add));
}

function registerImport(device: Command): void {
  withExamples(
    device.command("import"),
    "naim device import ansible/hosts.ini --only routers",
    "naim device import devices.csv",
    "NETBOX_TOKEN=... naim device import https://netbox.example.net --filter role=router",
  )
    .description("include an Ansible inventory or a CSV file, or fetch devices from NetBox")
    .argument("<source>", "a file, or NetBox's address")
    .option("--only <group>", "only the devices of this group; may be repeated", collect)
    .option("--filter <name=value>", "NetBox: a filter of its device list; may be repeated", repeat)
    .option("--token-env <NAME>", "NetBox: the variable that holds the token", "NETBOX_TOKEN")
    .option("--out <file>", "NetBox: the file to write (default: netbox.csv beside the configuration)")
    .option("--allow-http", "NetBox: send the token without TLS")
    .action(lazily(async () => (await import("../device/import.js")).importDevices));
}
