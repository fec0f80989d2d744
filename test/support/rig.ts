// The built product on a real Temporal server, with devices of the test's own.
import { execFile } from "node:child_process";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, vi } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { type Lab, type LabOptions, startLab } from "../../lab/lab.js";
import { Client } from "../../lib/client/client.js";
import { watchConfig } from "../../lib/config/config.js";
import { engineStatus, stopEngine } from "../../lib/engine/engine.js";
import { openStore } from "../../lib/store/store.js";

export const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export const iface = (name: string) => `/ietf-interfaces:interfaces/interface[name='${name}']`;

/** Sets the description of eth0. */
export const describeEth0 = (device: string | string[], description: string, more: Record<string, any> = {}) => ({
  operation: "update",
  target: iface("eth0"),
  values: { description },
  ...more,
  context: { device, ...more.context },
});

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

/** Resolves, with the function that lets it go on, once the device has that request. */
export const hold = (device: LabDevice, on: string, when?: "after") =>
  new Promise<() => void>((held) =>
    device.inject({ on, when, do: () => new Promise<void>((release) => held(release)) }),
  );

/** Short budgets, so that tests of giving up are quick. */
const SAGA = { lock_wait: 1, connect_wait: 1, recovery_wait: 3 };

/** Approvals and rate limits have tests of their own. */
const UNGUARDED = { approval: { policy: "none" }, access: { writes_per_minute: { principal: 1e6, device: 1e6 } } };

export class Rig {
  readonly dir = mkdtempSync(join(tmpdir(), "naim-"));
  readonly file = join(this.dir, "naim.yaml");
  readonly config = watchConfig(this.file);
  readonly client = Client.open(this.config);
  lab: Lab | undefined;

  /** Writes naim.yaml. Every device is in the group "all". */
  configure(inventory: Record<string, object>, settings: Record<string, any> = {}) {
    const devices = Object.fromEntries(
      Object.entries(inventory).map(([name, own]) => [name, { groups: ["all"], ...own }]),
    );
    writeFileSync(
      `${this.file}.new`,
      JSON.stringify({ state: "./state", devices, ...UNGUARDED, ...settings, saga: { ...SAGA, ...settings.saga } }),
    );
    renameSync(`${this.file}.new`, this.file);
  }

  /** Replaces the devices with new simulated ones, r1 to r3 by default. */
  async freshLab(options: Partial<LabOptions> = {}, settings: Record<string, any> = {}): Promise<LabDevice[]> {
    if (this.lab) {
      for (const { transaction_id } of await this.client.recent(5, "needs_attention"))
        await this.client.resolve(transaction_id, "accept");
      await this.lab.stop();
    }
    this.lab = await startLab({ count: 3, dir: mkdtempSync(join(this.dir, "lab-")), ...options });
    this.configure(this.lab.inventory, settings);
    return Object.values(this.lab.devices);
  }

  engine() {
    return eventually(async () => (await engineStatus(this.config())) ?? expect.fail("the engine is not running"));
  }

  async kill(part: "worker" | "temporal", signal: NodeJS.Signals = "SIGKILL") {
    process.kill((await this.engine())[part].pid, signal);
  }

  /** Runs the real command line. */
  naim(args: string[], options: { input?: string; env?: NodeJS.ProcessEnv } = {}) {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const env = { ...process.env, NAIM_CONFIG: this.file, ...options.env };
      execFile(process.execPath, [BIN, ...args], { env, maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      ).stdin?.end(options.input);
    });
  }

  /** No lease, lock, uncommitted edit or pending commit is left. */
  async expectClean(devices = Object.values(this.lab?.devices ?? {})) {
    const store = await openStore(this.config().state, this.config().store);
    expect(await store.leases.all()).toEqual([]);
    await store.close();
    for (const { name, locks, dirty, pending } of devices) {
      expect({ name, locks, dirty, pending }).toEqual({ name, locks: {}, dirty: false, pending: false });
    }
  }

  async close() {
    await this.client.close();
    await stopEngine(this.config());
    await this.lab?.stop();
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** One engine for a test file. */
export function useRig(): Rig {
  const rig = new Rig();
  rig.configure({});
  afterAll(() => rig.close());
  return rig;
}
