// A model without the nodes that a caller can do nothing with. Views, search and completion then need no checks.
import type { InstancePath } from "../../model/data/path.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import type { Rights } from "./rights.js";
import { extentOf, type Territory } from "./territory.js";

type Territories = Readonly<Record<"read" | "rpc" | "action", Territory>>;

function pathTo(node: SchemaNode): InstancePath {
  const above = node.dataParent ? pathTo(node.dataParent) : undefined;
  return !above ? [] : node.kind === "choice" || node.kind === "case" ? above : [...above, { member: node.member }];
}

function isVisible(node: SchemaNode, territories: Territories): boolean {
  if (node.dataParent?.keys.includes(node.member)) return true;
  const operation = [node, node.dataParent].find((each) => each?.kind === "rpc" || each?.kind === "action");
  const isParameter = (each: SchemaNode | undefined): boolean =>
    each !== undefined && (each.kind === "input" || each.kind === "output" || isParameter(each.parent));
  if (isParameter(node)) return true;
  const reaches = (territory: Territory): boolean => extentOf(node.model, territory, pathTo(node)) !== "none";
  if (operation) return reaches(territories[operation.kind as "rpc" | "action"]);
  // The way to an action that is named in a role is shown too.
  return (
    reaches(territories.read) ||
    (territories.action.allow.every((path) => path.length > 0) && reaches(territories.action))
  );
}

/** `target` with some members replaced. Its own methods still run on the original. */
function overlay<T extends object>(target: T, members: { [K in keyof T]?: () => T[K] }): T {
  const values = new Map<PropertyKey, unknown>();
  return new Proxy(target, {
    get(_, name) {
      const replace = Object.hasOwn(members, name) ? members[name as keyof T] : undefined;
      if (replace) return (values.has(name) ? values : values.set(name, replace())).get(name);
      const value: unknown = Reflect.get(target, name, target);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

function restrict(model: Model, territories: Territories): Model {
  const nodes = new Map<SchemaNode, SchemaNode>();
  const shown = (all: readonly SchemaNode[]): SchemaNode[] =>
    all.filter((node) => isVisible(node, territories)).map(wrap);

  function wrap(node: SchemaNode): SchemaNode {
    const wrapped =
      nodes.get(node) ??
      overlay(node, {
        model: () => visible,
        parent: () => node.parent && wrap(node.parent),
        dataParent: () => node.dataParent && wrap(node.dataParent),
        children: () => shown(node.children),
        dataChildren: () => shown(node.dataChildren),
        child: () => (member) => shown([node.child(member) ?? []].flat())[0],
      });
    nodes.set(node, wrapped);
    return wrapped;
  }

  const visible: Model = overlay(model, {
    root: () => wrap(model.root),
    topLevel: () => model.topLevel.filter(({ member }) => wrap(model.root).child(member)),
  });
  return visible;
}

/** Search keeps an index for each model, so callers with equal rights share one. */
const restricted = new WeakMap<Model, Map<string, Model>>();

export function visibleModel(model: Model, rights: Rights, device: string): Model {
  if (rights.unlimited) return model;
  const territories = {
    read: rights.territory("read", device),
    rpc: rights.territory("rpc", device),
    action: rights.territory("action", device),
  };
  const key = JSON.stringify(territories);
  const known = restricted.get(model) ?? new Map<string, Model>();
  const visible = known.get(key) ?? restrict(model, territories);
  restricted.set(model, known.set(key, visible));
  return visible;
}
