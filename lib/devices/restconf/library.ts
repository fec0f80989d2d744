// Which modules and datastores a device has (RFC 8525, else RFC 7895), and their text (RFC 8040 section 3.7).
import type { Data } from "../../model/data/tree.js";
import { DeviceError } from "../device-error.js";
import type { YangName } from "../fetch-yang.js";
import { unlessRefused } from "../refusal.js";
import type { ModuleEntry } from "../session.js";
import type { Http } from "./http.js";
import { contentOf, field, isSuccess, jsonOf, listOf, requireSuccess, textOf } from "./reply.js";

const PLACES = [
  { base: "/data", container: "yang-library", leaf: "content-id" },
  { base: "/ds/ietf-datastores:operational", container: "yang-library", leaf: "content-id" },
  { base: "/data", container: "modules-state", leaf: "module-set-id" },
] as const;

export interface Library {
  /** One entry for each name: the implemented revision, and among several the newest. */
  readonly modules: ModuleEntry[];
  /** Those, and the submodules. */
  readonly files: ReadonlyMap<string, Listed>;
  /** Identities, as `module:name`. */
  readonly datastores: readonly string[];
  readonly id: string | undefined;
  /** Asks the device for the id that it has now. */
  readId(): Promise<string | undefined>;
}

interface Listed extends ModuleEntry {
  readonly location: string | undefined;
  readonly submodules: readonly Listed[];
}

export async function readLibrary(http: Http, root: string): Promise<Library> {
  const get = async (path: string): Promise<Data | undefined> => contentOf(await http.send({ method: "GET", path }));
  const refusals: string[] = [];
  for (const { base, container, leaf } of PLACES) {
    const path = `${root}${base}/ietf-yang-library:${container}`;
    const json = await get(path).catch((error: unknown) => {
      if (!(error instanceof DeviceError) || error.kind !== "refused") throw error;
      return void refusals.push(error.message);
    });
    const library = field(json, container);
    const modules = oneRevisionEach(modulesIn(library));
    if (modules.length === 0) continue;
    return {
      modules: modules.map(({ location: _location, submodules: _submodules, ...entry }) => entry),
      files: new Map([...modules.flatMap(({ submodules }) => submodules), ...modules].map((each) => [each.name, each])),
      datastores: listOf(field(library, "datastore")).flatMap((each) => textOf(each, "name") ?? []),
      id: textOf(library, leaf),
      readId: async () => textOf(await unlessRefused(get(`${path}/${leaf}`)), leaf),
    };
  }
  const cause = refusals.at(-1) ?? "Check restconf_root, and that the account may read ietf-yang-library.";
  throw new DeviceError("unsupported", `The device shows no yang-library under ${root}. ${cause}`);
}

function modulesIn(library: Data | undefined): Listed[] {
  return [library, ...listOf(field(library, "module-set"))].flatMap((set) => [
    ...listOf(field(set, "module")).map((each) => listed(each, textOf(each, "conformance-type") !== "import")),
    ...listOf(field(set, "import-only-module")).map((each) => listed(each, false)),
  ]);
}

function listed(module: Data, implemented: boolean): Listed {
  const texts = (name: string): string[] => listOf(field(module, name)).filter((each) => typeof each === "string");
  return {
    name: textOf(module, "name") ?? "",
    revision: textOf(module, "revision"),
    features: texts("feature").sort(),
    implemented,
    location: [...texts("location"), ...texts("schema")][0],
    submodules: listOf(field(module, "submodule")).map((each) => listed(each, implemented)),
  };
}

function oneRevisionEach(modules: readonly Listed[]): Listed[] {
  const merit = ({ name, implemented, revision = "" }: Listed): string => `${name} ${Number(implemented)} ${revision}`;
  const sorted = modules.toSorted((a, b) => (merit(a) < merit(b) ? -1 : 1));
  return [...new Map(sorted.map((module) => [module.name, module])).values()];
}

/** From where the library says, else by get-schema. */
export async function downloadSchema(
  http: Http,
  root: string,
  { files }: Library,
  { name, revision }: YangName,
): Promise<string | undefined> {
  const file = files.get(name);
  const location = file?.revision === revision ? file?.location : undefined;
  if (location && URL.canParse(location, http.origin)) {
    // Only the path is taken. The host is often another address of the same device, and may be anyone's.
    const { pathname, search } = new URL(location, http.origin);
    const headers = { accept: "application/yang" };
    const reply = pathname.startsWith("/") && (await http.send({ method: "GET", path: pathname + search, headers }));
    const text = reply && isSuccess(reply) ? new TextDecoder().decode(reply.body) : "";
    if (/\b(sub)?module\s/.test(text) && !/^\s*[<{]/.test(text)) return text;
  }
  if (!files.has("ietf-netconf-monitoring")) return undefined;
  const body = JSON.stringify({ "ietf-netconf-monitoring:input": { identifier: name, version: revision } });
  const reply = await http.send({
    method: "POST",
    path: `${root}/operations/ietf-netconf-monitoring:get-schema`,
    body,
  });
  const output = await unlessRefused(requireSuccess("get-schema", reply).then(jsonOf));
  return textOf(field(output, "output"), "data");
}
