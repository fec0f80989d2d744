// The datastores that get-data can read (RFC 8342, RFC 8526).
import { childNamed, childrenNamed, element, namespaceOfPrefix, type XmlElement } from "../../model/xml/element.js";
import { announces, parameter, splitQuery, type Hello } from "./hello.js";
import { DATASTORES, IETF_MODULE, NMDA, YANG_LIBRARY } from "./names.js";
import { getData, type Identity } from "./operations.js";
import type { Profile } from "./profiles.js";
import { unlessRefused } from "../refusal.js";
import type { RpcClient } from "./rpc.js";

const OPERATIONAL: Identity = { namespace: DATASTORES, name: "operational" };

/** By the names of `Traits.readable`. Empty unless the device shows that its get-data works. */
export async function nmdaDatastores(rpc: RpcClient, hello: Hello, profile: Profile): Promise<Map<string, Identity>> {
  // RFC 8526 section 2: a server with get-data announces yang-library 1.1. Not all that announce it have get-data.
  if (!(profile.get_data ?? (hello.standard.has("yang-library:1.1") || announces(hello, NMDA)))) return new Map();
  const filter = element(YANG_LIBRARY, "yang-library", [element(YANG_LIBRARY, "datastore")]);
  const data = await unlessRefused(rpc.read(getData(OPERATIONAL, { subtree: [filter] })));
  if (!data) return new Map();
  const listed = childrenNamed(childNamed(data, "yang-library"), "datastore").flatMap((each) =>
    childrenNamed(each, "name"),
  );
  return new Map([...listed.map(identityIn), OPERATIONAL].map((identity) => [nameOf(identity, hello), identity]));
}

function identityIn({ text, prefixes }: XmlElement): Identity {
  const [name = "", prefix = ""] = text.trim().split(":").reverse();
  return { namespace: (prefix && namespaceOfPrefix(prefixes, prefix)) || DATASTORES, name };
}

/** A module that the hello leaves out is named by the end of its namespace, as is the custom. */
function nameOf({ namespace, name }: Identity, { capabilities }: Hello): string {
  if (namespace.startsWith(IETF_MODULE)) return name;
  const [, query] = capabilities.map(splitQuery).find(([uri]) => uri === namespace) ?? [];
  return `${parameter(query, "module")[0] ?? namespace.split(/[:/]/).at(-1)}:${name}`;
}
