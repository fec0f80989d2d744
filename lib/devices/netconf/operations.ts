// The protocol's operations as elements (RFC 6241 sections 7 and 8, RFC 8526), with parameters in schema order.
import { attribute, declare, element, type XmlElement } from "../../model/xml/element.js";
import { BASE, NMDA, WITH_DEFAULTS } from "./names.js";

export interface Filter {
  readonly subtree: readonly XmlElement[];
}

export interface Identity {
  readonly namespace: string;
  readonly name: string;
}

type Part = XmlElement | false | undefined;

function base(name: string, content: string | readonly Part[] = []): XmlElement {
  return element(BASE, name, typeof content === "string" ? content : present(content));
}

function present(parts: readonly Part[]): XmlElement[] {
  return parts.filter((part) => typeof part === "object");
}

function optional(name: string, text: string | undefined, namespace = BASE): Part {
  return text !== undefined && element(namespace, name, text);
}

function filterOf(filter: Filter): XmlElement {
  return element(BASE, "filter", filter.subtree, { attributes: [attribute("type", "subtree")] });
}

export function get(filter: Filter): XmlElement {
  return base("get", [filterOf(filter)]);
}

export function getConfig(source: string, filter: Filter, withDefaults: string | undefined): XmlElement {
  return base("get-config", [
    base("source", [base(source)]),
    filterOf(filter),
    optional("with-defaults", withDefaults, WITH_DEFAULTS),
  ]);
}

function nmdaDatastore({ namespace, name }: Identity): XmlElement {
  return element(NMDA, "datastore", `ds:${name}`, { prefixes: declare([["ds", namespace]]) });
}

/** It is always all or nothing (RFC 8526 section 3.1.2). */
export function editData(datastore: Identity, config: readonly XmlElement[]): XmlElement {
  return element(NMDA, "edit-data", [nmdaDatastore(datastore), element(NMDA, "config", config)]);
}

export function getData(datastore: Identity, filter: Filter, withDefaults?: string): XmlElement {
  const parts = [
    nmdaDatastore(datastore),
    element(NMDA, "subtree-filter", filter.subtree),
    optional("with-defaults", withDefaults, NMDA),
  ];
  return element(NMDA, "get-data", present(parts));
}

export function editConfig(target: string, config: readonly XmlElement[], rollbackOnError: boolean): XmlElement {
  return base("edit-config", [
    base("target", [base(target)]),
    rollbackOnError && base("error-option", "rollback-on-error"),
    base("config", config),
  ]);
}

/** A datastore that RFC 6241 has no name for is given by its identity (RFC 8526 section 3.2). */
export function locking(verb: "lock" | "unlock", target: string | Identity): XmlElement {
  return base(verb, [base("target", [typeof target === "string" ? base(target) : nmdaDatastore(target)])]);
}

export function confirmedCommit(timeout: number, persist: string | undefined): XmlElement {
  return base("commit", [base("confirmed"), base("confirm-timeout", String(timeout)), optional("persist", persist)]);
}

export function commit(persistId?: string): XmlElement {
  return base("commit", [optional("persist-id", persistId)]);
}

export function cancelCommit(persistId: string | undefined): XmlElement {
  return base("cancel-commit", [optional("persist-id", persistId)]);
}

export function killSession(id: string): XmlElement {
  return base("kill-session", [base("session-id", id)]);
}

export const discardChanges = base("discard-changes");
export const closeSession = base("close-session");
export const copyRunningToStartup = base("copy-config", [
  base("target", [base("startup")]),
  base("source", [base("running")]),
]);
