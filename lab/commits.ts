// Commit, confirmed commit and rollback (RFC 6241 sections 8.3.4.1 and 8.4).
import type { Tree } from "../lib/model/data/tree.js";
import { CONSOLE, lockDenied, type Datastore, type Datastores } from "./datastores.js";
import type { Profile } from "./profile.js";
import { RpcError } from "./rpc-error.js";

export interface CommitRequest {
  /** The confirm timeout in seconds; absent unless the commit is a confirmed one. */
  readonly timeout?: number;
  readonly persist?: string;
  readonly persistId?: string;
}

interface Pending {
  readonly before: Tree;
  /** CONSOLE once a persistent commit has outlived its session. */
  readonly session: number;
  readonly persist: string | undefined;
}

export class Commits {
  /** Multiplies every confirm timeout that starts from now on. */
  timeScale = 1;
  /** When the device last had a request. */
  lastTraffic = 0;
  #pending: Pending | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly stores: Datastores,
    private readonly profile: Profile,
  ) {}

  get pending(): boolean {
    return this.#pending !== undefined;
  }

  /** Whether this session has a commit to confirm. */
  awaits(session: number): boolean {
    return this.#pending?.session === session;
  }

  commit(session: number, { timeout, persist, persistId }: CommitRequest): void {
    const pending = this.#pending;
    if (pending && persistId !== undefined && persistId !== pending.persist && this.profile.wrongPersistIdWipes) {
      this.#pending = { ...pending, before: {} };
      return;
    }
    this.#checkOwner(session, persistId);
    const confirming = pending !== undefined && timeout === undefined;
    if (pending && !confirming && pending.session !== session && !this.profile.extendsFromNewSession)
      throw new RpcError("operation-failed", "Only the session that began a confirmed commit can extend it");

    if (confirming && this.profile.refusedConfirmSticks) this.#settle();
    this.stores.refuseIfLocked("running", session, "in-use");
    this.stores.refuseIfLocked("candidate", session, "in-use");
    const before = pending?.before ?? this.stores.running;
    if (!confirming || this.profile.confirmCommitsCandidate) this.stores.commit();
    this.#settle();
    if (timeout === undefined) return;
    this.#pending = { before, session, persist: persist ?? pending?.persist };
    this.#startTimer(timeout * 1000 * this.timeScale);
  }

  cancel(session: number, persistId: string | undefined): void {
    this.#checkOwner(session, persistId);
    if (!this.#pending) throw new RpcError("operation-failed", "No confirmed commit is pending");
    this.#rollBack(this.profile.lockStopsRollback === "always");
  }

  /** The confirm timer has run out. */
  expire(): void {
    const { lockStopsRollback } = this.profile;
    const persistent = this.#pending?.persist !== undefined;
    this.#rollBack(lockStopsRollback === "always" || (lockStopsRollback === "persistent-timeout" && persistent));
  }

  endSession(session: number): void {
    if (this.#pending?.session !== session) return;
    if (this.#pending.persist === undefined) this.#rollBack(this.profile.lockStopsRollback === "always");
    else this.#pending = { ...this.#pending, session: CONSOLE };
  }

  /** As at a loss of power: no quirk keeps an unconfirmed change. */
  abandon(): void {
    this.#rollBack(false);
  }

  refuseLockIfPending(name: Datastore, session: number): void {
    if (this.#pending && this.#pending.session !== session && !this.profile.lockableWhilePending.includes(name))
      throw lockDenied("Another session's confirmed commit is pending", this.#pending.session);
  }

  #checkOwner(session: number, persistId: string | undefined): void {
    const pending = this.#pending;
    if (!pending) {
      if (persistId !== undefined && this.profile.lateConfirm !== "ok")
        throw new RpcError(this.profile.lateConfirm, "No confirmed commit is pending");
    } else if (persistId !== undefined) {
      if (persistId !== pending.persist) throw new RpcError("invalid-value", "That is not the pending persist id");
    } else if (pending.persist !== undefined) {
      throw new RpcError("in-use", "A persistent confirmed commit is pending, so its persist-id is needed");
    } else if (pending.session !== session) {
      throw new RpcError("in-use", `The confirmed commit of session ${pending.session} is pending`);
    }
  }

  #startTimer(milliseconds: number): void {
    const fire = (): void => {
      const wait = this.lastTraffic + this.profile.timerNeedsQuiet * 1000 * this.timeScale - performance.now();
      if (wait > 0) this.#startTimer(wait);
      else this.expire();
    };
    // A longer delay would overflow and fire at once.
    this.#timer = setTimeout(fire, Math.min(milliseconds, 2 ** 31 - 1)).unref();
  }

  #rollBack(stoppedByLock: boolean): void {
    const before = this.#pending?.before;
    this.#settle();
    if (!before || (stoppedByLock && this.stores.locks.has("running"))) return;
    if (this.profile.rollbackKeepsCandidate && !this.stores.dirty) this.stores.candidate = this.stores.running;
    this.stores.running = before;
  }

  #settle(): void {
    clearTimeout(this.#timer);
    this.#pending = undefined;
  }
}
