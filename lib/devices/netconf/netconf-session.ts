import type { Device } from "../../config/device-settings.js";
import type { Edit } from "../../model/data/edit.js";
import { nodeAt, type InstancePath } from "../../model/data/path.js";
import type { Tree } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import { decodeTreeInTurns, schemaChild } from "../../model/xml/decode.js";
import { element, type XmlElement } from "../../model/xml/element.js";
import { DeviceError } from "../device-error.js";
import { fetchYang, folderStamp } from "../fetch-yang.js";
import type { Exchange, ModuleEntry, Session, SessionIdentity, Traits, WritableDatastore } from "../session.js";
import { fitToData, respell } from "./adapt-edits.js";
import type { Channel } from "./channel.js";
import type { Dialect } from "./dialect.js";
import { configOf, invocationOf } from "./edit-config.js";
import { getSchema, isLibraryAsAnnounced, readCatalog, type Catalog } from "./modules.js";
import { describeSession, evict, identify, listSessions } from "./monitoring.js";
import * as operations from "./operations.js";
import { Reader } from "./read.js";
import { encodable } from "./rpc-text.js";
import type { RpcClient } from "./rpc.js";
import { childOf } from "./subtree-filter.js";

const CLOSE_TIMEOUT_MS = 2000;

export class NetconfSession implements Session {
  readonly traits: Traits;
  readonly profile: string;
  readonly moduleSetId: string;
  readonly replyTimeoutMs: number;
  readonly #reader: Reader;
  readonly #locks = new Set<WritableDatastore>();
  #identity: SessionIdentity | undefined;
  #catalog: Catalog | undefined;

  constructor(
    private readonly device: Device,
    private readonly username: string,
    private readonly channel: Channel,
    private readonly rpc: RpcClient,
    private readonly dialect: Dialect,
  ) {
    this.traits = dialect.traits;
    this.profile = dialect.profile.name;
    this.moduleSetId = dialect.moduleSetId;
    this.replyTimeoutMs = rpc.timeoutMs;
    this.#reader = new Reader(this.rpc, dialect);
  }

  get open(): boolean {
    return this.channel.open;
  }

  get holdsLock(): boolean {
    return this.open && this.#locks.size > 0;
  }

  takeWarnings(): string[] {
    return this.rpc.takeWarnings();
  }

  async probe(): Promise<void> {
    await listSessions(this.rpc);
  }

  takeTranscript(): Exchange[] {
    return this.rpc.transcript.splice(0);
  }

  async describe(): Promise<string> {
    const { hello, nmda } = this.dialect;
    return `NETCONF ${hello.base}${nmda.size > 0 ? " with NMDA" : ""}`;
  }

  async isCurrent(): Promise<boolean> {
    const isSameFolder = (await folderStamp(this.device.yang_dir)) === this.dialect.folderStamp;
    return isSameFolder && isLibraryAsAnnounced(this.rpc, this.dialect);
  }

  async identity(): Promise<SessionIdentity> {
    return (this.#identity ??= await identify(this.rpc, this.dialect.hello.sessionId, this.username));
  }

  evict(earlier: SessionIdentity): Promise<boolean> {
    return evict(this.rpc, this.dialect.hello.sessionId, earlier);
  }

  async listModules(): Promise<ModuleEntry[]> {
    this.#catalog = await readCatalog(this.rpc, this.dialect);
    return this.#catalog.modules;
  }

  async fetchYang(modules: readonly ModuleEntry[]): ReturnType<Session["fetchYang"]> {
    const { revisions } = (this.#catalog ??= await readCatalog(this.rpc, this.dialect));
    return fetchYang(modules, {
      download: (wanted) => getSchema(this.rpc, this.dialect, wanted),
      revisions,
      folder: this.device.yang_dir,
    });
  }

  read(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    return this.#reader.paths(model, datastore, paths);
  }

  async lock(datastore: WritableDatastore): Promise<void> {
    if (!this.traits.lock) return;
    await this.rpc.write(operations.locking("lock", this.#lockTarget(datastore))).catch(async (error: DeviceError) => {
      throw await this.#explainLock(datastore, error);
    });
    this.#locks.add(datastore);
  }

  async unlock(datastore: WritableDatastore): Promise<void> {
    if (!this.traits.lock) return;
    try {
      await this.rpc.write(operations.locking("unlock", this.#lockTarget(datastore)));
      this.#locks.delete(datastore);
    } catch (error) {
      if (!this.open) throw error;
      this.rpc.warn((error as Error).message);
    }
  }

  async edit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): Promise<void> {
    const needed = await fitToData(model, this.dialect, edits, (paths) => this.read(model, datastore, paths));
    if (needed.length > 0) await this.rpc.write(this.#editConfig(model, datastore, needed));
  }

  showEdit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): string {
    return this.rpc.show(this.#editConfig(model, datastore, edits));
  }

  async commit(confirmed?: { timeout: number; persistId: string }): Promise<void> {
    if (!confirmed) return this.rpc.write(operations.commit());
    if (this.traits.confirmedCommit === "none")
      throw new DeviceError("unsupported", "The device has no confirmed commit.");
    const timeout = this.confirmTimeout(confirmed.timeout);
    return this.rpc.write(operations.confirmedCommit(timeout, this.#persist(confirmed.persistId)));
  }

  confirmTimeout(seconds: number): number {
    return this.dialect.profile.confirm_in_minutes ? Math.max(2, Math.ceil(seconds / 60)) * 60 : Math.ceil(seconds);
  }

  confirm(persistId: string): Promise<void> {
    return this.rpc.write(operations.commit(this.#persist(persistId)));
  }

  cancelCommit(persistId: string): Promise<void> {
    return this.dialect.cancelCommit ? this.rpc.write(operations.cancelCommit(this.#persist(persistId))) : this.close();
  }

  discardChanges(): Promise<void> {
    return this.rpc.write(operations.discardChanges);
  }

  async saveStartup(): Promise<void> {
    const { saveRpc } = this.dialect;
    if (saveRpc) await this.rpc.invoke(element(saveRpc.namespace, saveRpc.name));
    else await this.rpc.write(operations.copyRunningToStartup);
  }

  async invoke(model: Model, path: InstancePath, input: Tree): Promise<Tree> {
    if (path.length > 1 && this.dialect.profile.actions === false)
      throw new DeviceError(
        "unsupported",
        "Actions do not work on this kind of device. If they do, set overrides.actions.",
      );
    const reply = await this.rpc.invoke(encodable(() => invocationOf(model.root, path, input)));
    const output = childOf(nodeAt(model, path), "output");
    const isOutput = (each: XmlElement): boolean =>
      !["ok", "rpc-error"].includes(each.name) || Boolean(schemaChild(output, each));
    return decodeTreeInTurns(output, reply.filter(isOutput));
  }

  async close(): Promise<void> {
    // Waiting for the reply means that the locks are free on return.
    if (this.open && !this.channel.busy)
      await this.rpc.call(operations.closeSession, false, CLOSE_TIMEOUT_MS).catch(() => {});
    this.channel.close();
  }

  #persist(persistId: string): string | undefined {
    return this.traits.confirmedCommit === "persist" ? persistId : undefined;
  }

  #editConfig(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): XmlElement {
    if (!this.traits.writable.includes(datastore))
      throw new DeviceError("unsupported", `The device's ${datastore} datastore cannot be edited.`);
    const respelled = edits.map((edit) => respell(model, this.dialect, edit));
    const config = encodable(() => configOf(model, respelled));
    if (datastore === "candidate" || datastore === "running")
      return operations.editConfig(datastore, config, this.dialect.rollbackOnError);
    return operations.editData(this.dialect.nmda.get(datastore)!, config);
  }

  #lockTarget(datastore: WritableDatastore): string | operations.Identity {
    return (datastore.includes(":") && this.dialect.nmda.get(datastore)) || datastore;
  }

  async #explainLock(datastore: string, error: DeviceError): Promise<DeviceError> {
    const { kind, message, rpcErrors } = error;
    if (rpcErrors.some(({ tag }) => tag === "operation-not-supported"))
      return new DeviceError(
        "unsupported",
        `${message} To write without a lock, set overrides.lock: false.`,
        rpcErrors,
      );
    if (kind !== "busy") return error;
    // Session id 0 stands for a holder that is not a NETCONF session (RFC 6241 section 7.5).
    const id = rpcErrors.map(({ info }) => info?.["session-id"]).find((each) => Number(each) > 0);
    const holder = id && (await describeSession(this.rpc, id).catch(() => `session ${Number(id)}`));
    const cause = holder ? `is locked by ${holder}` : "is locked, or has someone's uncommitted edits";
    return new DeviceError(
      "busy",
      `The ${datastore} datastore ${cause}. Wait, or ask them to finish. ${message}`,
      rpcErrors,
    );
  }
}
