// All that one device knows, whichever protocol asks.
import type { InstancePath } from "../lib/model/data/path.js";
import type { Tree } from "../lib/model/data/tree.js";
import type { Model } from "../lib/model/schema.js";
import { Commits } from "./commits.js";
import { Datastores } from "./datastores.js";
import { Faults, type Request, type Strike } from "./faults.js";
import { managementAccess } from "./lab-module.js";
import type { ModuleSet } from "./module-set.js";
import type { Profile } from "./profile.js";

export interface SessionInfo {
  readonly id: number;
  readonly username: string;
  readonly sourceHost: string;
  readonly loginTime: string;
}

/** An rpc or action that the device carried out. */
export interface Invocation {
  readonly name: string;
  readonly path: InstancePath;
  readonly input: Tree;
}

export class Router {
  readonly model: Model;
  readonly stores: Datastores;
  readonly commits: Commits;
  readonly faults = new Faults();
  readonly log: Request[] = [];
  readonly invocations: Invocation[] = [];
  /** Each session with the way to hang up on it. Ids start again after a reboot, so they cannot be the keys. */
  readonly sessions = new Map<SessionInfo, () => void>();
  /** For each open connection, logged in or not, the way to cut it. */
  readonly connections = new Set<() => void>();
  /** Laid over the state that the device works out itself. */
  state: Tree = {};
  online = true;
  /** Milliseconds before each reply. */
  latency = 0;
  boots = 1;
  #lastSession = 0;
  #bootedAt = 0;

  constructor(
    readonly modules: ModuleSet,
    readonly profile: Profile,
    factoryDefault: Tree,
  ) {
    this.model = modules.model;
    this.stores = new Datastores(this.model, profile, factoryDefault);
    this.commits = new Commits(this.stores, profile);
  }

  get reachable(): boolean {
    return this.online && performance.now() >= this.#bootedAt && managementAccess(this.stores.running) === "open";
  }

  /** Logs a request, and returns the fault that strikes before it, if any. */
  receive(request: Request): Promise<Strike | undefined> {
    this.log.push(request);
    this.commits.lastTraffic = performance.now();
    return this.faults.strike(request, "before");
  }

  openSession(username: string, sourceHost: string, hangUp: () => void): SessionInfo {
    const session = { id: ++this.#lastSession, username, sourceHost, loginTime: new Date().toISOString() };
    this.sessions.set(session, hangUp);
    return session;
  }

  endSession(session: SessionInfo): void {
    const hangUp = this.sessions.get(session);
    if (!hangUp) return;
    this.sessions.delete(session);
    hangUp();
    this.stores.releaseLocks(session.id);
    this.commits.endSession(session.id);
  }

  disconnectAll(): void {
    for (const session of this.sessions.keys()) this.endSession(session);
    for (const cut of this.connections) cut();
  }

  enforceAccess(): void {
    if (managementAccess(this.stores.running) === "closed") this.disconnectAll();
  }

  reboot(downtime = 0): void {
    this.commits.abandon();
    this.disconnectAll();
    this.stores.locks.clear();
    this.stores.discard();
    if (this.profile.startup) this.stores.running = this.stores.startup;
    this.#lastSession = 0;
    this.#bootedAt = performance.now() + downtime;
    this.boots++;
  }
}
