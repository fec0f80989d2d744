// The built product as a user runs it: its command line, and its MCP server with a client attached.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Lab, LabOptions } from "../lab/lab.js";
import { run } from "./measure.js";

export const BIN = resolve("dist/cli/main.js");

export const iface = (name: string): string => `/ietf-interfaces:interfaces/interface[name='${name}']`;

/** A change that is never the same twice. */
export const describeEth0 = (device: string | string[]): object => ({
  operation: "update",
  target: iface("eth0"),
  values: { description: `bench ${Math.random()}` },
  context: { device },
});

/** A module of the build, which finds its data files where a user's does. */
export function built<T>(path: string): Promise<T> {
  return import(pathToFileURL(resolve("dist", path)).href) as Promise<T>;
}

export class Stand {
  readonly dir = mkdtempSync(join(tmpdir(), "naim-bench-"));
  readonly file = join(this.dir, "naim.yaml");
  private readonly cleanUps: (() => unknown)[] = [];
  private client: Promise<Client> | undefined;

  defer(cleanUp: () => unknown): void {
    this.cleanUps.unshift(cleanUp);
  }

  /** Every device is in the group "all". */
  configure(inventory: Record<string, object>, settings: object = {}): void {
    const devices = Object.entries(inventory).map(([name, own]) => [name, { groups: ["all"], ...own }]);
    writeFileSync(this.file, JSON.stringify({ state: "state", devices: Object.fromEntries(devices), ...settings }));
  }

  async startLab(options: Omit<LabOptions, "dir">): Promise<Lab> {
    const { startLab } = await built<typeof import("../lab/lab.js")>("lab/lab.js");
    const lab = await startLab({ ...options, dir: mkdtempSync(join(this.dir, "lab-")) });
    this.defer(() => lab.stop());
    return lab;
  }

  naim(...args: string[]): Promise<string> {
    return run(process.execPath, [BIN, ...args], { NAIM_CONFIG: this.file });
  }

  /** The path of a new file that holds `content`. */
  write(name: string, content: unknown): string {
    writeFileSync(join(this.dir, name), JSON.stringify(content));
    return join(this.dir, name);
  }

  async engine(): Promise<{ temporal: { pid: number; address: string }; worker: { pid: number } }> {
    return JSON.parse(await this.naim("engine", "start", "--json"));
  }

  async connect(): Promise<Client> {
    const client = new Client({ name: "naim bench", version: "1" });
    const env = { ...process.env, NAIM_CONFIG: this.file } as Record<string, string>;
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, "serve"], env, stderr: "ignore" }),
    );
    this.defer(() => client.close());
    return client;
  }

  async call(name: string, args: Record<string, unknown>): Promise<Record<string, unknown>> {
    const result = await (
      await (this.client ??= this.connect())
    ).callTool({ name, arguments: args }, { timeout: 600_000 });
    if (result.isError) throw new Error(`${name}: ${JSON.stringify(result.content).slice(0, 1000)}`);
    return result.structuredContent as Record<string, unknown>;
  }

  /** A figure counts only if the work was done. */
  async execute(operation_ir: unknown): Promise<Record<string, unknown>> {
    const report = await this.call("execute_operation_ir", { operation_ir, wait_seconds: 590 });
    if (report.status !== "success") throw new Error(`${String(report.status)}: ${String(report.summary)}`);
    return report;
  }

  async close(): Promise<void> {
    for (const cleanUp of this.cleanUps) await cleanUp();
    await this.naim("engine", "stop").catch(() => {});
    rmSync(this.dir, { recursive: true, force: true });
  }
}
