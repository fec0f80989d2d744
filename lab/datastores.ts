// The writable datastores and their locks (RFC 6241 sections 7.5, 7.6 and 8.3).
import { diff, toEdits } from "../lib/model/data/diff.js";
import { applyEdits } from "../lib/model/data/draft.js";
import type { InstancePath } from "../lib/model/data/path.js";
import { getAt } from "../lib/model/data/select.js";
import type { Tree } from "../lib/model/data/tree.js";
import type { Model } from "../lib/model/schema.js";
import { checkConstraints } from "./constraints.js";
import { trimDefaults } from "./defaults.js";
import type { Profile } from "./profile.js";
import { RpcError } from "./rpc-error.js";

export type Datastore = "running" | "candidate" | "startup";

/** The session id of whatever is not a NETCONF session, such as an operator at the console. */
export const CONSOLE = 0;

export class Datastores {
  running: Tree;
  startup: Tree;
  readonly locks = new Map<Datastore, number>();
  /** A candidate with no changes of its own follows running. */
  #changes: Tree | undefined;
  #validated = false;
  /** The list entries that edits of the candidate have deleted. */
  readonly deleted = new Set<InstancePath>();

  constructor(
    private readonly model: Model,
    private readonly profile: Profile,
    readonly factoryDefault: Tree,
  ) {
    this.running = this.startup = this.#stored(factoryDefault);
  }

  get candidate(): Tree {
    return this.#changes ?? this.running;
  }

  set candidate(tree: Tree) {
    this.#changes = tree;
  }

  get dirty(): boolean {
    return this.#changes !== undefined;
  }

  get names(): Datastore[] {
    return (["running", "candidate", "startup"] as const).filter((name) => name === "running" || this.profile[name]);
  }

  /** Under some vendors' YANG even an empty configuration is invalid, so what the device began with is let pass. */
  check(tree: Tree): void {
    checkConstraints(this.model, tree, this.factoryDefault);
  }

  /** Only the candidate may be invalid (RFC 7950 section 8.3.3). */
  write(name: Datastore, tree: Tree): void {
    if (name !== "candidate" || this.profile.checksCandidateAtEdit) this.check(tree);
    this[name] = this.#stored(tree);
  }

  /** In trim mode, a value that equals its default is not kept (RFC 6243 section 2.2). */
  #stored(tree: Tree): Tree {
    return this.profile.withDefaults === "trim" ? trimDefaults(this.model, tree) : tree;
  }

  /** Without rollback-on-error, what an edit did before it failed stays, where the datastore may hold it. */
  keepPartialEdit(name: Datastore, tree: Tree): void {
    if (diff(this.model, this[name], tree).length === 0) return;
    try {
      this.write(name, tree);
    } catch (error) {
      if (!(error instanceof AggregateError)) throw error;
    }
  }

  validate(name: Datastore): void {
    this.check(this[name]);
    if (name === "candidate" && this.dirty) this.#validated = true;
  }

  discard(): void {
    this.#changes = undefined;
    this.#validated = false;
    this.deleted.clear();
  }

  commit(): void {
    const isBack = (entry: InstancePath): boolean => !!getAt(this.running, entry) && !!getAt(this.candidate, entry);
    const path = this.profile.refusesRecreation && [...this.deleted].find(isBack);
    if (path) throw new RpcError("operation-failed", "An entry was deleted and created again", { path });
    this.write("running", this.#validated && this.profile.validateLosesEdits ? this.#deletesOnly() : this.candidate);
    this.discard();
  }

  #deletesOnly(): Tree {
    const deletes = diff(this.model, this.running, this.candidate).filter(({ after }) => after === undefined);
    return applyEdits(this.model, this.running, toEdits(this.model, deletes));
  }

  lock(name: Datastore, session: number): void {
    const holder = this.locks.get(name);
    if (holder !== undefined) throw lockDenied(`Session ${holder} holds the lock on ${name}`, holder);
    if (name === "candidate" && this.dirty) {
      const info = { "session-id": CONSOLE };
      throw new RpcError(this.profile.dirtyCandidateTag, "The candidate has uncommitted changes", { info });
    }
    this.locks.set(name, session);
  }

  unlock(name: Datastore, session: number): void {
    if (this.locks.get(name) !== session)
      throw new RpcError("operation-failed", `This session does not hold the lock on ${name}`);
    this.locks.delete(name);
    if (name === "candidate" && this.profile.discardsCandidateOnUnlock) this.discard();
  }

  releaseLocks(session: number): void {
    for (const [name, holder] of this.locks) if (holder === session) this.unlock(name, session);
  }

  refuseIfLocked(name: Datastore, session: number, tag = this.profile.lockedEditTag): void {
    const holder = this.locks.get(name);
    if (holder !== undefined && holder !== session)
      throw new RpcError(tag, `Session ${holder} holds the lock on ${name}`, { info: { "session-id": holder } });
  }
}

export function lockDenied(message: string, holder: number): RpcError {
  return new RpcError("lock-denied", message, { info: { "session-id": holder } });
}
