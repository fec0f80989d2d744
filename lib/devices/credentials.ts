// Secrets are read at each login, so that they can be rotated with no restart.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { Device } from "../config/device-settings.js";
import { DeviceError } from "./device-error.js";

export type Secret = () => Promise<string>;

const COMMAND_TIMEOUT_SECONDS = 15;

/** To follow the message of a failed login. */
export const STALE_ENVIRONMENT =
  ' A worker keeps the environment that it started with: after changing a variable, run "naim engine stop".';

/** The secret that the settings NAME_env, NAME_file or NAME_command point to, if any. */
export function secretOf(
  device: Device,
  name: "password" | "passphrase" | "jump_password" | "token",
): Secret | undefined {
  const [variable, file, command] = [device[`${name}_env`], device[`${name}_file`], device[`${name}_command`]];
  if ([variable, file, command].filter(Boolean).length > 1)
    throw new DeviceError(
      "login",
      `Only one of ${name}_env, ${name}_file and ${name}_command may be set, defaults included.`,
    );
  if (variable)
    return async () =>
      required(process.env[variable], `The environment variable ${variable} (${name}_env)`, STALE_ENVIRONMENT);
  if (file)
    return async () => required(firstLine(await readSetting(file, `${name}_file`)), `The first line of ${file}`);
  return commandSecret(device, `${name}_command`);
}

/** Runs the program with no shell. Its output is never quoted in an error. */
export function commandSecret(device: Device, setting: keyof Device & `${string}_command`): Secret | undefined {
  const [program, ...args] = device[setting] ?? [];
  if (program === undefined) return undefined;
  const options = { env: { ...process.env, NAIM_DEVICE: device.name }, timeout: COMMAND_TIMEOUT_SECONDS * 1000 };
  const run = (): Promise<string> =>
    new Promise((resolve, reject) => {
      execFile(program, args, options, (error, output) => {
        if (!error) return resolve(output);
        const cause = error.killed
          ? `no answer in ${COMMAND_TIMEOUT_SECONDS} s`
          : `status ${error.code ?? error.signal}`;
        reject(new DeviceError("login", `${setting} (${program}) failed: ${cause}. Run it by hand to see why.`));
      }).stdin?.end();
    });
  return async () => required(firstLine(await run()), `The output of ${setting} (${program})`);
}

export async function readSetting(file: string, setting: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    throw new DeviceError("login", `Cannot read ${file} (${(error as NodeJS.ErrnoException).code}). Check ${setting}.`);
  }
}

function firstLine(text: string): string | undefined {
  return text.split(/\r?\n/, 1)[0];
}

function required(secret: string | undefined, source: string, advice = ""): string {
  if (secret) return secret;
  throw new DeviceError("login", `${source} is empty or not set. Set it where naim's worker runs.${advice}`);
}
