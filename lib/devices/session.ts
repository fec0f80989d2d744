// What the saga needs of a device, whatever the protocol. Every failure is a DeviceError.
import type { Edit } from "../model/data/edit.js";
import type { InstancePath } from "../model/data/path.js";
import type { Tree } from "../model/data/tree.js";
import type { Model } from "../model/schema.js";
import type { RpcError } from "./device-error.js";

/** What a device offers, from its capabilities, its vendor's profile and the inventory. */
export interface Traits {
  /** NMDA names (RFC 8342), or `module:name` for a vendor's. "operational" is here whenever state can be read. */
  readonly readable: readonly string[];
  /** The safest first. */
  readonly writable: readonly string[];
  /** "persist" outlives the session; "session" is rolled back when the session ends. */
  readonly confirmedCommit: "persist" | "session" | "none";
  /** Running must be saved to survive a reboot. */
  readonly startup: boolean;
  readonly lock: boolean;
}

/** Enough to recognise one of our sessions later, from another process. Plain JSON. */
export interface SessionIdentity {
  readonly id: string;
  readonly username: string;
  /** By the device's clock. Ids start again after a reboot, so an id alone proves nothing. */
  readonly loginTime?: string;
}

/** One request and what came back, for the audit trail. Data is left out, since only the model tells its secrets. */
export interface Exchange {
  /** The message as sent, without credentials of the transport. */
  readonly request: string;
  reply: "none" | "ok" | "data" | readonly RpcError[];
}

export interface ModuleEntry {
  readonly name: string;
  readonly revision?: string;
  readonly features: readonly string[];
  readonly implemented: boolean;
}

export interface YangSource {
  /** `name@revision.yang`, for messages. */
  readonly file: string;
  readonly text: string;
}

/** One of `Traits.writable`. */
export type WritableDatastore = string;

/** One request at a time. After a timeout or a lost connection the session is closed for good. */
export interface Session {
  readonly traits: Traits;
  /** The name of the vendor's profile in use, for the operator. */
  readonly profile: string;
  readonly open: boolean;
  /** A lock was taken and not given back, so the session must not serve anyone else. */
  readonly holdsLock: boolean;
  /** Equal for devices that announce the same modules, features and deviations; it changes when they do. */
  readonly moduleSetId: string;
  /** The longest that a request waits for its reply. */
  readonly replyTimeoutMs: number;
  /** Warnings from the device since the last call of this method. */
  takeWarnings(): string[];
  /** One round trip that changes nothing, to show that the session is alive. */
  probe(): Promise<void>;
  /** The exchanges since the last call of this method. */
  takeTranscript(): Exchange[];
  /** The protocol and its options, for the operator. */
  describe(): Promise<string>;
  /** Whether `moduleSetId` still holds, for the device and for its `yang_dir`. */
  isCurrent(): Promise<boolean>;
  /** Asks the device once per session. */
  identity(): Promise<SessionIdentity>;
  /**
   * Makes sure that an earlier session of ours is over, ending it only on proof that it is ours.
   * False if the device cannot tell. True for this very session, which is left alone.
   */
  evict(earlier: SessionIdentity): Promise<boolean>;

  listModules(): Promise<ModuleEntry[]>;
  /** The text of these modules, and of all that they import or include. Names in `missing` could not be had. */
  fetchYang(modules: readonly ModuleEntry[]): Promise<{ sources: YangSource[]; missing: string[] }>;

  /**
   * The subtrees at `paths`, from the root down, with the keys of every entry on the way. A path to a key leaf
   * thus tells whether its entry exists. Defaults are left out where the device allows.
   * "operational" has state and configuration; the other datastores have configuration only.
   */
  read(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree>;

  /** RESTCONF has no locks. There, the next edit is refused as busy if the datastore has changed since this call. */
  lock(datastore: WritableDatastore): Promise<void>;
  /** A refusal is only a warning, and leaves `holdsLock` set. */
  unlock(datastore: WritableDatastore): Promise<void>;
  edit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): Promise<void>;
  /** With `confirmed`, the device rolls back after `timeout` seconds. `persistId` is sent where traits allow. */
  commit(confirmed?: { timeout: number; persistId: string }): Promise<void>;
  /** The timer that `commit` really sets when asked for `seconds`: never shorter, and longer on some devices. */
  confirmTimeout(seconds: number): number;
  confirm(persistId: string): Promise<void>;
  /** On a device with no cancel-commit this closes the session, which is what rolls the commit back. */
  cancelCommit(persistId: string): Promise<void>;
  discardChanges(): Promise<void>;
  saveStartup(): Promise<void>;
  /** Sends the rpc or action at `path` and decodes its output. */
  invoke(model: Model, path: InstancePath, input: Tree): Promise<Tree>;
  /**
   * The message that `edit` would send, for the operator's preview; it throws if `edit` would refuse to send.
   * Exact, except that a device without remove or yang:insert has its edits fitted to its data when they are sent.
   */
  showEdit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): string;

  /** Never rejects. */
  close(): Promise<void>;
}
