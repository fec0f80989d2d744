// The hosts on the way to a device, each with how to log in: from the inventory first, then from ssh_config.
import { homedir } from "node:os";
import { join } from "node:path";
import type { Device } from "../../config/device-settings.js";
import { commandSecret, secretOf, type Secret } from "../credentials.js";
import { DeviceError } from "../device-error.js";
import { connectTimeoutMs } from "../limits.js";
import { readSshConfig, type SshConfig } from "./ssh-config.js";

const NETCONF_PORT = 830;
const SSH_PORT = 22;
const MAX_JUMPS = 8;

export interface Hop {
  readonly isJump: boolean;
  readonly host: string;
  readonly port: number;
  readonly username: string | undefined;
  /** New keys are added to the first. */
  readonly knownHosts: readonly string[];
  readonly hostKeyAlias: string | undefined;
  /** Named in the inventory, so it must be usable. */
  readonly keyFile: string | undefined;
  /** From ssh_config; as in OpenSSH, those that cannot be used are passed over. */
  readonly identityFiles: readonly string[];
  readonly passphrase: Secret | undefined;
  readonly agent: string | undefined;
  readonly password: Secret | undefined;
  readonly passwordMethod: Device["password_method"];
  readonly code: Secret | undefined;
  readonly legacyAlgorithms: boolean;
  readonly timeoutMs: number;
  readonly keepaliveMs: number;
}

export interface Route {
  readonly jumps: readonly Hop[];
  readonly target: Hop;
}

export async function routeTo(device: Device): Promise<Route> {
  const alias = device.host ?? device.name;
  const config = await readSshConfig(device.ssh_config, alias, device.username);
  const jumps = await jumpHops(device, device.jump ?? jumpOf(config), 0);
  const password = secretOf(device, "password");
  const target: Hop = {
    ...commonSettings(device, config, Boolean(device.key_file ?? password)),
    isJump: false,
    host: config?.hostName ?? alias,
    // ssh_config's Port is that of the device's command line, not of NETCONF.
    port: device.port ?? NETCONF_PORT,
    username: device.username ?? config?.user,
    keyFile: device.key_file,
    password,
    passwordMethod: device.password_method,
    code: commandSecret(device, "code_command"),
    legacyAlgorithms: device.legacy_algorithms ?? false,
  };
  return { jumps, target };
}

async function jumpHops(device: Device, jump: string | undefined, depth: number): Promise<Hop[]> {
  if (jump === undefined || jump === "none") return [];
  if (depth >= MAX_JUMPS) throw new DeviceError("unsupported", "The ProxyJump lines of ssh_config form a loop.");
  const hops: Hop[] = [];
  for (const each of jump.split(",")) {
    const [, user, bracketed, plain, port] =
      /^(?:(.+)@)?(?:\[([^\]]+)\]|([^:@\s]+))(?::(\d+))?$/.exec(each.trim()) ?? [];
    const alias = bracketed ?? plain;
    if (!alias || Number(port) > 65_535)
      throw new DeviceError("unsupported", `The jump host "${each}" is not of the form [user@]host[:port].`);
    const config = await readSshConfig(device.ssh_config, alias, user);
    if (hops.length === 0) hops.push(...(await jumpHops(device, jumpOf(config), depth + 1)));
    const keyFile = device.jump_key_file ?? device.key_file;
    // The device's password is never offered to a jump host.
    const password = secretOf(device, "jump_password");
    hops.push({
      ...commonSettings(device, config, Boolean(device.jump_key_file ?? password)),
      isJump: true,
      host: config?.hostName ?? alias,
      port: Number(port ?? config?.port ?? SSH_PORT),
      username: user ?? config?.user ?? device.username,
      keyFile,
      password,
      passwordMethod: undefined,
      code: commandSecret(device, "jump_code_command"),
      legacyAlgorithms: false,
    });
  }
  return hops;
}

function jumpOf(config: SshConfig | undefined): string | undefined {
  if (!config?.proxyCommand) return config?.proxyJump;
  throw new DeviceError(
    "unsupported",
    "ssh_config has a ProxyCommand, which naim does not run. Use ProxyJump, or set jump.",
  );
}

type Common = "knownHosts" | "hostKeyAlias" | "identityFiles" | "passphrase" | "agent" | "timeoutMs" | "keepaliveMs";

function commonSettings(device: Device, config: SshConfig | undefined, hasCredential: boolean): Pick<Hop, Common> {
  const knownHosts = device.known_hosts ? [device.known_hosts] : config?.knownHosts;
  return {
    knownHosts: knownHosts?.length ? knownHosts : [join(homedir(), ".ssh", "known_hosts")],
    hostKeyAlias: config?.hostKeyAlias,
    identityFiles: hasCredential ? [] : (config?.identityFiles ?? []),
    passphrase: secretOf(device, "passphrase"),
    agent: (device.ssh_agent ?? !hasCredential) ? (config ? config.agent : process.env.SSH_AUTH_SOCK) : undefined,
    timeoutMs: connectTimeoutMs(device),
    keepaliveMs: (device.keepalive ?? 15) * 1000,
  };
}

/** For messages. */
export function describeHop({ isJump, host, port }: Hop): string {
  return `${isJump ? "the jump host " : ""}${host} port ${port}`;
}
