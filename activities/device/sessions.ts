// This worker's sessions, by device name. A session that holds a lock is kept from one activity to the next.
// That is only a short cut: a step that finds no kept session logs in and goes on from the journal.
import type { Config } from "../../lib/config/config.js";
import type { Device } from "../../lib/config/device-settings.js";
import { DeviceError } from "../../lib/devices/device-error.js";
import type { SessionPool } from "../../lib/devices/pool.js";
import type { Purpose } from "../../lib/devices/purpose.js";
import type { Session } from "../../lib/devices/session.js";
import { persevere } from "./persevere.js";

interface Kept {
  readonly session: Session;
  readonly expiry: NodeJS.Timeout;
  /** Whether the work has gone on without it. The sessions of one activity share this function. */
  readonly isOvertaken: () => Promise<boolean>;
}

export class Sessions {
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly pool: SessionPool,
    private readonly config: () => Config,
  ) {}

  device(name: string): Device {
    const device = this.config().devices.get(name);
    if (device) return device;
    throw new DeviceError("unsupported", "The device is no longer in the configuration. Put it back.");
  }

  acquire(name: string, purpose?: Purpose): Promise<Session> {
    return this.pool.acquire(this.device(name), purpose);
  }

  login(name: string, purpose?: Purpose): Promise<Session> {
    return this.pool.login(this.device(name), purpose);
  }

  release(session: Session): void {
    // Neither belongs to whoever has the session next.
    session.takeWarnings();
    session.takeTranscript();
    this.pool.release(session);
  }

  /** For work that writes nothing, and so can simply run again. */
  reading<T>(name: string, work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { lock_wait, connect_wait } = this.config().saga;
    const attempt = async (): Promise<T> => {
      const session = await this.acquire(name);
      try {
        return await work(session);
      } finally {
        this.release(session);
      }
    };
    return persevere({ busy: lock_wait, away: () => connect_wait }, attempt, signal);
  }

  /** If nobody takes it within `seconds`, it is released, which frees its lock. */
  keep(holder: string, session: Session, seconds: number, isOvertaken: Kept["isOvertaken"]): void {
    this.drop(holder);
    const expiry = setTimeout(() => this.drop(holder), seconds * 1000).unref();
    this.kept.set(holder, { session, expiry, isOvertaken });
  }

  /** Another worker cannot end our session on a device that lists no sessions, so it waits for this. */
  async dropOvertaken(): Promise<void> {
    for (const test of new Set(Array.from(this.kept.values(), ({ isOvertaken }) => isOvertaken))) {
      if (!(await test())) continue;
      for (const [holder, { isOvertaken }] of this.kept) if (isOvertaken === test) this.drop(holder);
    }
  }

  take(holder: string): Session | undefined {
    const { session, expiry } = this.kept.get(holder) ?? {};
    clearTimeout(expiry);
    this.kept.delete(holder);
    return session;
  }

  private drop(holder: string): void {
    const session = this.take(holder);
    if (session) this.release(session);
  }
}
