// How the embedded Temporal server is run.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { EngineFolder, Ports } from "./folder.js";
import { isServing } from "./health.js";
import type { Service } from "./keeper.js";
import type { Launch } from "./launch.js";
import { appendLog } from "./log.js";
import { LOOPBACK, choosePorts, endpoints } from "./ports.js";
import { hasEnded } from "./processes.js";

/** Relative to the server's working folder, because SQLite reads "?", "#" and "%" in a path as URI syntax. */
const DATABASE = "temporal.db";
/** Present from before the database is created until the server has first answered. */
const UNFINISHED = "temporal.db.unfinished";

const PRAGMAS = { journal_mode: "WAL", synchronous: "FULL" };

const DYNAMIC_CONFIG = {
  // With the stock rate of polling, each activity in a row waits about 100 ms.
  "history.transferProcessorMaxPollRPS": 2000,
  "system.enableActivityEagerExecution": true,
  // An allowance for the clocks of other hosts, which makes every timer and retry last at least a second.
  "history.timerProcessorMaxTimeShift": "20ms",
  "frontend.enableServerVersionCheck": false,
};

/** Given at the start, they hold from the first workflow on. A worker would add them only a moment later. */
const SEARCH_ATTRIBUTES = ["NaimDevice=KeywordList", "NaimPrincipal=Keyword", "NaimOutcome=Keyword"];

/** Only versions whose UI fetches news have this flag. */
const NO_NEWS = "--ui-disable-news-fetch";

export class TemporalServer implements Service {
  readonly name = "The Temporal server";
  readonly log: string;
  readonly silentSeconds = 30;
  /** All that it has acknowledged is on disk, and its own shutdown takes seconds. */
  readonly graceMs = 0;
  private optionalFlags: string[] | undefined;

  constructor(
    private readonly program: string,
    private readonly launch: Launch,
    private readonly folder: EngineFolder,
    public ports: Ports | undefined,
  ) {
    this.log = folder.file("temporal.log");
  }

  async prepare(): Promise<(alive: () => void) => ChildProcess> {
    this.optionalFlags ??= (await this.command("server", "start-dev", "--help")).includes(NO_NEWS) ? [NO_NEWS] : [];
    const ports = (this.ports = await choosePorts(this.ports));
    this.discardUnfinishedDatabase();
    return (alive) => {
      const child = spawn(this.program, this.flags(ports), {
        cwd: this.folder.path,
        env: environment(),
        stdio: ["ignore", "pipe", "pipe"],
      });
      void this.watch(child, endpoints(ports).address, alive);
      return child;
    };
  }

  private flags(ports: Ports): string[] {
    return [
      "server",
      "start-dev",
      `--ip=${LOOPBACK}`,
      `--port=${ports.grpc}`,
      `--ui-port=${ports.ui}`,
      `--db-filename=${DATABASE}`,
      `--namespace=${this.launch.namespace}`,
      ...SEARCH_ATTRIBUTES.map((attribute) => `--search-attribute=${attribute}`),
      ...Object.entries(PRAGMAS).map((pragma) => `--sqlite-pragma=${pragma.join("=")}`),
      ...Object.entries(DYNAMIC_CONFIG).map(([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`),
      ...(this.optionalFlags ?? []),
    ];
  }

  /** The server creates its tables only in a new file, so one that died while doing that would never start again. */
  private discardUnfinishedDatabase(): void {
    if (existsSync(this.folder.file(DATABASE)) && !existsSync(this.folder.file(UNFINISHED))) return;
    writeFileSync(this.folder.file(UNFINISHED), "");
    for (const suffix of ["", "-wal", "-shm"]) rmSync(this.folder.file(DATABASE + suffix), { force: true });
  }

  private async watch(child: ChildProcess, address: string, alive: () => void): Promise<void> {
    let ready = false;
    while (!hasEnded(child)) {
      if (await isServing(address)) {
        if (!ready) this.finishSetUp(address);
        ready = true;
        alive();
      }
      await sleep(ready ? 2000 : 20);
    }
  }

  private finishSetUp(address: string): void {
    rmSync(this.folder.file(UNFINISHED), { force: true });
    // The server has no flag for this, and keeps history for one day unless told otherwise.
    const { namespace, retention_days } = this.launch;
    const flags = [`--address=${address}`, `--namespace=${namespace}`, `--retention=${retention_days * 24}h`];
    // The user's own Temporal profile may ask for TLS and carry a key for another server.
    this.command("operator", "namespace", "update", "--disable-config-file", ...flags).catch((error: Error) => {
      appendLog(this.log, `The retention was not set: ${error.message}\n`);
    });
  }

  private async command(...words: string[]): Promise<string> {
    return (await promisify(execFile)(this.program, words, { env: environment(), timeout: 30_000 })).stdout;
  }
}

/** Nothing of the user's: the server needs no password, proxy, telemetry endpoint or client setting. */
function environment(): NodeJS.ProcessEnv {
  // Its heap is small and short-lived, so by default it spends much of its time collecting.
  return { PATH: process.env.PATH, HOME: process.env.HOME, TEMPORAL_VERSION_CHECK_DISABLED: "1", GOGC: "400" };
}
