// Private OpenSSH servers on loopback. Their NETCONF subsystem says hello and no more.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { hello } from "./peer.js";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export class OpenSsh {
  readonly dir = mkdtempSync(join(tmpdir(), "sshd-"));
  readonly username = userInfo().username;
  readonly #children: ChildProcess[] = [];
  #files = 0;

  file(content: string): string {
    const path = join(this.dir, `file${++this.#files}`);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  key(type = "ed25519", ...options: string[]) {
    const path = join(this.dir, `key${++this.#files}`);
    execFileSync("ssh-keygen", ["-q", "-t", type, "-N", "", "-C", "", "-f", path, ...options]);
    const fingerprint = execFileSync("ssh-keygen", ["-lf", `${path}.pub`], { encoding: "utf8" }).split(" ")[1]!;
    return { path, fingerprint, line: readFileSync(`${path}.pub`, "utf8").trim() };
  }

  async server(lines: string[], { netconf = true } = {}) {
    if (userInfo().uid === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
    const port = await freePort();
    const subsystem = this.file(`printf '%s' '${hello()}]]>]]>'; grep -q close-session`);
    const config = [
      ...lines,
      `ListenAddress 127.0.0.1:${port}`,
      "PidFile none",
      "UsePAM no",
      "StrictModes no",
      "AuthenticationMethods publickey",
      "SetEnv SHLVL=1",
    ];
    if (netconf) config.push(`Subsystem netconf /bin/sh ${subsystem}`);
    const log = this.file("");
    this.#children.push(
      spawn("/usr/sbin/sshd", ["-D", "-f", this.file(config.join("\n")), "-E", log], { stdio: "ignore" }),
    );
    const count = (text: string) => readFileSync(log, "utf8").split(text).length - 1;
    await vi.waitUntil(() => count("Server listening"), { timeout: 20_000, interval: 10 });
    return { port, count };
  }

  /** The socket of a new ssh-agent that holds these keys. */
  async agent(...keys: string[]): Promise<string> {
    const socket = join(this.dir, `agent${++this.#files}`);
    const agent = spawn("ssh-agent", ["-D", "-a", socket], { stdio: ["ignore", "pipe", "ignore"] });
    this.#children.push(agent);
    await once(agent.stdout, "data");
    execFileSync("ssh-add", ["-q", ...keys], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
    return socket;
  }

  stop(): void {
    for (const child of this.#children) child.kill();
    rmSync(this.dir, { recursive: true, force: true });
  }
}
