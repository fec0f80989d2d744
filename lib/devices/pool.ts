import pLimit from "p-limit";
import type { Device } from "../config/device-settings.js";
import { DeviceError } from "./device-error.js";
import { openNetconf } from "./netconf/open.js";
import { loginFor, type Purpose } from "./purpose.js";
import { openRestconf } from "./restconf/open.js";
import type { Session } from "./session.js";

/** So that a rollout does not flood TACACS. */
export const MAX_LOGINS = 32;
/** Higher, so that devices which do not answer hold up no others. */
const MAX_CONNECTING = 256;
/** Devices allow few sessions, and operators need some too. */
export const MAX_IDLE_PER_DEVICE = 2;
export const IDLE_MS = 5 * 60_000;

/** A session that takes longer to show that it is current is replaced. */
const CHECK_MS = 5000;

export interface LoginEvent {
  readonly device: string;
  readonly ok: boolean;
  readonly message?: string;
}

interface Member {
  /** The device, and which of its logins. */
  readonly account: string;
  readonly settings: string;
  /** Set while the session is idle. */
  expiry?: NodeJS.Timeout | undefined;
}

async function provesCurrent(session: Session): Promise<boolean> {
  const timer = setTimeout(() => void session.close(), CHECK_MS);
  return session
    .isCurrent()
    .catch(() => false)
    .finally(() => clearTimeout(timer));
}

/** Sessions to devices, kept open between uses. SSH keepalives notice an idle one that dies. */
export class SessionPool {
  readonly #members = new Map<Session, Member>();
  /** By account, the most recently used last. */
  readonly #idle = new Map<string, Session[]>();
  readonly #closing = new Set<Promise<void>>();
  readonly #connecting = pLimit(MAX_CONNECTING);
  readonly #logins = pLimit(MAX_LOGINS);
  #closed = false;

  constructor(private readonly options: { onLogin?: (event: LoginEvent) => void } = {}) {}

  /**
   * An idle session made with the same settings, else a new one. It is the caller's alone until released.
   * A session for writing has just been checked to know the device's present modules.
   */
  async acquire(inventory: Device, purpose: Purpose = "read"): Promise<Session> {
    const { account, device } = loginFor(inventory, purpose);
    const settings = JSON.stringify(device);
    for (let session; (session = this.#idle.get(account)?.at(-1)); this.#retire(session)) {
      this.#wake(session);
      if (!session.open || this.#members.get(session)?.settings !== settings) continue;
      if (purpose === "read" || (await provesCurrent(session))) return session;
    }
    return this.login(inventory, purpose);
  }

  /** Always a fresh login. */
  async login(inventory: Device, purpose: Purpose = "read"): Promise<Session> {
    const { account, device } = loginFor(inventory, purpose);
    const session = await this.#connecting(() => this.#open(device));
    this.#members.set(session, { account, settings: JSON.stringify(device) });
    if (this.#closed) this.#retire(session);
    this.#refuseIfClosed();
    return session;
  }

  /** A session that still holds a lock is closed instead, which frees the lock. */
  release(session: Session): void {
    const member = this.#members.get(session);
    if (!member || member.expiry) return;
    if (!session.open || session.holdsLock) return this.#retire(session);
    member.expiry = setTimeout(() => this.#retire(session), IDLE_MS).unref();
    const idle = [...(this.#idle.get(member.account) ?? []), session];
    this.#idle.set(member.account, idle);
    if (idle.length > MAX_IDLE_PER_DEVICE) this.#retire(idle[0]!);
  }

  /** Closes every session, in use or not. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const session of this.#members.keys()) this.#retire(session);
    await Promise.all(this.#closing);
  }

  async #open(device: Device): Promise<Session> {
    this.#refuseIfClosed();
    let session: Session;
    try {
      const open = device.protocol === "restconf" ? openRestconf : openNetconf;
      session = await open(device, this.#logins, () => this.#forget(session));
    } catch (error) {
      this.options.onLogin?.({ device: device.name, ok: false, message: (error as Error).message });
      throw error;
    }
    this.options.onLogin?.({ device: device.name, ok: true });
    return session;
  }

  #refuseIfClosed(): void {
    if (this.#closed) throw new DeviceError("unreachable", "The worker is shutting down and opens no more sessions.");
  }

  #wake(session: Session): void {
    const member = this.#members.get(session);
    if (!member?.expiry) return;
    clearTimeout(member.expiry);
    member.expiry = undefined;
    const others = this.#idle.get(member.account)!.filter((each) => each !== session);
    if (others.length > 0) this.#idle.set(member.account, others);
    else this.#idle.delete(member.account);
  }

  #forget(session: Session): void {
    this.#wake(session);
    this.#members.delete(session);
  }

  #retire(session: Session): void {
    this.#forget(session);
    const closing = session.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
