// Reading a datastore: the request for it, and the checks on what comes back.
import { entryId, formatPath, keysOf, type InstancePath } from "../../model/data/path.js";
import { entriesOf, pick } from "../../model/data/select.js";
import { isTree, memberOf, type Tree } from "../../model/data/tree.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { decodeTreeInTurns } from "../../model/xml/decode.js";
import type { XmlElement } from "../../model/xml/element.js";
import { DeviceError } from "../device-error.js";
import type { Dialect } from "./dialect.js";
import { get, getConfig, getData, type Filter } from "./operations.js";
import { encodable, type RpcClient } from "./rpc.js";
import { EVERY, isExact, select, subtreeFilter, type Selection } from "./subtree-filter.js";
import { xpathFilter } from "./xpath-filter.js";

export class Reader {
  constructor(
    private readonly rpc: RpcClient,
    private readonly dialect: Dialect,
  ) {}

  async paths(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    if (paths.length === 0) return {};
    const selection = select(model, paths);
    let tree = await this.#selected(datastore, selection);
    const unsure = [...review(selection, tree, [])];
    if (unsure.length > 0) tree = await this.#selected(datastore, select(model, [...paths, ...unsure]));
    return pick(model, tree, paths);
  }

  async xpath(model: Model, datastore: string, xpath: string): Promise<Tree> {
    if (!this.dialect.traits.xpath)
      throw new DeviceError("unsupported", "The device has no XPath filters. Use a subtree filter.");
    return this.#filtered(model, datastore, xpathFilter(model, xpath));
  }

  #selected(datastore: string, selection: Selection): Promise<Tree> {
    const subtree = encodable(() => subtreeFilter(selection, datastore !== "operational"));
    return this.#filtered(selection.node.model, datastore, { subtree });
  }

  async #filtered(model: Model, datastore: string, filter: Filter): Promise<Tree> {
    return decodeTreeInTurns(model.root, (await this.#data(datastore, filter)).children);
  }

  async #data(datastore: string, filter: Filter): Promise<XmlElement> {
    const { traits, withDefaults } = this.dialect;
    if (!traits.readable.includes(datastore))
      throw new DeviceError(
        "unsupported",
        `The device has no ${datastore} datastore. It has: ${traits.readable.join(", ")}.`,
      );
    if (datastore === "intended") return this.rpc.read(getData(datastore, filter, withDefaults));
    if (datastore !== "operational") return this.rpc.read(getConfig(datastore, filter, withDefaults));
    if (!this.dialect.getData) return this.rpc.read(get(filter));
    return this.rpc.read(getData(datastore, filter, undefined)).catch((error: DeviceError) => {
      // A device may have the newer yang-library without get-data.
      const unknown = ["operation-not-supported", "unknown-element", "unknown-namespace"];
      if (!error.rpcErrors.some(({ tag }) => unknown.includes(tag ?? ""))) throw error;
      return this.rpc.read(get(filter));
    });
  }
}

/**
 * Checks the keys that came back, and yields the presence containers that did not. A filter returns no container
 * in which nothing matched, so only asking for such a container whole tells whether it exists.
 */
function* review(selection: Selection, tree: Tree | undefined, path: InstancePath): Generator<InstancePath> {
  if (selection.whole) return;
  for (const [node, asked] of selection.children) {
    const { member } = node;
    const data = memberOf(tree, member);
    const every = asked.get(EVERY);
    if (node.kind === "container" && every) {
      if (isTree(data) || !node.presence) yield* review(every, isTree(data) ? data : undefined, [...path, { member }]);
      else if (!every.whole) yield [...path, { member }];
    } else if (node.kind === "list" && !every?.whole) {
      const found = new Map(entriesOf(data).map((entry) => [entryId(keysOf(entry, node.keys)), entry as Tree]));
      if (!every) checkKeys(node, asked, found, path);
      for (const [id, entry] of found) {
        const one = asked.get(id);
        if (one) yield* review(one, entry, [...path, { member, keys: one.keys }]);
        if (every)
          yield* review(every, entry, [
            ...path,
            { member, ...(node.keys.length > 0 && { keys: keysOf(entry, node.keys) }) },
          ]);
      }
    }
  }
}

/**
 * Entries beyond those asked for are dropped later. But one that comes in place of another is that entry under
 * the device's own spelling, and calling it absent would let an undo delete it.
 */
function checkKeys(
  list: SchemaNode,
  asked: Map<string, Selection>,
  found: Map<string, Tree>,
  path: InstancePath,
): void {
  const strays = [...found].filter(([id]) => !asked.has(id));
  if (strays.length === 0 || ![...asked.values()].every(isExact)) return;
  const missing = [...asked].filter(([id]) => !found.has(id));
  if (strays.length > missing.length) return;
  const at = (keys: Selection["keys"]): string => formatPath([...path, { member: list.member, keys }]);
  const [wanted, answered] = [at(missing[0]![1].keys), at(keysOf(strays[0]![1], list.keys))];
  throw new DeviceError(
    "unsupported",
    `Asked for ${wanted}, the device answered with ${answered}. Write the key as the device does.`,
  );
}
