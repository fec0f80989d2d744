// The part of one device's data on which a caller may do one kind of thing. Deny wins over allow.
import type { Change } from "../../model/data/diff.js";
import { type InstancePath, nodeAt, stepTo } from "../../model/data/path.js";
import { entriesOf } from "../../model/data/select.js";
import { type Data, isTree, type Tree } from "../../model/data/tree.js";
import { isSequence } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { relate, type RulePath } from "./rule-path.js";

/** Plain JSON, since a plan stores it. The empty path is the whole device. */
export interface Territory {
  readonly allow: readonly RulePath[];
  readonly deny: readonly RulePath[];
}

/** How much of the subtree at a path lies in the territory. */
export function extentOf(model: Model, { allow, deny }: Territory, path: InstancePath): "all" | "part" | "none" {
  const [allowed, denied] = [allow, deny].map((rules) => rules.map((rule) => relate(model, path, rule))) as [
    string[],
    string[],
  ];
  if (denied.includes("within") || allowed.every((relation) => relation === "apart")) return "none";
  return allowed.includes("within") && !denied.includes("around") ? "all" : "part";
}

function keepTree(territory: Territory, node: SchemaNode, path: InstancePath, tree: Tree): Tree | undefined {
  const kept = Object.entries(tree).flatMap(([member, data]) => {
    const child = node.child(member);
    // What the schema lacks cannot be matched against a rule.
    const part = child && !node.keys.includes(member) ? keep(territory, child, [...path, { member }], data) : undefined;
    return part === undefined ? [] : [[member, part] as const];
  });
  const isOwn = territory.allow.some((rule) => relate(node.model, path, rule) === "within");
  if (kept.length === 0 && !(isOwn && (node.kind === "list" || node.presence))) return undefined;
  return Object.fromEntries([...node.keys.map((key) => [key, tree[key] as Data] as const), ...kept]);
}

function keep(territory: Territory, node: SchemaNode, path: InstancePath, data: Data): Data | undefined {
  const extent = extentOf(node.model, territory, path);
  if (extent !== "part") return extent === "all" ? data : undefined;
  if (isSequence(node) && !path.at(-1)?.keys) {
    const entries = entriesOf(data).map((entry) =>
      keep(territory, node, [...path.slice(0, -1), stepTo(node, entry)], entry),
    );
    return entries.some((entry) => entry !== undefined)
      ? (entries.filter((entry) => entry !== undefined) as Data)
      : undefined;
  }
  return isTree(data) && node.dataChildren.length > 0 ? keepTree(territory, node, path, data) : undefined;
}

/** The tree without what lies outside the territory. */
export function confine(model: Model, territory: Territory, tree: Tree): Tree {
  return (keep(territory, model.root, [], tree) as Tree | undefined) ?? {};
}

/** A change as read from the device may hold more than the caller wrote, such as what others have added to an entry. */
export function confineChange(model: Model, territory: Territory | undefined, change: Change): Change {
  if (!territory) return change;
  const part = (data: Data | undefined): Data | undefined =>
    data === undefined ? undefined : keep(territory, nodeAt(model, change.path), change.path, data);
  return { ...change, before: part(change.before), after: part(change.after) };
}
