// Keeps secrets out of a request as it was received, which need not be valid.
import { isSecret, REDACTED } from "../model/annotations/secret.js";
import { namesSecret } from "../model/annotations/secret-names.js";
import { parsePath, PathError } from "../model/data/parse-path.js";
import { resolveChild } from "../model/data/resolve.js";
import { isTree } from "../model/data/tree.js";
import type { Model, SchemaNode } from "../model/schema.js";

type Models = readonly Model[];
type Nodes = readonly SchemaNode[];

const HIDDEN = `'${REDACTED}'`;
/** An open quote runs to the end. */
const LITERAL = /(?:'[^']*'?)+|(?:"[^"]*"?)+/g;
/** A step's name, or a key with its value. */
const PATH_PART = new RegExp(`(?:^|/)([\\w.:-]+)|\\[\\s*([\\w.:-]+)\\s*=\\s*(?:${LITERAL.source}|[^\\]]*)`, "g");
/** No model nests deeper, and `namesSecret` reads all the names that it is given. */
const MOST_NAMES = 64;

function mapMembers(raw: object, change: (name: string, value: unknown) => unknown): unknown {
  return Array.isArray(raw)
    ? raw.map((item) => change("", item))
    : Object.fromEntries(Object.entries(raw).map(([name, value]) => [name, change(name, value)]));
}

const childrenOf = (nodes: Nodes, name: string): Nodes => nodes.flatMap((node) => resolveChild(node, name) ?? []);

const arePlain = (nodes: Nodes): boolean => nodes.length > 0 && nodes.every((node) => node.type && !isSecret(node));

const holdsSecret = (node: SchemaNode): boolean => isSecret(node) || node.dataChildren.some(holdsSecret);

function locate(models: Models, text: unknown): Nodes {
  return models.flatMap((model) => {
    try {
      return typeof text === "string" ? parsePath(model, text).node : [];
    } catch (error) {
      if (error instanceof PathError) return [];
      throw error;
    }
  });
}

/** The text as written, but for secret keys. Where no model has the list, its names decide. */
export function maskPath(models: Models, text: string): string {
  if (!text.includes("[")) return text;
  let nodes: Nodes = models.map(({ root }) => root);
  const names = [""];
  return text.replace(PATH_PART, (part, step: string | undefined, key: string) => {
    if (step !== undefined) {
      nodes = childrenOf(nodes, step);
      names.push(step);
      return part;
    }
    const leaves = key === "." ? nodes : childrenOf(nodes, key);
    const isHidden =
      leaves.length > 0
        ? leaves.some(isSecret)
        : nodes.some((node) => node.keys.some((name) => isSecret(node.child(name) ?? node))) ||
          namesSecret([...names.slice(-MOST_NAMES), ...(key === "." ? [] : [key])]);
    return isHidden ? `[${key}=${HIDDEN}` : part;
  });
}

function refersToSecret(models: Models, raw: unknown): boolean {
  if (typeof raw !== "object" || raw === null) return false;
  if (!("ref" in raw)) return Object.values(raw).some((part) => refersToSecret(models, part));
  const nodes = locate(models, raw.ref);
  return nodes.length === 0 || nodes.some(isSecret);
}

/** A literal beside a secret is a guess at it. */
function maskExpression(models: Models, raw: unknown, hides = refersToSecret(models, raw)): unknown {
  if (typeof raw !== "object" || raw === null) return hides && raw !== null ? REDACTED : raw;
  return mapMembers(raw, (name, value) => {
    if (typeof value === "string" && name === "ref") return maskPath(models, value);
    if (typeof value === "string" && (name === "op" || name === "device")) return value;
    return maskExpression(models, value, hides || !["", "args", "$expr"].includes(name));
  });
}

/** A value that no schema node vouches for is hidden too: it may be a password under a misspelt name. */
function maskData(models: Models, nodes: Nodes, raw: unknown): unknown {
  if (raw === null) return raw;
  if (typeof raw !== "object") return arePlain(nodes) ? raw : REDACTED;
  if ("$expr" in raw) return maskExpression(models, raw, nodes.length === 0 || nodes.some(isSecret) || undefined);
  return mapMembers(raw, (name, value) =>
    name === "$secret" ? value : maskData(models, Array.isArray(raw) ? nodes : childrenOf(nodes, name), value),
  );
}

function maskCheck(models: Models, raw: unknown): unknown {
  if (!isTree(raw)) return maskData(models, [], raw);
  if (["$expr", "op", "ref"].some((member) => member in raw)) return maskExpression(models, raw);
  return Object.fromEntries(
    Object.entries(raw).map(([text, value]) => [maskPath(models, text), maskData(models, locate(models, text), value)]),
  );
}

/** What a literal in a filter's text is compared with is not known here, so any secret within reach hides them all. */
function maskFilter(models: Models, nodes: Nodes, form: string, raw: unknown): unknown {
  if (form !== "xpath" && form !== "fields") return maskData(models, form === "subtree" ? nodes : [], raw);
  if (Array.isArray(raw)) return raw.map((each) => maskFilter(models, nodes, form, each));
  if (typeof raw !== "string") return maskData(models, [], raw);
  return /['"]/.test(raw) && (nodes.length === 0 || nodes.some(holdsSecret)) ? raw.replace(LITERAL, HIDDEN) : raw;
}

function maskAnchor(models: Models, lists: Nodes, raw: unknown): unknown {
  const keys = lists.flatMap((list) =>
    list.keys.length > 0 ? list.keys.flatMap((key) => list.child(key) ?? []) : list,
  );
  return maskData(models, isTree(raw) ? lists : keys, raw);
}

const PLAIN_MEMBERS = new Set(["operation", "order", "description", "context", "insert"]);

/** Operation IR, valid or not, with every secret value replaced. `models` are those of its devices. */
export function maskRequest(models: Models, raw: unknown): unknown {
  if (Array.isArray(raw)) return raw.map((operation) => maskRequest(models, operation));
  if (!isTree(raw)) return maskData(models, [], raw);
  const nodes = locate(models, raw.target).map((node) => node.children.find(({ kind }) => kind === "input") ?? node);
  return mapMembers(raw, (name, value) => {
    if (name === "target" && typeof value === "string") return maskPath(models, value);
    if (name === "compensation") return maskRequest(models, value);
    if (name === "precondition_state") return maskCheck(models, value);
    if (name === "constraints" && Array.isArray(value))
      return value.map((each) => (isTree(each) ? { ...each, check: maskCheck(models, each.check) } : REDACTED));
    if (name === "filter" && isTree(value))
      return mapMembers(value, (form, filter) => maskFilter(models, nodes, form, filter));
    if (name === "insert" && isTree(value)) return mapMembers(value, (_, anchor) => maskAnchor(models, nodes, anchor));
    return PLAIN_MEMBERS.has(name) ? value : maskData(models, name === "values" ? nodes : [], value);
  });
}
