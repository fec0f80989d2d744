// Which modules a device has: from its yang-library (RFC 8525, RFC 7895), its hello, and its schema list (RFC 6022).
import { childNamed, childrenNamed, childText, element, LOSSY, type XmlElement } from "../../model/xml/element.js";
import type { YangName } from "../fetch-yang.js";
import type { ModuleEntry } from "../session.js";
import type { Dialect } from "./dialect.js";
import { parameter, splitQuery } from "./hello.js";
import { netconfState } from "./monitoring.js";
import { MONITORING, YANG_LIBRARY } from "./names.js";
import { get, getData, type Identity } from "./operations.js";
import { unlessRefused } from "../refusal.js";
import type { RpcClient } from "./rpc.js";

export interface Catalog {
  /** One entry for each name, sorted. */
  readonly modules: ModuleEntry[];
  /** The revision to fetch of each module and submodule, where the device names one. */
  readonly revisions: ReadonlyMap<string, string | undefined>;
}

interface Listed extends ModuleEntry {
  readonly deviations?: readonly string[];
  readonly submodules?: readonly ModuleEntry[];
}

export async function readCatalog(rpc: RpcClient, dialect: Dialect): Promise<Catalog> {
  const library = await fromLibrary(rpc, dialect);
  const announced = fromHello(dialect.hello.capabilities);
  const schemas = library.length > 0 ? [] : await netconfState(rpc, "schemas", "schema");
  // Where the sources disagree, the later one is believed.
  const chosen = new Map([fromSchemaList(schemas, announced), announced, library].flatMap(oneRevisionEach));
  const deviations = new Set([...chosen.values()].flatMap((module) => module.deviations ?? []));
  for (const name of deviations) chosen.set(name, { features: [], ...chosen.get(name), name, implemented: true });
  // The text behind an alias is of another revision.
  for (const name of dialect.profile.schema_aliases?.keys() ?? [])
    chosen.set(name, { name, features: [], implemented: false });
  for (const name of dialect.profile.import_only ?? [])
    if (chosen.has(name)) chosen.set(name, { ...chosen.get(name)!, implemented: false });

  const modules = [...chosen.values()]
    .map(({ name, revision, features, implemented }) => ({
      name,
      ...(revision && { revision }),
      features: features.toSorted(),
      implemented,
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const others = [...schemas.map(schemaEntry), ...[...chosen.values()].flatMap((module) => module.submodules ?? [])];
  const all = [...oneRevisionEach(others), ...chosen];
  return { modules, revisions: new Map(all.map(([name, { revision }]) => [name, revision])) };
}

/** The implemented revision, and among several the newest. In a Map, the last pair of each name wins. */
function oneRevisionEach(modules: readonly Listed[]): [string, Listed][] {
  const merit = ({ implemented, revision = "" }: Listed): string => `${Number(implemented)} ${revision}`;
  return modules.toSorted((a, b) => merit(a).localeCompare(merit(b))).map((module) => [module.name, module]);
}

/** A hello tells of the modules at login. Only a yang-library can tell that they have changed since. */
export async function isLibraryAsAnnounced(rpc: RpcClient, { hello, nmda }: Dialect): Promise<boolean> {
  const [version, container, leaf] = hello.standard.has("yang-library:1.1")
    ? ["1.1", "yang-library", "content-id"]
    : ["1.0", "modules-state", "module-set-id"];
  const [announced] = parameter(hello.standard.get(`yang-library:${version}`), leaf);
  if (announced === undefined) return true;
  const filter = { subtree: [element(YANG_LIBRARY, container, [element(YANG_LIBRARY, leaf)])] };
  const operational = nmda.get("operational");
  const data = await unlessRefused(rpc.read(operational ? getData(operational, filter) : get(filter)));
  return (childText(childNamed(data, container), leaf) ?? announced) === announced;
}

async function fromLibrary(rpc: RpcClient, dialect: Dialect): Promise<Listed[]> {
  const read = async (name: string, datastore?: Identity): Promise<XmlElement | undefined> => {
    const filter = { subtree: [element(YANG_LIBRARY, name)] };
    return childNamed(await unlessRefused(rpc.read(datastore ? getData(datastore, filter) : get(filter))), name);
  };
  const library = await read("yang-library", dialect.nmda.get("operational"));
  const current = childrenNamed(library, "module-set").flatMap((set) => [
    ...childrenNamed(set, "module").map((module) => libraryEntry(module, true)),
    ...childrenNamed(set, "import-only-module").map((module) => libraryEntry(module, false)),
  ]);
  if (current.length > 0) return current;
  const legacy = childrenNamed(await read("modules-state"), "module");
  return legacy.map((module) => libraryEntry(module, childText(module, "conformance-type") !== "import"));
}

function libraryEntry(module: XmlElement, implemented: boolean): Listed {
  return {
    name: childText(module, "name") ?? "",
    revision: childText(module, "revision"),
    features: childrenNamed(module, "feature").map(({ text }) => text.trim()),
    implemented,
    deviations: childrenNamed(module, "deviation").map((each) => childText(each, "name") ?? each.text.trim()),
    submodules: childrenNamed(module, "submodule").map((each) => libraryEntry(each, implemented)),
  };
}

/** RFC 6020 section 5.6.4. */
function fromHello(capabilities: readonly string[]): Listed[] {
  return capabilities.flatMap((uri) => {
    const [, query] = splitQuery(uri);
    const [features, deviations] = [parameter(query, "features"), parameter(query, "deviations")];
    const [revision] = parameter(query, "revision");
    return parameter(query, "module").map((name) => ({ name, revision, features, implemented: true, deviations }));
  });
}

/** The list does not mark submodules, but they have their module's namespace. */
function fromSchemaList(schemas: readonly XmlElement[], announced: readonly Listed[]): Listed[] {
  const names = new Set(announced.map(({ name }) => name));
  const byNamespace = new Map<string, Listed[]>();
  for (const schema of schemas) {
    if (!/(^|:)yang$/.test(childText(schema, "format") ?? "yang")) continue;
    const entry = schemaEntry(schema);
    const namespace = childText(schema, "namespace") ?? entry.name;
    byNamespace.getOrInsert(namespace, []).push(entry);
  }
  return [...byNamespace].flatMap(([namespace, entries]) => {
    const owners = entries.filter(({ name }) => names.has(name) || namespace.endsWith(name));
    return owners.length > 0 ? owners : entries;
  });
}

function schemaEntry(schema: XmlElement): Listed {
  const revision = /^\d{4}-\d\d-\d\d$/.exec(childText(schema, "version") ?? "")?.[0];
  return { name: childText(schema, "identifier") ?? "", revision, features: [], implemented: true };
}

/** RFC 6022 section 3.1. The format is left to its default, YANG, since devices disagree on how to write it. */
export async function getSchema(
  rpc: RpcClient,
  dialect: Dialect,
  { name, revision }: YangName,
): Promise<string | undefined> {
  const alias = dialect.profile.schema_aliases?.get(name);
  if (alias) return (await getSchema(rpc, dialect, { name: alias }))?.replace(`module ${alias}`, `module ${name}`);
  const parameters = [
    element(MONITORING, "identifier", name),
    ...(revision ? [element(MONITORING, "version", revision)] : []),
  ];
  const text = (await unlessRefused(rpc.read(element(MONITORING, "get-schema", parameters))))?.text.replaceAll(
    LOSSY,
    "",
  );
  // Some devices escape a CDATA section, so that its brackets arrive as text.
  return text?.trim().replace(/^<!\[CDATA\[([^]*)\]\]>$/, "$1") || undefined;
}
