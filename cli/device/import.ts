// `naim device import`: includes an inventory file, or first writes one from NetBox.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import type { Document, YAMLSeq } from "yaml";
import { type Config, requireConfig } from "../../lib/config/config.js";
import { absolutePath } from "../../lib/config/paths.js";
import { parseData } from "../../lib/config/parse-data.js";
import { readText } from "../../lib/config/read-file.js";
import type { Settings } from "../../lib/config/schema.js";
import { UsageError, UserError } from "../../lib/config/user-error.js";
import { count } from "../../lib/ir/report/report.js";
import { globalOptions } from "../output.js";
import { editConfig, pathFrom, replaceFile, sectionOf } from "../setup/edit-config.js";
import { paint, printLines } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import { fetchDevices, inventoryOf, NETBOX_MARK } from "./netbox.js";

export interface ImportOptions {
  readonly only?: string[];
  readonly filter?: string[];
  readonly tokenEnv: string;
  readonly out?: string;
  readonly allowHttp?: boolean;
}

interface Imported {
  readonly inventory: string;
  readonly config: Config;
  readonly skipped: readonly string[];
}

function include(file: string, inventory: string, only: string[] | undefined): Config {
  const entries = [(parseData(readText(file), file) as Partial<Settings> | null)?.inventory ?? []].flat();
  const paths = entries.map((entry) => String(typeof entry === "object" ? entry?.file : entry));
  const index = paths.findIndex((path) => absolutePath(path, dirname(file)) === inventory);
  const name = pathFrom(file, inventory);
  return editConfig(file, (document: Document) => {
    const section = sectionOf<YAMLSeq>(document, "inventory", []);
    if (index < 0 || only) section.set(index < 0 ? paths.length : index, only ? { file: name, only } : name);
  });
}

function netboxAddress(source: string, { allowHttp }: ImportOptions): URL {
  const url = URL.canParse(source) ? new URL(source) : undefined;
  if (!url || url.username || url.password || url.search)
    throw new UsageError(
      "Give NetBox's plain address, such as https://netbox.example.net, and use --filter to choose.",
    );
  if (url.protocol === "http:" && !allowHttp && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))
    throw new UserError("Over http the token would travel in clear. Use https, or add --allow-http.");
  return url;
}

async function fromNetbox(file: string, source: string, options: ImportOptions): Promise<Imported> {
  const url = netboxAddress(source, options);
  const token = process.env[options.tokenEnv]?.trim().replace(/^(Bearer|Token) /, "");
  if (!token) throw new UserError("There is no token. Put it in NETBOX_TOKEN, or name its variable with --token-env.");
  const inventory = absolutePath(options.out ?? join(dirname(file), "netbox.csv"), ".");
  if (!/\.csv$/i.test(inventory)) throw new UsageError("--out must name a .csv file.");
  const before = existsSync(inventory) ? readText(inventory) : undefined;
  if (before && !before.startsWith(NETBOX_MARK))
    throw new UserError(`${inventory} was not written by this command. Name another file with --out.`);
  const devices = await live("Reading NetBox", (update) => fetchDevices(url, token, options.filter ?? [], update));
  const { text, count: usable, skipped } = inventoryOf(devices);
  if (usable === 0)
    throw new UserError(
      ["NetBox gave no usable device. Check the filters and the token's rights.", ...skipped.slice(0, 5)].join("\n"),
    );
  replaceFile(inventory, text);
  try {
    return { inventory, config: include(file, inventory, options.only), skipped };
  } catch (error) {
    if (before === undefined) rmSync(inventory);
    else replaceFile(inventory, before);
    throw error;
  }
}

function fromFile(file: string, source: string, { only, filter, out }: ImportOptions): Imported {
  if (filter || out) throw new UsageError("--filter and --out are for NetBox. For a file, use --only.");
  const inventory = absolutePath(source, ".");
  return { inventory, config: include(file, inventory, only), skipped: [] };
}

export async function importDevices(source: string, options: ImportOptions, command: Command): Promise<void> {
  const { config: named, json } = globalOptions(command);
  const file = requireConfig(named);
  const isNetbox = /^https?:\/\//i.test(source);
  const { inventory, config, skipped } = await (isNetbox ? fromNetbox : fromFile)(file, source, options);
  printLines(json, { file, inventory, devices: config.devices.size, skipped }, () => [
    ...skipped.map((reason) => [paint("yellow", "skipped "), reason]),
    `${file} includes ${inventory}, and has ${count(config.devices.size, "device")} in all.`,
    'Next: "naim device trust".',
  ]);
}
