import { applyEdits } from "../lib/model/data/draft.js";
import type { Edit } from "../lib/model/data/edit.js";
import { parsePath } from "../lib/model/data/parse-path.js";
import { getAt } from "../lib/model/data/select.js";
import { isTree, type Data, type Tree } from "../lib/model/data/tree.js";
import { CONSOLE, type Datastore } from "./datastores.js";
import type { Fault, InjectedFault, Request } from "./faults.js";
import { hashPasswords } from "./lab-module.js";
import { operationalOf } from "./operational.js";
import type { Invocation, Router, SessionInfo } from "./router.js";

/** A tree to merge in from the root, or edits. */
export type OperatorChange = Tree | readonly Edit[];

/** A device as seen from its console: look inside, act as an operator, and make things go wrong. */
export class LabDevice {
  readonly #router: Router;

  constructor(
    readonly name: string,
    readonly port: number,
    router: Router,
  ) {
    this.#router = router;
  }

  get running(): Tree {
    return this.#router.stores.running;
  }

  get candidate(): Tree {
    return this.#router.stores.candidate;
  }

  get startup(): Tree {
    return this.#router.stores.startup;
  }

  get operational(): Tree {
    return operationalOf(this.#router);
  }

  /** The data at a path such as `/ietf-interfaces:interfaces/interface[name='eth0']/mtu`. */
  get(path: string, datastore: Datastore | "operational" = "running"): Data | undefined {
    return getAt(this[datastore], parsePath(this.#router.model, path).path);
  }

  /** Whether the candidate has been edited since the last commit or discard. */
  get dirty(): boolean {
    return this.#router.stores.dirty;
  }

  /** The session that holds each lock; 0 is the operator. */
  get locks(): Partial<Record<Datastore, number>> {
    return Object.fromEntries(this.#router.stores.locks);
  }

  /** Whether a confirmed commit awaits its confirmation. */
  get pending(): boolean {
    return this.#router.commits.pending;
  }

  get sessions(): SessionInfo[] {
    return [...this.#router.sessions.keys()];
  }

  /** Every request received, also those that a fault struck. Empty it to start afresh. */
  get log(): Request[] {
    return this.#router.log;
  }

  /** The rpcs and actions that were carried out. */
  get invocations(): readonly Invocation[] {
    return this.#router.invocations;
  }

  /** How often the rpc or action with this name was carried out. */
  calls(name: string): number {
    return this.invocations.filter((invocation) => invocation.name === name).length;
  }

  /** Changes running or leaves changes in the candidate, whoever holds a lock. Throws if running would be invalid. */
  edit(change: OperatorChange, datastore: Datastore = "running"): void {
    const { model, stores } = this.#router;
    const edits: readonly Edit[] = isTree(change) ? [{ operation: "merge", path: [], value: change }] : change;
    stores.write(datastore, hashPasswords(model, applyEdits(model, stores[datastore], edits)));
    this.#router.enforceAccess();
  }

  /** Merges `value` in at a path, as `edit` does; undefined removes what is there. */
  set(path: string, value: Data | undefined, datastore: Datastore = "running"): void {
    const operation = value === undefined ? "remove" : "merge";
    this.edit([{ operation, path: parsePath(this.#router.model, path).path, value }], datastore);
  }

  discardChanges(): void {
    this.#router.stores.discard();
  }

  /** Lays this over the operational state, in place of what was laid there before: a link that is down, say. */
  setState(state: Tree): void {
    this.#router.state = state;
  }

  /** Takes a lock, or throws if a session could not. It lasts until the time is up or the result is called. */
  holdLock(datastore: Datastore, milliseconds?: number): () => void {
    const { stores } = this.#router;
    stores.lock(datastore, CONSOLE);
    let held = true;
    const release = (): void => {
      if (held && stores.locks.get(datastore) === CONSOLE) stores.unlock(datastore, CONSOLE);
      held = false;
    };
    if (milliseconds !== undefined) setTimeout(release, milliseconds).unref();
    return release;
  }

  /** Loses sessions, locks, the candidate and whatever is unconfirmed or unsaved, and stays away for `downtime` ms. */
  reboot(downtime = 0): void {
    this.#router.reboot(downtime);
  }

  /** Ends every session and refuses connections. Confirm timers run on. */
  goOffline(): void {
    this.#router.online = false;
    this.#router.disconnectAll();
  }

  goOnline(): void {
    this.#router.online = true;
  }

  /** Multiplies the confirm timeouts that start from now on: at 0.01, two minutes last 1.2 s. */
  scaleTimers(factor: number): void {
    this.#router.commits.timeScale = factor;
  }

  /** Makes the pending commit's timer run out now. */
  expireCommit(): void {
    this.#router.commits.expire();
  }

  /** Delays every NETCONF message that the device sends. */
  setLatency(milliseconds: number): void {
    this.#router.latency = milliseconds;
  }

  inject(fault: Fault): InjectedFault {
    return this.#router.faults.add(fault);
  }

  clearFaults(): void {
    this.#router.faults.clear();
  }
}
