// Reading paths with few GETs. RESTCONF has no filters, so whole resources are fetched and the paths picked from them.
import { Draft } from "../../model/data/draft.js";
import { formatPath, nodeAt, startsWith, stepTo, uniquePaths, type InstancePath } from "../../model/data/path.js";
import { entriesOf, getAt, pick } from "../../model/data/select.js";
import type { Data, Tree } from "../../model/data/tree.js";
import { lineage } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { DeviceError } from "../device-error.js";
import { decodeJson } from "./decode.js";
import type { Http } from "./http.js";
import { contentOf, field } from "./reply.js";
import { resourceOf } from "./resource.js";
import { datastorePath, type Server } from "./server.js";

/** Past this many resources, their ancestors are read instead. */
const MAX_RESOURCES = 8;

export class Reader {
  #withDefaults: readonly string[];

  constructor(
    private readonly http: Http,
    private readonly server: Server,
  ) {
    this.#withDefaults = server.withDefaults;
  }

  async paths(model: Model, datastore: string, paths: readonly InstancePath[]): Promise<Tree> {
    const draft = new Draft(model, {});
    const around = fewest(paths.map((path) => resourceAround(model, path)));
    const resources = new Map(around.map((path) => [formatPath(path), path]));
    for (const path of resources.values()) {
      const value = await this.#resource(model, datastore, path);
      if (value !== undefined && path.length === 0) return pick(model, value as Tree, paths);
      if (value !== undefined) draft.apply({ operation: "replace", path, value });
      // A 404 does not say which step is missing, and the caller must learn which entries on the way exist.
      const holder = value === undefined ? holderOf(model, path) : undefined;
      if (holder) resources.set(formatPath(holder), holder);
    }
    return pick(model, draft.tree(), paths);
  }

  async #resource(model: Model, datastore: string, path: InstancePath): Promise<Data | undefined> {
    const json = await this.#get(datastore, resourceOf(model, path));
    if (!json || Object.keys(json).length === 0) return undefined;
    const configOnly = datastore !== "operational";
    const last = path.at(-1);
    if (!last) return decodeJson(model.root, json["ietf-restconf:data"] ?? json["data"] ?? json, configOnly);
    const node = nodeAt(model, path);
    const own = field(json, node.name);
    if (own === undefined)
      throw new DeviceError("unsupported", `Asked for ${formatPath(path)}, the device answered with another node.`);
    const tree = await decodeJson(node.dataParent!, { [node.member]: own }, configOnly);
    const [stray] = entriesOf(tree[node.member]);
    const value = getAt(tree, [last]);
    if (value !== undefined || stray === undefined) return value;
    // That is the entry in the device's own spelling. To call it absent would let an undo delete it.
    const answered = formatPath([...path.slice(0, -1), stepTo(node, stray)]);
    throw new DeviceError(
      "unsupported",
      `Asked for ${formatPath(path)}, the device answered with ${answered}. Write the key as the device does.`,
    );
  }

  async #get(datastore: string, resource: string): Promise<Tree | undefined> {
    const base = datastorePath(this.server, datastore, "readable");
    const modes = datastore === "operational" ? [] : this.#withDefaults;
    for (let tried = 0; ; tried++) {
      const mode = modes[tried];
      const query = [datastore === "running" && "content=config", mode && `with-defaults=${mode}`].filter(Boolean);
      const path = base + resource + (query.length > 0 ? `?${query.join("&")}` : "");
      const reply = await this.http.send({ method: "GET", path });
      // A server does not announce which modes it has.
      if (reply.status === 400 && mode) continue;
      if (tried > 0 && reply.status !== 400) this.#withDefaults = modes.slice(tried);
      return contentOf(reply);
    }
  }
}

/**
 * The nearest container or list entry. A list without keys is no resource, a GET of a leaf returns its default as if
 * it were set (RFC 8040 section 3.5.4), and some devices take an empty key for every entry.
 */
function resourceAround(model: Model, path: InstancePath): InstancePath {
  let around: InstancePath = [];
  for (const { node, path: reached } of lineage(model.root, path)) {
    const { keys } = reached.at(-1)!;
    const isEntry = node.kind === "list" && keys && !Object.values(keys).includes("");
    if (node.kind !== "container" && !isEntry) break;
    around = reached;
  }
  return around;
}

function fewest(all: readonly InstancePath[]): InstancePath[] {
  let paths = uniquePaths(all);
  for (let depth = paths.reduce((most, { length }) => Math.max(most, length), 0); depth > 0; depth--)
    if (paths.length > MAX_RESOURCES) paths = uniquePaths(paths.map((path) => path.slice(0, depth)));
  return paths.filter((path) => !paths.some((other) => other !== path && startsWith(path, other)));
}

/** The nearest list entry or presence container above `path`. */
function holderOf(model: Model, path: InstancePath): InstancePath | undefined {
  return [...lineage(model.root, path.slice(0, -1))].findLast(({ node }) => node.kind === "list" || node.presence)
    ?.path;
}
