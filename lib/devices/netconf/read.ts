// Reading a datastore: the request for it, and the checks on what comes back.
import type { InstancePath } from "../../model/data/path.js";
import { pick } from "../../model/data/select.js";
import type { Tree } from "../../model/data/tree.js";
import { memo, Recent } from "../../model/memo.js";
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

interface Query {
  readonly selection: Selection;
  readonly isBroadened: boolean;
  readonly operation: XmlElement;
  /** What the data elements seen so far came to. Like replies share one element. */
  readonly answers: WeakMap<XmlElement, Tree>;
}

/** A change asks each device of a fleet the same, several times over. */
const queriesOf = memo((_model: Model) => new Recent<Query>());

export class Reader {
  constructor(
    private readonly rpc: RpcClient,
    private readonly dialect: Dialect,
  ) {}

  async paths(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    if (paths.length === 0) return {};
    const { selection, isBroadened, operation, answers } = this.#query(model, datastore, paths);
    const data = await this.rpc.read(operation);
    const known = answers.get(data);
    if (known) return known;
    const tree = await decodeTreeInTurns(model.root, data.children);
    const review = new Review();
    await inTurns(review.tree(selection, tree, []));
    if (review.unsure.length === 0)
      return answers.getOrInsertComputed(data, () => (review.excess || isBroadened ? pick(model, tree, paths) : tree));
    const more = await this.rpc.read(this.#query(model, datastore, [...paths, ...review.unsure]).operation);
    return pick(model, await decodeTreeInTurns(model.root, more.children), paths);
  }

  #query(model: Model, datastore: string, paths: readonly InstancePath[]): Query {
    const { traits, nmda, withDefaults, profile } = this.dialect;
    if (!traits.readable.includes(datastore))
      throw new DeviceError(
        "unsupported",
        `The device has no ${datastore} datastore. It has: ${traits.readable.join(", ")}.`,
      );
    const [identity, limit] = [nmda.get(datastore), profile.max_filter_entries];
    const operationFor = (filter: Filter): XmlElement => {
      if (["running", "candidate", "startup"].includes(datastore)) return getConfig(datastore, filter, withDefaults);
      return identity ? getData(identity, filter, datastore === "operational" ? undefined : withDefaults) : get(filter);
    };
    return queriesOf(model).getOrInsertComputed(
      JSON.stringify([datastore, identity, withDefaults, limit, paths]),
      () => {
        const asked = broaden(paths, limit);
        const selection = select(model, asked);
        const subtree = encodable(() => subtreeFilter(selection, datastore !== "operational"));
        return {
          selection,
          isBroadened: asked !== paths,
          operation: operationFor({ subtree }),
          answers: new WeakMap(),
        };
      },
    );
  }
}
