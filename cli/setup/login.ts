// How naim logs in, from options or by asking. A password never goes into naim.yaml.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import type { DeviceSettings } from "../../lib/config/device-settings.js";
import { absolutePath } from "../../lib/config/paths.js";
import { UserError } from "../../lib/config/user-error.js";
import { progress } from "../output.js";
import { ask, askSecret } from "../terminal/ask.js";
import { pathFrom } from "./edit-config.js";

const USUAL_KEYS = ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"];

export interface LoginOptions {
  readonly username?: string;
  readonly keyFile?: string;
  readonly sshAgent?: boolean;
  readonly passwordEnv?: string;
  readonly passwordFile?: string;
  readonly knownHosts?: string;
}

export interface Login {
  readonly settings: DeviceSettings;
  /** Typed at the prompt, and to be kept in `settings.password_file`. */
  readonly password?: string;
}

export const withoutGaps = <T extends object>(settings: T): T =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as T;

export function loginFromOptions(options: LoginOptions, file: string): DeviceSettings {
  const path = (typed: string | undefined): string | undefined => typed && pathFrom(file, typed);
  if (options.passwordEnv !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(options.passwordEnv))
    throw new UserError("--password-env takes the name of a variable in capitals, not the password itself.");
  if (options.passwordFile !== undefined && !existsSync(absolutePath(options.passwordFile, ".")))
    throw new UserError("--password-file takes the path of a file that exists, not the password itself.");
  return withoutGaps({
    username: options.username,
    key_file: path(options.keyFile),
    ssh_agent: options.sshAgent,
    password_env: options.passwordEnv,
    password_file: path(options.passwordFile),
    known_hosts: path(options.knownHosts),
  });
}

async function askKey(file: string): Promise<string> {
  const exists = (path: string): boolean => path !== "" && existsSync(absolutePath(path, "."));
  for (;;) {
    const path = await ask("Private key file", USUAL_KEYS.find(exists));
    if (exists(path)) return pathFrom(file, path);
    progress("There is no such file.");
  }
}

async function askMethod(file: string, passwordFile: string): Promise<Login> {
  for (;;) {
    const method = (
      await ask("Log in with a key, a password or the SSH agent (key, password, agent)", "key")
    ).toLowerCase();
    if ("key".startsWith(method)) return { settings: { key_file: await askKey(file) } };
    if ("agent".startsWith(method)) return { settings: { ssh_agent: true } };
    if (!"password".startsWith(method)) continue;
    const password = await askSecret(`Password (kept in ${passwordFile}, which only you can read)`);
    if (password) return { settings: { password_file: passwordFile }, password };
  }
}

/** Asks for what `known` does not say. `owner` names the file for a typed password. */
export async function askLogin(known: DeviceSettings, file: string, owner: string): Promise<Login> {
  const username = known.username || known.ssh_config ? undefined : await ask("Username", userInfo().username);
  const hasMethod = Object.keys(known).some((key) =>
    /^(key_file|ssh_|token_|cert_|password_(env|file|command))/.test(key),
  );
  const { settings, password } = hasMethod ? ({ settings: {} } as Login) : await askMethod(file, `passwords/${owner}`);
  return { settings: withoutGaps({ username, ...settings }), password };
}

/** Makes a folder that neither other users nor git look into. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(join(folder, ".gitignore"))) writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** Returns the file that it wrote, if any. */
export function keepPassword({ settings, password }: Login, file: string): string | undefined {
  if (password === undefined || !settings.password_file) return undefined;
  const path = absolutePath(settings.password_file, dirname(file));
  try {
    makePrivateFolder(dirname(path));
    writeFileSync(path, `${password}\n`, { mode: 0o600, flag: "wx" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(`Cannot create ${path} (${code}). If it exists, remove it or name it with --password-file.`);
  }
  return path;
}
