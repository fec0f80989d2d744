// The engine's files, in engine/ under the state folder, and the record by which commands find the engine.
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { UserError } from "../config/user-error.js";
import type { Launch } from "./launch.js";
import type { ProcessId } from "./processes.js";

export const RECORD_VERSION = 1;

export interface Ports {
  readonly grpc: number;
  readonly ui: number;
}

export interface ServiceRecord {
  readonly process?: ProcessId;
  readonly ready: boolean;
  /** Why it does not start, and when it last did not (ms since 1970). */
  readonly failure?: { readonly at: number; readonly message: string };
}

/** Written only by the supervisor. It stays after the engine has gone, so check that its processes are alive. */
export interface EngineRecord {
  readonly version: typeof RECORD_VERSION;
  readonly supervisor: ProcessId | undefined;
  readonly launch: Launch;
  /** The names of the environment variables that the worker has. */
  readonly variables: readonly string[];
  readonly ports: Ports | undefined;
  readonly temporal: ServiceRecord;
  readonly worker: ServiceRecord;
  /** The worker's port for doorbell.ts. */
  readonly doorbell: number | undefined;
  readonly busy: boolean;
  readonly leaving: boolean;
}

export class EngineFolder {
  readonly path: string;

  constructor(private readonly state: string) {
    this.path = join(state, "engine");
  }

  file(name: string): string {
    return join(this.path, name);
  }

  create(): void {
    try {
      mkdirSync(this.state, { recursive: true, mode: 0o700 });
      // A folder with other things in it may be shared, and is not ours to close or to hide from git.
      if (readdirSync(this.state).length === 0) {
        chmodSync(this.state, 0o700);
        writeFileSync(join(this.state, ".gitignore"), "*\n", { mode: 0o600 });
      }
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      writeFileSync(this.file("used"), String(Date.now()), { mode: 0o600 });
    } catch (error) {
      throw new UserError(
        `Cannot write to the state folder ${this.state} (${(error as Error).message}). ` +
          `Make it writable, or name another with "state" in the configuration.`,
      );
    }
  }

  /** Changes whenever a command uses the engine. */
  lastUse(): number | undefined {
    return statSync(this.file("used"), { throwIfNoEntry: false })?.mtimeMs;
  }

  markUse(): void {
    try {
      const now = new Date();
      utimesSync(this.file("used"), now, now);
    } catch {
      this.create();
    }
  }

  readRecord(): EngineRecord | undefined {
    try {
      const record = JSON.parse(readFileSync(this.file("engine.json"), "utf8")) as EngineRecord;
      return record.version === RECORD_VERSION ? record : undefined;
    } catch {
      return undefined;
    }
  }

  writeRecord(record: EngineRecord): void {
    writeFileSync(this.file("engine.json.new"), JSON.stringify(record));
    renameSync(this.file("engine.json.new"), this.file("engine.json"));
  }
}
