// Reading a datastore: the request for it, and the checks on what comes back.
import type { InstancePath } from "../../model/data/path.js";
import { pick } from "../../model/data/select.js";
import type { Tree } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import { decodeTreeInTurns } from "../../model/xml/decode.js";
import type { XmlElement } from "../../model/xml/element.js";
import { inTurns } from "../../model/xml/turns.js";
import { DeviceError } from "../device-error.js";
import type { Dialect } from "./dialect.js";
import { get, getConfig, getData, type Filter } from "./operations.js";
import { Review } from "./review.js";
import { encodable } from "./rpc-text.js";
import type { RpcClient } from "./rpc.js";
import { broaden, select, subtreeFilter, type Selection } from "./subtree-filter.js";

export class Reader {
  constructor(
    private readonly rpc: RpcClient,
    private readonly dialect: Dialect,
  ) {}

  async paths(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    if (paths.length === 0) return {};
    const limit = this.dialect.profile.max_filter_entries;
    const asked = broaden(paths, limit);
    const selection = select(model, asked);
    const tree = await this.#selected(datastore, selection);
    const review = new Review();
    await inTurns(review.tree(selection, tree, []));
    if (review.unsure.length === 0) return review.excess || asked !== paths ? pick(model, tree, paths) : tree;
    return pick(
      model,
      await this.#selected(datastore, select(model, broaden([...paths, ...review.unsure], limit))),
      paths,
    );
  }

  async #selected(datastore: string, selection: Selection): Promise<Tree> {
    const subtree = encodable(() => subtreeFilter(selection, datastore !== "operational"));
    return decodeTreeInTurns(selection.node.model.root, (await this.#data(datastore, { subtree })).children);
  }

  async #data(datastore: string, filter: Filter): Promise<XmlElement> {
    const { traits, nmda, withDefaults } = this.dialect;
    if (!traits.readable.includes(datastore))
      throw new DeviceError(
        "unsupported",
        `The device has no ${datastore} datastore. It has: ${traits.readable.join(", ")}.`,
      );
    if (["running", "candidate", "startup"].includes(datastore))
      return this.rpc.read(getConfig(datastore, filter, withDefaults));
    const identity = nmda.get(datastore);
    if (!identity) return this.rpc.read(get(filter));
    return this.rpc.read(getData(identity, filter, datastore === "operational" ? undefined : withDefaults));
  }
}
