// The operations that read (RFC 6241 sections 7.1 and 7.7, RFC 6022 section 3.1, RFC 8526 section 3.1.1).
import type { InstancePath } from "../../lib/model/data/path.js";
import { pick } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { attributeValue, element, namespaceOfPrefix, type XmlElement } from "../../lib/model/xml/element.js";
import { encodeTree } from "../../lib/model/xml/encode.js";
import type { Datastore } from "../datastores.js";
import { fillDefaults, trimDefaults } from "../defaults.js";
import { hasLabModule, SYSTEM_CONFIG } from "../lab-module.js";
import { without } from "../map-tree.js";
import { operationalOf } from "../operational.js";
import type { DefaultsMode } from "../profile.js";
import type { Router } from "../router.js";
import { RpcError } from "../rpc-error.js";
import { datastoreIn, type Call } from "./call.js";
import { ALSO_SUPPORTED } from "./capabilities.js";
import { BASE, notSupported, Parameters } from "./messages.js";
import { nmdaDatastores, protocolState } from "./protocol-state.js";
import { selectSubtrees } from "./subtree-filter.js";
import { selectXPath } from "./xpath-filter.js";

export const MONITORING = "urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring";
export const NMDA = "urn:ietf:params:xml:ns:yang:ietf-netconf-nmda";
const FOREIGN = { "with-defaults": "urn:ietf:params:xml:ns:yang:ietf-netconf-with-defaults" };

export type NmdaDatastore = Datastore | "intended" | "operational" | "system" | "factory-default";
type Filter = (tree: Tree) => InstancePath[];

export function get({ router, operation }: Call): XmlElement[] {
  const parameters = new Parameters(operation, ["filter", router.profile.withDefaults && "with-defaults"], FOREIGN);
  const tree = { ...reported(router, operationalOf(router), parameters), ...protocolState(router) };
  return data(router, BASE, filtered(router, tree, classicFilter(router, parameters)));
}

export function getConfig({ router, operation }: Call): XmlElement[] {
  const known = ["source", "filter", router.profile.withDefaults && "with-defaults"];
  const parameters = new Parameters(operation, known, FOREIGN);
  const tree = reported(router, router.stores[datastoreIn(router, parameters.required("source"))], parameters);
  return data(router, BASE, filtered(router, tree, classicFilter(router, parameters)));
}

export function getData({ router, operation }: Call): XmlElement[] {
  const { model, profile } = router;
  if (profile.getDataIgnoresParameters) return data(router, NMDA, operationalOf(router));
  const optional = [profile.xpath && "xpath-filter", profile.withDefaults && "with-defaults"];
  const parameters = new Parameters(operation, ["datastore", "subtree-filter", "config-filter", ...optional]);
  const subtree = parameters.optional("subtree-filter");
  const xpath = parameters.optional("xpath-filter");
  const filter = subtree ? subtreeFilter(router, subtree) : xpath && xpathFilter(router, xpath, xpath.text);
  const tree = filtered(router, contentOf(router, parameters), filter);

  const config = parameters.oneOf("config-filter", ["true", "false"]);
  if (config === undefined) return data(router, NMDA, tree);
  const kept = without(model.root, tree, (node) => (config === "true" ? !node.config : node.config && !!node.type));
  return data(router, NMDA, kept);
}

function contentOf(router: Router, parameters: Parameters): Tree {
  const name = nmdaDatastore(router, parameters);
  if (name !== "operational") return reported(router, storedIn(router, name), parameters);
  // It shows the values in use, and takes no with-defaults without a further capability (section 3.1.1.2).
  if (parameters.optional("with-defaults"))
    throw new RpcError("invalid-value", "with-defaults does not apply to operational");
  return storedIn(router, name);
}

export function storedIn(router: Router, name: NmdaDatastore): Tree {
  if (name === "operational") return { ...fillDefaults(router.model, operationalOf(router)), ...protocolState(router) };
  if (name === "system") return hasLabModule(router.model) ? SYSTEM_CONFIG : {};
  return name === "factory-default"
    ? router.stores.factoryDefault
    : router.stores[name === "intended" ? "running" : name];
}

export function nmdaDatastore(router: Router, parameters: Parameters): NmdaDatastore {
  const { text, prefixes } = parameters.required("datastore");
  const [name, prefix = ""] = text.trim().split(":").reverse();
  const module = router.model.moduleByNamespace(namespaceOfPrefix(prefixes, prefix) ?? "");
  if (nmdaDatastores(router).includes(`${module?.name}:${name}`)) return name as NmdaDatastore;
  throw new RpcError("invalid-value", `This device has no datastore ${text}`);
}

/** The tree with its defaults as asked for, or as in the basic mode (RFC 6243 section 3). */
function reported({ model, profile }: Router, tree: Tree, parameters: Parameters): Tree {
  const basic = profile.withDefaults || "explicit";
  const mode = parameters.oneOf<DefaultsMode>("with-defaults", [basic, ...ALSO_SUPPORTED[basic]]) ?? basic;
  if (mode === "explicit") return tree;
  return mode === "trim" ? trimDefaults(model, tree) : fillDefaults(model, tree);
}

function classicFilter(router: Router, parameters: Parameters): Filter | undefined {
  const filter = parameters.optional("filter");
  if (!filter) return undefined;
  const given = (name: string): string | undefined =>
    attributeValue(filter, name) ?? attributeValue(filter, name, BASE);
  const type = given("type") ?? "subtree";
  if (type === "subtree") return subtreeFilter(router, filter);
  if (type !== "xpath" || !router.profile.xpath) throw notSupported(`${type} filters`);
  const select = given("select");
  if (select !== undefined) return xpathFilter(router, filter, select);
  const info = { "bad-attribute": "select", "bad-element": "filter" };
  throw new RpcError("missing-attribute", "An XPath filter needs a select attribute", { info });
}

function subtreeFilter({ model }: Router, filter: XmlElement): Filter {
  return (tree) => selectSubtrees(model.root, tree, filter.children);
}

function xpathFilter(router: Router, { prefixes }: XmlElement, select: string): Filter {
  return (tree) => selectXPath(router, tree, select, prefixes);
}

function filtered({ model }: Router, tree: Tree, filter: Filter | undefined): Tree {
  return filter ? pick(model, tree, filter(tree)) : tree;
}

function data({ model }: Router, namespace: string, tree: Tree): XmlElement[] {
  return [element(namespace, "data", encodeTree(model.root, tree))];
}

export function getSchema({ router, operation }: Call): XmlElement[] {
  const parameters = new Parameters(operation, ["identifier", "version", "format"]);
  const identifier = parameters.required("identifier").text.trim();
  const version = parameters.text("version");
  const isYang = /^(.*:)?yang$/.test(parameters.text("format") ?? "yang");
  const file = router.modules.files.find(
    ({ name, revision }) => name === identifier && (!version || version === revision),
  );
  if (!file || !isYang) throw new RpcError("invalid-value", `This device has no such schema for ${identifier}`);
  return [element(MONITORING, "data", file.text)];
}
