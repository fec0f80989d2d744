// ssh_config is evaluated by OpenSSH itself (`ssh -G`), so Include, Match and wildcards mean what they do at a prompt.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { DeviceError } from "../device-error.js";

export interface SshConfig {
  readonly hostName: string | undefined;
  readonly port: string | undefined;
  readonly user: string | undefined;
  readonly hostKeyAlias: string | undefined;
  readonly proxyJump: string | undefined;
  readonly proxyCommand: string | undefined;
  readonly identityFiles: readonly string[];
  readonly knownHosts: readonly string[];
  readonly agent: string | undefined;
}

export async function readSshConfig(
  file: string | undefined,
  alias: string,
  user?: string,
): Promise<SshConfig | undefined> {
  if (file === undefined) return undefined;
  const lines = (await evaluate(file, alias, user)).split(/\r?\n/);
  const all = (keyword: string): string[] =>
    lines.filter((line) => line.startsWith(`${keyword} `)).map((line) => line.slice(keyword.length + 1));
  const one = (keyword: string): string | undefined => all(keyword).find((value) => value !== "none");
  const tokens: Record<string, string | undefined> = {
    d: homedir(),
    h: one("hostname"),
    n: alias,
    r: one("user"),
    "%": "%",
  };
  const expand = (path: string): string =>
    path.replace(/^~(?=\/)/, "%d").replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token);
  const agent = all("identityagent")[0] ?? "SSH_AUTH_SOCK";
  const agentVariable = /^(?:\$|(?=SSH_AUTH_SOCK$))(\w+)$/.exec(agent)?.[1];
  return {
    hostName: one("hostname"),
    port: one("port"),
    user: one("user"),
    hostKeyAlias: one("hostkeyalias"),
    proxyJump: one("proxyjump"),
    proxyCommand: one("proxycommand"),
    identityFiles: all("identityfile").map(expand),
    knownHosts: ["userknownhostsfile", "globalknownhostsfile"]
      .flatMap((each) => one(each)?.split(" ") ?? [])
      .map(expand),
    agent: agent === "none" ? undefined : agentVariable ? process.env[agentVariable] : expand(agent),
  };
}

async function evaluate(file: string, alias: string, user: string | undefined): Promise<string> {
  try {
    const args = ["-G", "-F", file, ...(user ? ["-l", user] : []), "--", alias];
    return (await promisify(execFile)("ssh", args, { timeout: 10_000 })).stdout;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === "ENOENT")
      throw new DeviceError(
        "unsupported",
        "The ssh_config setting needs OpenSSH's ssh program. Install it, or remove the setting.",
      );
    throw new DeviceError(
      "unsupported",
      `OpenSSH cannot use ${file}: ${stderr?.trim().split("\n")[0]?.trim()}. Check ssh_config.`,
    );
  }
}
