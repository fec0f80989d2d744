// Edits as the config parameter of one edit-config (RFC 6241 section 7.2). Ancestors are merged, which is the default.
import type { Edit } from "../../model/data/edit.js";
import { entryId, formatPath, type InstancePath, type Step } from "../../model/data/path.js";
import { isTree, type Data, type Tree } from "../../model/data/tree.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { attribute, element, type XmlElement } from "../../model/xml/element.js";
import { encodeInstance, modulePrefixes, namespaceOf } from "../../model/xml/encode.js";
import { formatText } from "../../model/types/value.js";
import { DeviceError } from "../device-error.js";
import { BASE, YANG } from "./names.js";
import { childOf } from "./subtree-filter.js";

/** One element of the request: the target of an edit, or an ancestor of some. */
interface Branch {
  readonly node: SchemaNode;
  readonly step: Step;
  edit?: Edit;
  /** In the order in which they are written. */
  readonly children: Set<Branch>;
  /** For each child's id, its last element, which later edits may share. */
  readonly latest: Map<string, Branch>;
}

function branch(node: SchemaNode, step: Step): Branch {
  return { node, step, children: new Set(), latest: new Map() };
}

export function configOf(model: Model, edits: readonly Edit[]): XmlElement[] {
  const root = branch(model.root, { member: "" });
  for (const edit of edits) add(root, edit);
  return [...root.children].map(encodeBranch);
}

/** A merge with no value only makes sure of its target, or moves it, so other edits can go inside it. */
function isOpen(edit: Edit | undefined): boolean {
  return !edit || (edit.operation === "merge" && edit.value === undefined);
}

function add(root: Branch, edit: Edit): void {
  if (edit.path.length === 0)
    throw new DeviceError("unsupported", "A whole datastore cannot be the target of an edit.");
  let parent = root;
  for (const [depth, step] of edit.path.entries()) {
    const node = childOf(parent.node, step.member);
    const isKey = parent.node.keys.includes(node.member);
    if (isKey && edit.value !== undefined) return; // The entry's element has it already.
    if (isKey || (!step.keys && (node.kind === "list" || node.kind === "leaf-list")))
      throw new DeviceError(
        "unsupported",
        `${formatPath(edit.path)} cannot be edited: name one whole entry of the list.`,
      );

    const own = depth === edit.path.length - 1 ? edit : undefined;
    const id = step.member + (step.keys ? entryId(step.keys) : "");
    const earlier = parent.latest.get(id);
    const shared = earlier && isOpen(earlier.edit) && isOpen(own) && !(own && earlier.edit);
    const child = shared ? earlier : branch(node, step);
    if (own) {
      child.edit = own;
      // An insert must come after the edits before it, which may place the entry that it names.
      parent.children.delete(child);
    }
    parent.children.add(child);
    parent.latest.set(id, child);
    parent = child;
  }
}

function encodeBranch({ node, step, edit, children }: Branch): XmlElement {
  const own = encodeStep(node, step, edit?.value);
  const all = children.size > 0 ? [...own.children, ...[...children].map(encodeBranch)] : own.children;
  if (!edit) return { ...own, children: all };
  const placed = edit.insert ? placement(node, edit.insert) : { attributes: [], modules: [] };
  const attributes = [attribute("operation", edit.operation, "nc", BASE), ...placed.attributes, ...own.attributes];
  return { ...own, children: all, attributes, prefixes: modulePrefixes(node.model, placed.modules, own.prefixes) };
}

/** The element for a step, holding its keys and any value. */
function encodeStep(node: SchemaNode, { keys }: Step, value?: Data): XmlElement {
  if (node.kind === "leaf-list") return encodeInstance(node, keys!["."]!);
  if (node.kind === "list") return encodeInstance(node, { ...(isTree(value) ? value : {}), ...keys });
  return value === undefined ? element(namespaceOf(node), node.name) : encodeInstance(node, value);
}

/** RFC 7950 sections 7.7.9 and 7.8.6. */
function placement(
  node: SchemaNode,
  insert: "first" | Step,
): Pick<XmlElement, "attributes"> & { modules: readonly string[] } {
  const yang = (name: string, value: string): ReturnType<typeof attribute> => attribute(name, value, "yang", YANG);
  if (insert === "first") return { attributes: [yang("insert", "first")], modules: [] };
  if (node.kind === "leaf-list") {
    const { text, modules } = formatText(node, insert.keys!["."]!);
    return { attributes: [yang("insert", "after"), yang("value", text)], modules: [...modules] };
  }
  const keys = node.keys.map((name) => ({ name, ...formatText(childOf(node, name), insert.keys![name]!) }));
  const predicates = keys.map(({ name, text }) => `[${node.module}:${name}=${quote(text)}]`).join("");
  const modules = [node.module, ...keys.flatMap((key) => [...key.modules])];
  return { attributes: [yang("insert", "after"), yang("key", predicates)], modules };
}

function quote(text: string): string {
  if (!text.includes("'")) return `'${text}'`;
  if (!text.includes('"')) return `"${text}"`;
  throw new DeviceError("unsupported", "NETCONF cannot place an entry after one whose key has both kinds of quote.");
}

/** The element for an rpc, or for an action within its ancestors (RFC 7950 sections 7.14.4 and 7.15.2). */
export function invocationOf(parent: SchemaNode, [step, ...rest]: InstancePath, input: Tree): XmlElement {
  const node = childOf(parent, step!.member);
  const own = element(namespaceOf(node), node.name);
  if (rest.length === 0) return { ...own, children: encodeInstance(childOf(node, "input"), input).children };
  const inner = { ...own, children: [...encodeStep(node, step!).children, invocationOf(node, rest, input)] };
  return parent.kind === "root" ? element(YANG, "action", [inner]) : inner;
}
