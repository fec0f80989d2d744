// Sending edits to a datastore that has no lock and, without YANG Patch, no transaction.
import pRetry, { type RetryContext } from "p-retry";
import { isSecret } from "../../model/annotations/secret.js";
import { applyEdits } from "../../model/data/draft.js";
import type { Edit } from "../../model/data/edit.js";
import { formatPath, nodeAt, startsWith, type InstancePath } from "../../model/data/path.js";
import { getAt } from "../../model/data/select.js";
import type { Data, Tree } from "../../model/data/tree.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { DeviceError } from "../device-error.js";
import { refusal } from "../refusal.js";
import type { Http, Request } from "./http.js";
import { errorsOf, failureOf, isSuccess, type Reply, requireSuccess } from "./reply.js";
import { type Batch, batchesOf, isRemoval, plainRequest, put, yangPatch } from "./requests.js";

/**
 * These, like any error-app-tag, say that the configuration would be invalid (RFC 7950 sections 8.3 and 15).
 * Another request of ours may mend that.
 */
const CONSTRAINT_TAGS = new Set<string | undefined>([
  "data-missing",
  "missing-element",
  "bad-element",
  "unknown-element",
]);

/** About 13 seconds in all. */
const BUSY_RETRIES = { retries: 10, minTimeout: 100, maxTimeout: 2000 };

/** A weak tag never passes If-Match (RFC 9110 section 13.1.1). */
export async function entityTag(http: Http, path: string): Promise<string | undefined> {
  const reply = await http.send({ method: "HEAD", path });
  const { etag } = reply.headers;
  return isSuccess(reply) && !etag?.startsWith("W/") ? etag : undefined;
}

/** One edit of one datastore. */
export class Write {
  #hasBegun = false;

  constructor(
    private readonly http: Http,
    private readonly model: Model,
    private readonly datastore: string,
    private readonly read: (path: InstancePath) => Promise<Tree>,
    /** The datastore's entity-tag from before the caller's last read. It guards the first request that takes effect. */
    private version: string | undefined,
  ) {}

  /** False if the device has no YANG Patch after all. It has then done nothing. */
  async asPatch(edits: readonly Edit[]): Promise<boolean> {
    const reply = await this.#send(yangPatch(this.model, this.datastore, edits));
    if (reply.status === 501 || reply.status === 415) return false;
    const errors = await errorsOf(await requireSuccess("the edit", reply));
    if (errors.length > 0) throw refusal("the edit", errors);
    return true;
  }

  /** A request that would break a constraint waits until the others are through. */
  async asPlainRequests(edits: readonly Edit[]): Promise<void> {
    let batches = batchesOf(edits);
    // What cannot be sent is found before anything is.
    for (const batch of batches) this.#check(batch);
    while (batches.length > 0) {
      const { waiting, cause } = await this.#round(batches);
      if (waiting.length === batches.length) return this.#asOnePut(waiting, cause!);
      batches = waiting;
    }
  }

  #check(batch: Batch): void {
    plainRequest(this.model, this.datastore, batch);
    const [{ path, insert, operation }] = batch;
    if (insert && operation === "merge" && holdsSecret(nodeAt(this.model, path)))
      throw new DeviceError(
        "unsupported",
        `Without YANG Patch, ${formatPath(path)} moves only by being written again, which could lose its secret.`,
      );
  }

  async #round(batches: readonly Batch[]): Promise<{ waiting: Batch[]; cause?: DeviceError }> {
    const waiting: Batch[] = [];
    let cause: DeviceError | undefined;
    let placesWait = false;
    for (const batch of batches) {
      const [{ insert }] = batch;
      // An entry is placed after the one before it, so these keep their order.
      const refused: DeviceError | undefined = insert && placesWait ? cause : await this.#patiently(batch);
      if (!refused) continue;
      cause ??= refused;
      placesWait ||= insert !== undefined;
      waiting.push(batch);
    }
    return { waiting, cause };
  }

  /** IOS XE locks itself for a while after each write. To give up on that halfway would cost an undo. */
  #patiently(batch: Batch): Promise<DeviceError | undefined> {
    const shouldRetry = ({ error }: RetryContext): boolean =>
      this.#hasBegun && error instanceof DeviceError && error.kind === "busy";
    return pRetry(() => this.#attempt(batch), { ...BUSY_RETRIES, shouldRetry });
  }

  /** Returns a refusal that may pass, and throws any other. */
  async #attempt(batch: Batch): Promise<DeviceError | undefined> {
    const [edit] = batch;
    // Only PUT moves an entry, and it takes the entry's whole content.
    const isMove = edit.insert && edit.operation === "merge";
    const sent: Batch = isMove ? [{ ...edit, value: await this.#after(edit.path, batch) }] : batch;
    const reply = await this.#send(plainRequest(this.model, this.datastore, sent));
    if (isSuccess(reply) || (edit.operation === "remove" && reply.status === 404)) return undefined;
    const error = await failureOf("the edit", reply);
    if (error.kind !== "refused") throw error;
    // Devices tell of a missing target with a 409 too, and with the tag of a broken reference.
    if (edit.operation === "remove" && getAt(await this.read(edit.path), edit.path) === undefined) return undefined;
    if (error.rpcErrors.some(({ tag, appTag }) => appTag !== undefined || CONSTRAINT_TAGS.has(tag))) return error;
    throw error;
  }

  /** The last resort for edits that are valid only together: replace the node that holds them all. */
  async #asOnePut(batches: readonly Batch[], cause: DeviceError): Promise<void> {
    const edits = batches.flat().sort((a, b) => Number(isRemoval(b)) - Number(isRemoval(a)));
    let holder = edits[0]!.path.slice(0, -1);
    for (const { path } of edits) while (!startsWith(path.slice(0, -1), holder)) holder = holder.slice(0, -1);
    if (batches.length === 1 || holder.length === 0 || holdsSecret(nodeAt(this.model, holder))) throw cause;
    const request = put(this.model, this.datastore, holder, await this.#after(holder, edits));
    await requireSuccess("the edit", await this.#send(request));
  }

  async #after(path: InstancePath, edits: readonly Edit[]): Promise<Data | undefined> {
    return getAt(applyEdits(this.model, await this.read(path), edits), path);
  }

  async #send(request: Request): Promise<Reply> {
    const tag = await this.#conditionFor(request.path.split("?")[0]!);
    const headers = { ...request.headers, ...(tag && { "if-match": tag }) };
    const reply = await this.http.send({ ...request, headers });
    // 412 also stands for operation-failed (RFC 8040 section 7).
    if (reply.status === 412 && tag) await this.#requireUnchanged();
    if (isSuccess(reply)) [this.version, this.#hasBegun] = [undefined, true];
    return reply;
  }

  /** If-Match is compared with the target's own tag. One taken while the datastore was unchanged is as good. */
  async #conditionFor(resource: string): Promise<string | undefined> {
    if (this.version === undefined || resource === this.datastore) return this.version;
    const own = await entityTag(this.http, resource);
    await this.#requireUnchanged();
    return own;
  }

  async #requireUnchanged(): Promise<void> {
    if ((await entityTag(this.http, this.datastore)) !== this.version)
      throw new DeviceError("busy", "Someone else has changed the datastore meanwhile. Try again.");
  }
}

/** A device may hide a secret or show only its hash, so what was read of one cannot be written back. */
function holdsSecret(node: SchemaNode): boolean {
  return node.config && (isSecret(node) || node.dataChildren.some(holdsSecret));
}
