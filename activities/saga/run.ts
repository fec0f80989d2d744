// One attempt at one unit: its journal, and its session with the device.
import { createHash } from "node:crypto";
import type { Config } from "../../lib/config/config.js";
import type { Session } from "../../lib/devices/session.js";
import type { Entry, Journal } from "../../lib/ir/journal.js";
import type { AnyWork, Unit } from "../../lib/ir/plan/unit.js";
import type { Transaction } from "../../lib/ir/transaction.js";
import type { Model } from "../../lib/model/schema.js";
import type { Dependencies } from "../dependencies.js";
import { Superseded } from "../device/failure.js";
import { persevere } from "../device/persevere.js";
import { purposeOf } from "../device/purpose.js";
import { Transcript } from "./transcript.js";

/** What the runs of one activity share. */
export interface Attempt {
  readonly dependencies: Dependencies;
  readonly config: Config;
  readonly open: (hash: string) => Model;
  readonly key: string;
  readonly transaction: Transaction | undefined;
  readonly fence: number;
  /** Seconds that the stage adds to the confirm timer. */
  readonly allowance: number;
  /** Aborts when the transaction must stop. An undo has none. */
  readonly signal?: AbortSignal;
  readonly isOvertaken: () => Promise<boolean>;
}

export class Run<W extends AnyWork = AnyWork> implements Entry<W> {
  readonly unit: Unit<W>;
  journal: Journal;
  private current: Session | undefined;
  private readonly warnings = new Set<string>();
  readonly transcript: Transcript = new Transcript(this as Run);

  constructor(
    readonly attempt: Attempt,
    { unit, journal }: Entry<W>,
  ) {
    this.unit = unit;
    this.journal = journal;
    this.current = attempt.dependencies.sessions.take(this.holder);
  }

  /** A kept session is of no use once the journal names another, which a second worker has opened. */
  private get holder(): string {
    return JSON.stringify([this.attempt.key, this.unit.id, this.journal.session]);
  }

  get model(): Model {
    return this.attempt.open(this.unit.model);
  }

  /** In seconds. */
  get confirmTimeout(): number {
    return this.attempt.config.saga.confirm_timeout + this.attempt.allowance;
  }

  get persistId(): string {
    return `naim-${createHash("sha256").update(`${this.attempt.key}/${this.unit.stage}`).digest("hex").slice(0, 24)}`;
  }

  /** Whether the session of an earlier step, or of this one, is still there. */
  get connected(): boolean {
    return this.current?.open ?? false;
  }

  warn(text: string): void {
    this.warnings.add(text);
  }

  /** For what is safe to forget: it is stored with the next record. */
  note(change: Partial<Journal>): void {
    this.journal = { ...this.journal, ...change };
  }

  /** Comes before each write to the device. It fails if a later attempt has taken the unit over. */
  async record(change: Partial<Journal> = {}): Promise<void> {
    const { dependencies, key, fence } = this.attempt;
    const all = new Set([...(this.journal.warnings ?? []), ...this.warnings, ...(this.current?.takeWarnings() ?? [])]);
    const journal = this.transcript.scrubbed({ ...this.journal, ...change, warnings: [...all] });
    this.transcript.collect(this.current);
    const [isOurs] = await Promise.all([
      dependencies.store.units.record(key, this.unit.id, fence, journal),
      this.transcript.flush(journal),
    ]);
    if (!isOurs) throw new Superseded();
    this.journal = journal;
  }

  /** As `record`, and notes this session, so that a later attempt can make sure that it is gone. */
  async recordWith(session: Session, change: Partial<Journal> = {}): Promise<void> {
    await this.record({ ...change, session: await session.identity() });
  }

  /** The session in hand, or else a new one, which first makes sure that our earlier one is gone. */
  async session(): Promise<Session> {
    if (this.current?.open) return this.current;
    this.release();
    const session = await this.attempt.dependencies.sessions.acquire(this.unit.device, purposeOf(this.unit));
    try {
      const earlier = this.journal.session;
      if (earlier) await this.record();
      if (earlier && !(await session.evict(earlier))) this.note({ survivor: this.journal.survivor ?? earlier });
    } catch (error) {
      await session.close();
      throw error;
    }
    return (this.current = session);
  }

  /** Retries `step` through passing faults. It must be able to start again from the journal. */
  persevere<T>(step: () => Promise<T>, awaySeconds?: () => number): Promise<T> {
    const { lock_wait, connect_wait, recovery_wait } = this.attempt.config.saga;
    const isUntouched = (): boolean =>
      this.unit.stage === 0 && (this.journal.state === "planned" || this.journal.state === "editing");
    const away = awaySeconds ?? ((): number => (isUntouched() ? connect_wait : recovery_wait));
    const { signal } = this.attempt;
    // Giving up an undo leaves work for a person, so it waits longer for a lock.
    return persevere({ busy: signal ? lock_wait : Math.max(lock_wait, recovery_wait), away }, step, signal);
  }

  /** Ends the wait for a reply. What the request did is then found out by reading. */
  async hangUp(): Promise<void> {
    await this.current?.close();
  }

  /** Keeps the session for the next step if the journal names it, and otherwise returns it to the pool. */
  close(): void {
    const { dependencies, isOvertaken } = this.attempt;
    if (!this.current?.open || !this.journal.session) return this.release();
    dependencies.sessions.keep(this.holder, this.current, this.confirmTimeout, isOvertaken);
    this.current = undefined;
  }

  private release(): void {
    for (const warning of this.current?.takeWarnings() ?? []) this.warn(warning);
    this.transcript.collect(this.current);
    if (this.current) this.attempt.dependencies.sessions.release(this.current);
    this.current = undefined;
  }
}
