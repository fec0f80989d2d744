// `naim device add`. The device stays in the file only if its key is trusted and its YANG could be fetched.
import { rmSync } from "node:fs";
import type { Command } from "commander";
import type { Document, YAMLMap } from "yaml";
import type { Client } from "../../lib/client/client.js";
import type { Synced } from "../../lib/client/models.js";
import type { DeviceSettings } from "../../lib/config/device-settings.js";
import { typedSetting } from "../../lib/config/included/listed.js";
import { readText } from "../../lib/config/read-file.js";
import { UsageError, UserError } from "../../lib/config/user-error.js";
import { withClient } from "../connect.js";
import { draftConfig, editConfig, replaceFile, sectionOf } from "../setup/edit-config.js";
import {
  askLogin,
  keepPassword,
  type Login,
  loginFromOptions,
  type LoginOptions,
  withoutGaps,
} from "../setup/login.js";
import { ask, canAsk } from "../terminal/ask.js";
import { printLines } from "../terminal/lines.js";
import { syncLines, syncLive } from "./sync.js";
import { type Trust, trustDevices, trustLine, type TrustOptions } from "./trust.js";

export interface AddOptions extends LoginOptions, TrustOptions {
  readonly host?: string;
  readonly port?: number;
  readonly group?: string[];
  readonly set?: string[];
  readonly offline?: boolean;
}

function settingsFromOptions(options: AddOptions, file: string): DeviceSettings {
  const others = (options.set ?? []).map((pair) => {
    const [, setting, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!setting) throw new UsageError("--set takes SETTING=VALUE, such as profile=junos.");
    return [setting, typedSetting(setting, value)];
  });
  const { host, port, group: groups } = options;
  return withoutGaps({ host, port, ...loginFromOptions(options, file), groups, ...Object.fromEntries(others) });
}

const adding =
  (name: string, settings: DeviceSettings) =>
  (document: Document): void =>
    sectionOf<YAMLMap>(document, "devices", {}).set(name, document.createNode(settings));

function draftDevice(file: string, name: string, settings: DeviceSettings): ReturnType<typeof draftConfig>["config"] {
  try {
    return draftConfig(file, adding(name, settings)).config;
  } catch (error) {
    // The lines and columns are those of a draft that nobody sees.
    if (error instanceof UserError) throw new UserError(error.message.replaceAll(/^.*?:\d+:\d+: /gm, ""));
    throw error;
  }
}

async function askTheRest(name: string, given: DeviceSettings, file: string): Promise<Login> {
  const known = draftDevice(file, name, given).devices.get(name) ?? given;
  const host = given.host ?? (await ask("Host name or address", name));
  const usualPort = known.protocol === "restconf" ? "443" : "830";
  const port = known.port === undefined && given.host === undefined ? await ask("Port", usualPort) : undefined;
  const { settings, password } = await askLogin(known, file, name);
  const address = withoutGaps({ host, port: typedSetting("port", port) as number | undefined });
  return { settings: { ...address, ...settings, ...given }, password };
}

const notAdded = (name: string, cause: string | undefined): UserError =>
  new UserError(`${name} was not added. ${cause}\nTo add it without contacting it, use --offline.`);

async function trustFirst(name: string, { settings }: Login, file: string, options: AddOptions): Promise<Trust[]> {
  const device = draftDevice(file, name, settings).devices.get(name);
  const results = device && !options.offline ? await trustDevices([device], options) : [];
  const refused = results.find(({ trusted }) => !trusted);
  if (!refused) return results;
  throw notAdded(
    name,
    [refused.fingerprint && `Its host key is ${refused.fingerprint}.`, refused.error].join(" ").trim(),
  );
}

/** Only the worker logs in to devices, and it knows only those in the file. */
async function writeAndSync(
  client: Client,
  name: string,
  login: Login,
  file: string,
  sync: boolean,
): Promise<Synced[]> {
  const before = readText(file);
  const passwordFile = keepPassword(login, file);
  editConfig(file, adding(name, login.settings));
  const written = readText(file);
  const results = sync ? await syncLive(client, [name]) : [];
  const cause = results[0]?.error;
  if (cause === undefined) return results;
  if (readText(file) === written) replaceFile(file, before);
  else editConfig(file, (document) => void document.deleteIn(["devices", name]));
  if (passwordFile) rmSync(passwordFile);
  throw notAdded(name, cause);
}

export function add(named: string | undefined, options: AddOptions, command: Command): Promise<void> {
  return withClient(command, async (client, json, config) => {
    const { file, devices } = config();
    const mayAsk = canAsk() && !options.yes;
    const name = named ?? (mayAsk ? await ask("A name for the device") : "");
    if (!name) throw new UsageError('Name the device, as in "naim device add edge1 --host 192.0.2.1".');
    if (devices.has(name)) throw new UserError(`There is a device ${name} already. Edit it in ${file}.`);
    const given = settingsFromOptions(options, file);
    const login = mayAsk ? await askTheRest(name, given, file) : { settings: given };
    const trusted = await trustFirst(name, login, file, options);
    const synced = await writeAndSync(client, name, login, file, !options.offline);
    printLines(json, { file, device: name, settings: login.settings, ...trusted[0], ...synced[0] }, () => [
      ...trusted.map(trustLine),
      ...(synced.length > 0 ? syncLines(synced) : []),
      `Added ${name} to ${file}`,
      options.offline ? `Next: "naim device trust ${name}".` : 'Next: "naim run FILE", or ask your agent.',
    ]);
  });
}
