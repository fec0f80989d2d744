// A private copy of the built product, with a second worker and an MCP server, and the ways to hurt its processes.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Client } from "../../lib/client/client.js";
import { EngineFolder } from "../../lib/engine/folder.js";
import { connect, type Host } from "../mcp/host.js";
import type { Rig } from "../support/rig.js";
import { startSecondWorker } from "../support/second-worker.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Longer than an activity may go without a heartbeat. */
const FREEZE_MS = 6000;

/** A defect to build into the copy. */
export interface Mutation {
  file: string;
  find: RegExp;
  put: string;
}

export const BLOWS = [
  "kill worker",
  "freeze second worker",
  "kill temporal",
  "kill mcp server",
  "kill engine",
  "freeze worker",
  "kill second worker",
  "freeze temporal",
  "freeze mcp server",
] as const;

export type Blow = (typeof BLOWS)[number];

export class Product {
  /** For what only an operator may do. */
  operator!: Client;
  readonly #dist: string;
  #second: ChildProcess | undefined;
  #server: Promise<{ host: Host; pid: number }> | undefined;

  constructor(
    private readonly rig: Rig,
    mutation?: Mutation,
  ) {
    const home = join(rig.dir, "product");
    for (const part of ["dist", "naim-docs", "package.json"])
      cpSync(join(ROOT, part), join(home, part), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(home, "node_modules"));
    this.#dist = join(home, "dist");
    if (!mutation) return;
    const code = readFileSync(join(this.#dist, mutation.file), "utf8");
    if (!mutation.find.test(code)) throw new Error(`${mutation.file} no longer has ${mutation.find}`);
    writeFileSync(join(this.#dist, mutation.file), code.replace(mutation.find, mutation.put));
  }

  async start(workers: 1 | 2) {
    const { Client } = await import(/* @vite-ignore */ join(this.#dist, "lib/client/client.js"));
    this.operator = Client.open(this.rig.config);
    await this.operator.sync([]);
    if (workers === 2) this.#second = await startSecondWorker(this.rig, this.#dist);
  }

  #connect() {
    const args = [join(this.#dist, "cli/main.js"), "serve", "--config", this.rig.file];
    const transport = new StdioClientTransport({
      command: process.execPath,
      args,
      env: process.env as any,
      stderr: "ignore",
    });
    const server = connect(transport).then((host) => {
      host.client.onclose = () => {
        if (this.#server === server) this.#server = undefined;
      };
      return { host, pid: transport.pid! };
    });
    return (this.#server = server);
  }

  /** As a host does, it starts the server again and repeats the call. The id keeps that from doing harm. */
  async call(tool: string, args: Record<string, unknown>): Promise<any> {
    for (let tries = 1; ; tries++) {
      const { host } = await (this.#server ?? this.#connect());
      const { data, text } = await host.raw(tool, args).catch((error) => ({ data: undefined, text: String(error) }));
      if (data?.transaction_id) return data;
      if (tries === 10) throw new Error(`${tool} keeps failing: ${text}`);
      await sleep(500);
    }
  }

  /** Settles once everything serves again. */
  async strike(blow: Blow) {
    const { supervisor, temporal, worker } = new EngineFolder(this.rig.config().state).readRecord()!;
    const [verb, part] = [blow.split(" ")[0], blow.replace(/^\w+ /, "")];
    const pids = {
      worker: [worker.process?.pid],
      temporal: [temporal.process?.pid],
      engine: [supervisor?.pid, temporal.process?.pid, worker.process?.pid],
      "second worker": [this.#second?.pid],
      "mcp server": [part === "mcp server" ? (await this.#server)?.pid : undefined],
    }[part]!;
    const send = (signal: string) => {
      try {
        for (const pid of pids) if (pid) process.kill(pid, signal);
      } catch (error: any) {
        // The supervisor ends a frozen worker.
        if (error.code !== "ESRCH") throw error;
      }
    };
    send(verb === "kill" ? "SIGKILL" : "SIGSTOP");
    await sleep(verb === "kill" ? 500 : FREEZE_MS);
    if (verb === "freeze") send("SIGCONT");
    await this.operator.warmUp();
    if (blow === "kill second worker") this.#second = await startSecondWorker(this.rig, this.#dist);
  }

  async close() {
    if (this.#second?.kill("SIGKILL")) await once(this.#second, "exit");
    await (await this.#server)?.host.client.close();
    await this.operator?.close();
  }
}
