// Real NETCONF devices on loopback: Debian's netconfd, each behind a private sshd.
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const script = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export interface NetconfdOptions {
  count: number;
  mode?: "candidate" | "running" | "startup" | "running-startup";
  /** Every *.yang here is loaded beside ietf-interfaces, ietf-ip and ietf-system. */
  yangDir?: string;
  /** More netconfd options, such as `--protocols=netconf1.0`. */
  args?: string;
  /** Offers get-data, and the 2018 revisions of ietf-interfaces and ietf-ip. */
  nmda?: boolean;
}

export interface Netconfd {
  dir: string;
  /** Inventory settings for dev1, dev2 and so on. */
  devices: Record<string, { host: string; port: number; username: string; key_file: string; known_hosts: string }>;
  /** Looks at the devices through ncclient; see the script `witness` for its verbs. */
  witness(...args: string[]): Promise<string>;
  /** Reboots every device from its saved configuration, on the same port. */
  restart(changes?: Partial<NetconfdOptions>): Promise<void>;
  stop(): Promise<void>;
}

export async function startNetconfd(options: NetconfdOptions): Promise<Netconfd> {
  const dir = await mkdtemp(join(tmpdir(), "netconfd-"));
  const down = () => run(script("netconfd-lab"), ["down", dir]);
  const up = ({ count, mode = "candidate", yangDir = "", args = "", nmda }: NetconfdOptions) =>
    run(script("netconfd-lab"), ["up", dir, String(count), mode], {
      env: { ...process.env, LAB_YANG: yangDir, LAB_ARGS: args, LAB_NMDA: nmda ? "1" : "" },
    });

  const devices: Netconfd["devices"] = {};
  for (const line of (await up(options)).stdout.trim().split("\n")) {
    const [name, host, port, username, key_file] = line.split(" ") as [string, string, string, string, string];
    devices[name] = { host, port: Number(port), username, key_file, known_hosts: join(dir, "known_hosts") };
  }
  return {
    dir,
    devices,
    witness: async (...args) => (await run(script("witness"), [dir, ...args], { maxBuffer: 1 << 28 })).stdout,
    async restart(changes) {
      await down();
      await up({ ...options, ...changes });
    },
    async stop() {
      await down();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
