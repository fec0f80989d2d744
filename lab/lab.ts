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
import { makeCertificates } from "./restconf/certificates.js";
import { listenHttps } from "./restconf/https-server.js";
import { Router } from "./router.js";
import { listen } from "./ssh-server.js";
import { HOST } from "./tcp-server.js";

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
  /** These three are set for RESTCONF. */
  readonly protocol?: "restconf";
  readonly ca_file?: string;
  readonly password_file?: string;
}

export interface Lab {
  readonly devices: Record<string, LabDevice>;
  readonly inventory: Record<string, InventoryEntry>;
  readonly password: string;
  /** Two more ways to log in over RESTCONF: a bearer token, and a file with a client certificate and its key. */
  readonly token: string;
  readonly certFile: string;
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
  const https = { ca_file: resolve(options.dir, "lab_ca.pem"), password_file: resolve(options.dir, "lab_password") };
  const certFile = resolve(options.dir, "lab_client.pem");
  const certificates = makeCertificates(HOST, credentials.username);

  const started: { device: LabDevice; router: Router; server: Server }[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(started.splice(0).map(shutDown));
  };
  try {
    for (const name of namesOf(options)) {
      const profile = profileOf({ ...options.profile, ...options.profiles?.[name] });
      const router = new Router(offeredBy(profile, modules), profile, config);
      const server = await (profile.protocol === "restconf"
        ? listenHttps(router, credentials, certificates)
        : listen(router, credentials));
      started.push({ device: new LabDevice(name, (server.address() as AddressInfo).port, router), router, server });
    }
    const hosts = started.map(({ device }) => `[${HOST}]:${device.port} ${credentials.hostKey.public.trim()}\n`);
    await mkdir(options.dir, { recursive: true });
    await writeFile(files.key_file, credentials.userKey.private, { mode: 0o600 });
    await writeFile(files.known_hosts, hosts.join(""));
    if (started.some(speaksRestconf)) {
      await writeFile(https.ca_file, certificates.ca);
      await writeFile(https.password_file, credentials.password, { mode: 0o600 });
      await writeFile(certFile, certificates.client.cert + certificates.client.key, { mode: 0o600 });
    }
  } catch (error) {
    await stop();
    throw error;
  }

  const { username, password, token } = credentials;
  const devices = started.map(({ device }) => device);
  const entryOf = (each: (typeof started)[number]): InventoryEntry => ({
    host: HOST,
    port: each.device.port,
    username,
    ...files,
    ...(speaksRestconf(each) && { protocol: "restconf", ...https }),
  });
  return {
    devices: Object.fromEntries(devices.map((device) => [device.name, device])),
    inventory: Object.fromEntries(started.map((each) => [each.device.name, entryOf(each)])),
    password,
    token,
    certFile,
    model,
    stop,
  };
}

function speaksRestconf({ router }: { router: Router }): boolean {
  return router.profile.protocol === "restconf";
}

function namesOf({ names, count = 1 }: LabOptions): readonly string[] {
  return names ?? Array.from({ length: count }, (_, index) => `r${index + 1}`);
}

async function shutDown({ router, server }: { router: Router; server: Server }): Promise<void> {
  const closed = once(server.close(), "close");
  router.disconnectAll();
  await closed;
}
