// Simulated devices on loopback, for the demo, tests and scale runs.
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import type { AddressInfo, Server } from "node:net";
import { resolve } from "node:path";
import type { Tree } from "../lib/model/data/tree.js";
import type { Model } from "../lib/model/schema.js";
import { checkConstraints } from "./constraints.js";
import { makeCredentials } from "./credentials.js";
import { LabDevice } from "./device.js";
import { FIRST_CONFIG, hashPasswords, hasLabModule } from "./lab-module.js";
import { loadModules, offeredBy } from "./module-set.js";
import { profileOf, type ProfileOptions } from "./profile.js";
import { Router } from "./router.js";
import { HOST, listen } from "./ssh-server.js";

export interface LabOptions {
  /** Where the key and known_hosts are written. */
  readonly dir: string;
  /** Devices r1, r2 and so on. Default 1. */
  readonly count?: number;
  readonly names?: readonly string[];
  /** A folder of YANG to serve in place of the lab's own. */
  readonly yangDir?: string;
  /** What every device starts with. Default: eth0 and eth1, or nothing with `yangDir`. */
  readonly config?: Tree;
  /** The kind of every device. */
  readonly profile?: ProfileOptions;
  /** Laid over `profile`, by device name. */
  readonly profiles?: Readonly<Record<string, ProfileOptions>>;
}

/** A device's entry in naim.yaml. */
export interface InventoryEntry {
  readonly host: string;
  readonly port: number;
  readonly username: string;
  readonly key_file: string;
  readonly known_hosts: string;
}

export interface Lab {
  readonly devices: Record<string, LabDevice>;
  readonly inventory: Record<string, InventoryEntry>;
  readonly password: string;
  readonly model: Model;
  stop(): Promise<void>;
}

export async function startLab(options: LabOptions): Promise<Lab> {
  const modules = loadModules(options.yangDir);
  const { model } = modules;
  const config = hashPasswords(model, options.config ?? (hasLabModule(model) ? FIRST_CONFIG : {}));
  if (options.config) checkConstraints(model, config);
  const credentials = makeCredentials();
  const files = { key_file: resolve(options.dir, "lab_key"), known_hosts: resolve(options.dir, "lab_known_hosts") };

  const started: { device: LabDevice; router: Router; server: Server }[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(started.splice(0).map(shutDown));
  };
  try {
    for (const name of namesOf(options)) {
      const profile = profileOf({ ...options.profile, ...options.profiles?.[name] });
      const router = new Router(offeredBy(profile, modules), profile, config);
      const server = await listen(router, credentials);
      started.push({ device: new LabDevice(name, (server.address() as AddressInfo).port, router), router, server });
    }
    const hosts = started.map(({ device }) => `[${HOST}]:${device.port} ${credentials.hostKey.public.trim()}\n`);
    await mkdir(options.dir, { recursive: true });
    await writeFile(files.key_file, credentials.userKey.private, { mode: 0o600 });
    await writeFile(files.known_hosts, hosts.join(""));
  } catch (error) {
    await stop();
    throw error;
  }

  const { username, password } = credentials;
  const devices = started.map(({ device }) => device);
  return {
    devices: Object.fromEntries(devices.map((device) => [device.name, device])),
    inventory: Object.fromEntries(devices.map(({ name, port }) => [name, { host: HOST, port, username, ...files }])),
    password,
    model,
    stop,
  };
}

function namesOf({ names, count = 1 }: LabOptions): readonly string[] {
  return names ?? Array.from({ length: count }, (_, index) => `r${index + 1}`);
}

async function shutDown({ router, server }: { router: Router; server: Server }): Promise<void> {
  const closed = once(server.close(), "close");
  router.disconnectAll();
  await closed;
}
