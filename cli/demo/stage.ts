// All that the demo runs on: three lab devices, the engine, and the real MCP server with a client attached.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { stringify } from "yaml";
import type { LabDevice } from "../../lab/device.js";
import { startLab } from "../../lab/lab.js";
import { type Config, loadConfig } from "../../lib/config/config.js";
import { VERSION } from "../../lib/config/version.js";
import { ensureEngine, stopEngine } from "../../lib/engine/engine.js";
import { serverCommand } from "../hosts.js";

export interface Stage {
  readonly config: Config;
  readonly devices: readonly [LabDevice, LabDevice, LabDevice];
  readonly mcp: Client;
  /** The address of Temporal's UI. */
  readonly ui: string;
}

/** Takes what ends a part, as soon as that part exists. The last to be given is to run first. */
export type Defer = (cleanUp: () => Promise<void> | void) => void;

export async function setStage(defer: Defer, onProgress: (line: string) => void): Promise<Stage> {
  const dir = mkdtempSync(join(tmpdir(), "naim-demo-"));
  defer(() => rmSync(dir, { recursive: true, force: true }));
  const lab = await startLab({ dir, count: 3 });
  defer(() => lab.stop());

  const file = join(dir, "naim.yaml");
  const inventory = Object.entries(lab.inventory).map(([name, entry]) => [name, { ...entry, groups: ["lab"] }]);
  writeFileSync(file, stringify({ devices: Object.fromEntries(inventory) }));
  const config = loadConfig(file);
  defer(() => stopEngine(config));
  const { ui } = await ensureEngine(config, onProgress);

  const mcp = new Client({ name: "naim demo", version: VERSION });
  defer(() => mcp.close());
  // The server must find the same temporal program as this process, wherever the environment puts it.
  const env = process.env as Record<string, string>;
  await mcp.connect(new StdioClientTransport({ ...serverCommand(file), env, stderr: "ignore" }));
  return { config, devices: Object.values(lab.devices) as [LabDevice, LabDevice, LabDevice], mcp, ui };
}
