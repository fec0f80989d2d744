// RESTCONF (RFC 8040) as a device with a writable running datastore, no candidate and no lock.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Device } from "../../config/device-settings.js";
import type { Edit } from "../../model/data/edit.js";
import { nodeAt, type InstancePath } from "../../model/data/path.js";
import type { Tree } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import { DeviceError } from "../device-error.js";
import { fetchYang, folderStamp } from "../fetch-yang.js";
import { replyTimeoutMs } from "../limits.js";
import type { Exchange, ModuleEntry, Session, SessionIdentity, Traits, WritableDatastore } from "../session.js";
import { requireCleanCandidate } from "./candidate.js";
import { decodeJson } from "./decode.js";
import { type Http, requestText } from "./http.js";
import { downloadSchema, type Library, readLibrary } from "./library.js";
import { Reader } from "./read.js";
import { field, jsonOf, requireSuccess } from "./reply.js";
import { batchesOf, plainRequest, yangPatch } from "./requests.js";
import { bodyOf, resourceOf } from "./resource.js";
import { datastorePath, type Server } from "./server.js";
import { entityTag, Write } from "./write.js";

const noCandidate = (): Promise<never> =>
  Promise.reject(new DeviceError("unsupported", "RESTCONF has no candidate to commit or discard."));

export class RestconfSession implements Session {
  readonly traits: Traits;
  readonly profile: string;
  readonly moduleSetId: string;
  readonly replyTimeoutMs: number;
  readonly holdsLock = false;
  readonly commit = noCandidate;
  readonly confirm = noCandidate;
  readonly cancelCommit = noCandidate;
  readonly discardChanges = noCandidate;
  readonly #id = randomUUID();
  readonly #reader: Reader;
  readonly #warnings: string[] = [];
  /** The entity-tag of each datastore when it was "locked". */
  readonly #versions = new Map<WritableDatastore, string | undefined>();
  #library: Library;
  #yangPatch: boolean;
  #checkedConnection: number;

  constructor(
    private readonly device: Device,
    private readonly http: Http,
    private readonly server: Server,
  ) {
    this.traits = server.traits;
    this.profile = server.profile;
    this.moduleSetId = server.moduleSetId;
    this.replyTimeoutMs = replyTimeoutMs(device);
    this.#reader = new Reader(http, server);
    this.#library = server.library;
    this.#yangPatch = server.yangPatch;
    this.#checkedConnection = http.connections;
  }

  get open(): boolean {
    return this.http.open;
  }

  takeWarnings(): string[] {
    return this.#warnings.splice(0);
  }

  takeTranscript(): Exchange[] {
    return this.http.transcript.splice(0);
  }

  async probe(): Promise<void> {
    await this.server.library.readId();
  }

  async describe(): Promise<string> {
    const offers = {
      NMDA: this.server.hasNmda,
      "YANG Patch": this.#yangPatch,
      ETags: await this.#versionOf("running"),
    };
    const options = Object.entries(offers).map(([name, isOffered]) => `${isOffered ? "with" : "no"} ${name}`);
    return [`RESTCONF at ${this.server.root}`, ...options].join(", ");
  }

  async isCurrent(): Promise<boolean> {
    const { library, root, folderStamp: stamp } = this.server;
    if ((await folderStamp(this.device.yang_dir)) !== stamp || (await library.readId()) !== library.id) return false;
    if (this.#checkedConnection === this.http.connections) return true;
    // The device may have restarted, and on some the library's id never changes.
    this.#checkedConnection = this.http.connections;
    return isDeepStrictEqual((await readLibrary(this.http, root)).modules, library.modules);
  }

  async identity(): Promise<SessionIdentity> {
    return { id: this.#id, username: this.device.username ?? "" };
  }

  /** Nothing tells whether the request of an earlier connection is still at work. */
  async evict(earlier: SessionIdentity): Promise<boolean> {
    return earlier.id === this.#id;
  }

  async listModules(): Promise<ModuleEntry[]> {
    this.#library = await readLibrary(this.http, this.server.root);
    return this.#library.modules;
  }

  fetchYang(modules: readonly ModuleEntry[]): ReturnType<Session["fetchYang"]> {
    return fetchYang(modules, {
      download: (wanted) => downloadSchema(this.http, this.server.root, this.#library, wanted),
      revisions: new Map(Array.from(this.#library.files, ([name, { revision }]) => [name, revision])),
      folder: this.device.yang_dir,
    });
  }

  read(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    return this.#reader.paths(model, datastore, paths);
  }

  /** A tag from before the caller's reads covers them all, however many requests they take. */
  async lock(datastore: WritableDatastore): Promise<void> {
    if (this.server.sharesCandidate) await requireCleanCandidate(this.http, this.server.root);
    this.#versions.set(datastore, await this.#versionOf(datastore));
  }

  async #versionOf(datastore: WritableDatastore): Promise<string | undefined> {
    const path = datastorePath(this.server, datastore, "writable");
    return this.device.overrides?.etags === false ? undefined : entityTag(this.http, path);
  }

  async unlock(datastore: WritableDatastore): Promise<void> {
    this.#versions.delete(datastore);
  }

  async edit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): Promise<void> {
    await this.#edit(model, datastore, edits).catch((error: unknown) => {
      // The request may still be at work, so this session can no longer vouch for itself in `evict`.
      if (error instanceof DeviceError && error.kind === "lost") this.http.close();
      throw error;
    });
  }

  async #edit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): Promise<void> {
    const read = (path: InstancePath): Promise<Tree> => this.read(model, datastore, [path]);
    const path = datastorePath(this.server, datastore, "writable");
    const write = new Write(this.http, model, path, read, this.#versions.get(datastore));
    await this.unlock(datastore);
    if (edits.length === 0 || (this.#yangPatch && (await write.asPatch(edits)))) return;
    if (this.#yangPatch)
      this.#warnings.push("The device refuses the YANG Patch that it announces, so it got plain requests.");
    this.#yangPatch = false;
    await write.asPlainRequests(edits);
  }

  showEdit(model: Model, datastore: WritableDatastore, edits: readonly Edit[]): string {
    const base = datastorePath(this.server, datastore, "writable");
    const requests = this.#yangPatch
      ? [yangPatch(model, base, edits)]
      : batchesOf(edits).map((batch) => plainRequest(model, base, batch));
    return requests.map(requestText).join("\n\n");
  }

  confirmTimeout(seconds: number): number {
    return seconds;
  }

  async saveStartup(): Promise<void> {
    const path = `${this.server.root}/operations/cisco-ia:save-config`;
    if (this.traits.startup) await requireSuccess("save-config", await this.http.send({ method: "POST", path }));
  }

  /** RFC 8040 section 3.6. With NMDA an action belongs to the operational datastore (RFC 8527 section 3.1). */
  async invoke(model: Model, path: InstancePath, input: Tree): Promise<Tree> {
    const node = nodeAt(model, path);
    const base = node.kind === "rpc" ? `${this.server.root}/operations` : this.server.datastores.get("operational");
    const body = Object.keys(input).length > 0 ? bodyOf({ [`${node.module}:input`]: input }) : undefined;
    const reply = await this.http.send({ method: "POST", path: base + resourceOf(model, path), body });
    await requireSuccess(node.name, reply);
    try {
      return await decodeJson(node.child("output")!, field(await jsonOf(reply), "output") ?? {});
    } catch (error) {
      // It has run, so this must not pass for a refusal.
      throw error instanceof DeviceError ? new DeviceError("lost", error.message) : error;
    }
  }

  async close(): Promise<void> {
    this.http.close();
  }
}
