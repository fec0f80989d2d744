// The envelope of RFC 6241 section 4, and the parameters inside it.
import { formatPath, nodeAt, type InstancePath, type Step } from "../../lib/model/data/path.js";
import { attribute, element, type XmlElement } from "../../lib/model/xml/element.js";
import { modulePrefixes } from "../../lib/model/xml/encode.js";
import type { Model } from "../../lib/model/schema.js";
import { RpcError } from "../rpc-error.js";

export const BASE = "urn:ietf:params:xml:ns:netconf:base:1.0";
export const YANG = "urn:ietf:params:xml:ns:yang:1";
const XML = "http://www.w3.org/XML/1998/namespace";

export const OK = [element(BASE, "ok")];

/** A reply carries every attribute of its request (section 4.2). */
export function rpcReply(rpc: XmlElement | undefined, content: readonly XmlElement[]): XmlElement {
  return element(BASE, "rpc-reply", content, { attributes: rpc?.attributes });
}

export function rpcError(model: Model, error: RpcError): XmlElement {
  const { appTag, path, info } = error.details;
  const children = [
    element(BASE, "error-type", error.type),
    element(BASE, "error-tag", error.tag),
    element(BASE, "error-severity", "error"),
  ];
  if (appTag) children.push(element(BASE, "error-app-tag", appTag));
  if (path) children.push(errorPath(model, path));
  children.push(element(BASE, "error-message", error.message, { attributes: [attribute("lang", "en", "xml", XML)] }));
  if (info) {
    const facts = Object.entries(info).map(([name, value]) => element(BASE, name, String(value)));
    children.push(element(BASE, "error-info", facts));
  }
  return element(BASE, "rpc-error", children);
}

/** In XML every name of a path has a prefix (RFC 7950 section 9.13.2). */
function errorPath(model: Model, path: InstancePath): XmlElement {
  const modules: string[] = [];
  const qualified = path.map(({ keys }, depth) => {
    const { module, name } = nodeAt(model, path.slice(0, depth + 1));
    modules.push(module);
    const prefixed = Object.entries(keys ?? {}).map(([key, value]) => [key === "." ? key : `${module}:${key}`, value]);
    return { member: `${module}:${name}`, keys: Object.fromEntries(prefixed) as Step["keys"] };
  });
  return element(BASE, "error-path", formatPath(qualified), { prefixes: modulePrefixes(model, new Set(modules)) });
}

/** The one operation inside an rpc. */
export function operationOf(rpc: XmlElement): XmlElement {
  if (rpc.name !== "rpc" || rpc.namespace !== BASE) throw unknownElement(rpc);
  if (!rpc.attributes.some(({ name, namespace }) => name === "message-id" && !namespace)) {
    const info = { "bad-attribute": "message-id", "bad-element": "rpc" };
    throw new RpcError("missing-attribute", "An rpc needs a message-id", { info });
  }
  return onlyChild(rpc);
}

export function onlyChild(parent: XmlElement): XmlElement {
  const [child, extra] = parent.children;
  if (extra) throw unknownElement(extra);
  if (!child) throw missingElement(`a child of ${parent.name}`);
  return child;
}

export function unknownElement({ name }: XmlElement): RpcError {
  return new RpcError("unknown-element", `The element ${name} is not expected here`, { info: { "bad-element": name } });
}

export function missingElement(name: string): RpcError {
  return new RpcError("missing-element", `The request lacks ${name}`, { info: { "bad-element": name } });
}

export function notSupported(what: string): RpcError {
  return new RpcError("operation-not-supported", `This device does not support ${what}`);
}

/** An operation's parameters. Unlike a client, a device is strict about their names and namespaces. */
export class Parameters {
  readonly #given: ReadonlyMap<string, XmlElement>;

  /** `known` has false for a parameter whose capability is off; `foreign` names those of other namespaces. */
  constructor(operation: XmlElement, known: readonly (string | false)[], foreign: Record<string, string> = {}) {
    const stray = operation.children.find(
      ({ name, namespace }) => !known.includes(name) || namespace !== (foreign[name] ?? operation.namespace),
    );
    if (stray) throw unknownElement(stray);
    this.#given = new Map(operation.children.map((child) => [child.name, child]));
  }

  optional(name: string): XmlElement | undefined {
    return this.#given.get(name);
  }

  required(name: string): XmlElement {
    const given = this.optional(name);
    if (!given) throw missingElement(name);
    return given;
  }

  text(name: string): string | undefined {
    return this.optional(name)?.text.trim();
  }

  oneOf<Choice extends string>(name: string, allowed: readonly (Choice | false)[]): Choice | undefined {
    const text = this.text(name);
    if (text === undefined || allowed.includes(text as Choice)) return text as Choice | undefined;
    throw new RpcError("invalid-value", `${name} must be one of ${allowed.filter(Boolean).join(", ")}`);
  }

  positive(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) < 2 ** 32) return Number(text);
    throw new RpcError("invalid-value", `${name} must be a whole number from 1 to 4294967295`);
  }
}
