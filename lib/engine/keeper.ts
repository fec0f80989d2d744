// Keeps one child process running: starts it again when it dies, and kills it when it freezes.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceRecord } from "./folder.js";
import { appendLog, lastWords } from "./log.js";
import { type ProcessId, identify, isWorking, terminate } from "./processes.js";

const START_SECONDS = 60;
/** A child that ends sooner than this after it became ready may be in a crash loop. */
const STEADY_MS = 2000;
const IMMEDIATE_RESTARTS = 3;
const MAX_BACKOFF_MS = 30_000;
/** A child that is computing, or starved of processor time, may be silent this many times as long. */
const WORKING_TOLERANCE = 10;
const KEPT_OUTPUT = 8192;

export interface Service {
  readonly name: string;
  readonly log: string;
  /** After so many seconds with no sign of life it counts as frozen. */
  readonly silentSeconds: number;
  /** How long it may take to end when asked. */
  readonly graceMs: number;
  /** Resolves when it can be started, with a function that starts it. That calls `alive` once it serves, and often. */
  prepare(): Promise<(alive: () => void) => ChildProcess>;
}

/** One run of the child. */
interface Life {
  child?: ChildProcess;
  id?: ProcessId;
  readyAt?: number;
  silence: number;
  output: string;
  killedFor?: string;
}

export class Keeper {
  private life: Life | undefined;
  private failure: ServiceRecord["failure"];
  private stopped = false;

  constructor(
    private readonly service: Service,
    private readonly changed: () => void,
    private readonly note: (line: string) => void,
  ) {}

  get record(): ServiceRecord {
    return { process: this.life?.id, ready: this.life?.readyAt !== undefined, failure: this.failure };
  }

  async run(): Promise<void> {
    for (let crashes = 0; !this.stopped;) {
      const life: Life = { silence: 0, output: "" };
      const ending = await this.live(life).catch((error: Error) => error.message);
      this.life = undefined;
      crashes = performance.now() - (life.readyAt ?? Infinity) > STEADY_MS ? 0 : crashes + 1;
      this.note(`${this.service.name}: ${ending}`);
      // One death while starting may be chance.
      if (life.readyAt === undefined && (crashes > 1 || life.killedFor)) this.fail(ending, life.output);
      this.changed();
      if (crashes > IMMEDIATE_RESTARTS) await sleep(Math.min(25 * 2 ** crashes, MAX_BACKOFF_MS));
    }
  }

  /** Call once a second. Time is counted in these calls, so a suspended machine does not look like a frozen child. */
  tick(): void {
    const { life } = this;
    if (!life?.id) return;
    if (life.readyAt === undefined) {
      if (++life.silence > START_SECONDS) this.kill(`it was not ready after ${START_SECONDS} s`);
      return;
    }
    life.silence += life.silence >= 2 && isWorking(life.id) ? 1 / WORKING_TOLERANCE : 1;
    if (life.silence > this.service.silentSeconds) this.kill("it froze");
  }

  /** Ends the child, which is then started again. */
  kill(reason: string): void {
    if (!this.life) return;
    this.life.killedFor = reason;
    this.life.child?.kill("SIGKILL");
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await terminate(this.life?.id, this.service.graceMs);
  }

  /** Runs the child once, and says how it ended. */
  private async live(life: Life): Promise<string> {
    const start = await this.service.prepare();
    if (this.stopped) return "it was not started";
    const child = start(() => this.heardFrom(life));
    this.life = Object.assign(life, { child, id: identify(child.pid) });
    this.changed();
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        appendLog(this.service.log, text);
        life.output = (life.output + text).slice(-KEPT_OUTPUT);
      });
    }
    const drained = new Promise((resolve) => child.once("close", resolve));
    const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
    if (life.readyAt === undefined) await Promise.race([drained, sleep(200)]);
    return life.killedFor ?? (signal ? `it was ended by ${signal}` : `it exited with status ${code}`);
  }

  private heardFrom(life: Life): void {
    life.silence = 0;
    if (life !== this.life || life.readyAt !== undefined) return;
    life.readyAt = performance.now();
    this.failure = undefined;
    this.note(`${this.service.name}: ready as process ${life.id?.pid}`);
    this.changed();
  }

  private fail(ending: string, output: string): void {
    const { name, log } = this.service;
    const message = `${name} cannot start: ${ending}.${lastWords(output)}\nPut that right and try again. Its log is ${log}`;
    this.failure = { at: Date.now(), message };
  }
}
