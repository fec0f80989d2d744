// `naim init`.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { stringify } from "yaml";
import { loadConfig, parseConfig } from "../../lib/config/config.js";
import type { DeviceSettings } from "../../lib/config/device-settings.js";
import { absolutePath } from "../../lib/config/paths.js";
import { UserError } from "../../lib/config/user-error.js";
import { hostConfiguration, hostLines } from "../hosts.js";
import { globalOptions, progress } from "../output.js";
import { canAsk } from "../terminal/ask.js";
import { printLines } from "../terminal/lines.js";
import { replaceFile } from "./edit-config.js";
import { askLogin, keepPassword, type Login, loginFromOptions, type LoginOptions, makePrivateFolder } from "./login.js";

/** The build writes it. */
const SCHEMA = fileURLToPath(new URL("../../naim.schema.json", import.meta.url));

function firstConfig(defaults: DeviceSettings): string {
  return [
    `# yaml-language-server: $schema=${SCHEMA}`,
    "# Relative paths start at this file. Edits apply with no restart.",
    "",
    "# Settings for every device that does not have its own.",
    stringify({ defaults }, { lineWidth: 0 }),
    '# Add to these by hand, or with "naim device add" and "naim device import".',
    "devices: {}",
    "",
  ].join("\n");
}

async function create(file: string, given: DeviceSettings, mayAsk: boolean): Promise<void> {
  try {
    mkdirSync(dirname(file), { recursive: true });
  } catch (error) {
    throw new UserError(
      `Cannot make ${dirname(file)} (${(error as NodeJS.ErrnoException).code}). Choose another place.`,
    );
  }
  if (mayAsk) progress("How does naim log in to your devices? Each device can differ later.");
  const login: Login = mayAsk ? await askLogin(given, file, "_default") : { settings: {} };
  const text = firstConfig({ ...login.settings, ...given });
  const { state } = parseConfig(text, file);
  keepPassword(login, file);
  replaceFile(file, text);
  makePrivateFolder(state);
}

export async function init(options: LoginOptions & { yes?: boolean }, command: Command): Promise<void> {
  const { config: named, json } = globalOptions(command);
  const path = absolutePath(named || process.env.NAIM_CONFIG || "naim.yaml", ".");
  const given = loginFromOptions(options, path);
  const created = !existsSync(path);
  if (created) await create(path, given, canAsk() && !options.yes);
  else if (Object.keys(given).length > 0) throw new UserError(`${path} exists already. Edit its defaults instead.`);
  const { file } = loadConfig(path);
  printLines(json, { file, created, ...hostConfiguration(file) }, () => [
    created ? `Wrote ${file}` : `${file} exists already, and was left as it is.`,
    "",
    "To let an agent use naim, give its MCP host one of these:",
    "",
    ...hostLines(file),
    "",
    'Next: "naim device add".',
  ]);
}
