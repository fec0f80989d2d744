// What the server says about itself: the YANG library (RFC 8525 and RFC 7895) and monitoring (RFC 6022).
import type { Tree } from "../../lib/model/data/tree.js";
import { memo } from "../../lib/model/memo.js";
import type { ModuleFile, ModuleSet } from "../module-set.js";
import type { Router } from "../router.js";
import { capabilitiesOf } from "./capabilities.js";

const SET_NAME = "all";

/** The NMDA datastores, as identities. */
export function nmdaDatastores({ stores }: Router): string[] {
  return [
    ...[...stores.names, "intended", "operational"].map((name) => `ietf-datastores:${name}`),
    "ietf-system-datastore:system",
    "ietf-factory-default:factory-default",
  ];
}

export function protocolState(router: Router): Tree {
  const { profile, modules } = router;
  return {
    ...(profile.yangLibrary === "1.1" && { "ietf-yang-library:yang-library": yangLibrary(router) }),
    ...(profile.yangLibrary && { "ietf-yang-library:modules-state": modulesState(modules) }),
    ...(profile.monitoring && { "ietf-netconf-monitoring:netconf-state": netconfState(router) }),
  };
}

function yangLibrary(router: Router): Tree {
  return {
    "module-set": [{ name: SET_NAME, module: moduleEntries(router.modules) }],
    schema: [{ name: SET_NAME, "module-set": [SET_NAME] }],
    datastore: nmdaDatastores(router).map((name) => ({ name, schema: SET_NAME })),
    "content-id": router.modules.id,
  };
}

const moduleEntries: (modules: ModuleSet) => Tree[] = memo(({ files }) => {
  const identify = ({ name, revision }: ModuleFile): Tree => ({ name, ...(revision && { revision }) });
  return files
    .filter((file) => !file.belongsTo)
    .map((file) => ({
      ...identify(file),
      namespace: file.namespace,
      feature: file.features,
      submodule: files.filter(({ belongsTo }) => belongsTo === file.name).map(identify),
    }));
});

/** In the older form the revision is a key, and empty if there is none. */
const modulesState: (modules: ModuleSet) => Tree = memo((modules) => ({
  "module-set-id": modules.id,
  module: moduleEntries(modules).map((entry) => ({
    revision: "",
    ...entry,
    "conformance-type": "implement",
    submodule: (entry.submodule as Tree[]).map((submodule) => ({ revision: "", ...submodule })),
  })),
}));

function netconfState(router: Router): Tree {
  const { profile, modules, stores, sessions } = router;
  const datastore = stores.names.map((name) => {
    const holder = stores.locks.get(name);
    return { name, ...(holder !== undefined && { locks: { "global-lock": { "locked-by-session": holder } } }) };
  });
  const session = Array.from(sessions.keys(), ({ id, username, sourceHost, loginTime }) => ({
    "session-id": id,
    transport: "ietf-netconf-monitoring:netconf-ssh",
    username,
    "source-host": sourceHost,
    "login-time": loginTime,
  }));
  return {
    capabilities: { capability: capabilitiesOf(router) },
    datastores: { datastore },
    ...(profile.getSchema && { schemas: { schema: modules.files.map(schemaEntry) } }),
    sessions: { session },
  };
}

function schemaEntry({ name, revision = "", namespace }: ModuleFile): Tree {
  return {
    identifier: name,
    version: revision,
    format: "ietf-netconf-monitoring:yang",
    namespace,
    location: ["NETCONF"],
  };
}
