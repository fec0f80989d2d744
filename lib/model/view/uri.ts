// The addresses of views: naim://DEVICE/interfaces/interface?page=2
import { explainMiss, resolveChild } from "../data/resolve.js";
import { memo } from "../memo.js";
import { nearest } from "../nearest.js";
import type { Model, ModuleInfo, SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";
import { lineageOf } from "../xpath/schema-tree.js";

export interface ViewRequest {
  readonly device: string;
  /** Empty for the device, or a module's name, or a schema path. */
  readonly path: string;
  readonly page?: number;
}

export class ViewError extends Error {
  override readonly name = "ViewError";
  readonly expose = true;
}

const PREDICATE = /\[(?:[^[\]'"]|'[^']*'|"[^"]*")*\]/g;
const LONGEST_PATH = 4096;
const MOST_COMPLETIONS = 100;

export function formatViewUri({ device, path, page = 1 }: ViewRequest): string {
  return `naim://${encodeURIComponent(device)}/${path}${page > 1 ? `?page=${page}` : ""}`;
}

export function viewUri(device: string, node: SchemaNode): string {
  return formatViewUri({ device, path: viewPath(node) });
}

export function parseViewUri(uri: string): ViewRequest {
  const [, device, path = "", page] = /^naim:\/\/([^/?]+)(?:\/(.*?))?(?:\?page=(\d+))?$/is.exec(uri) ?? [];
  const advice = "Write it as naim://DEVICE/PATH, with ?page=2 for a further page.";
  if (device === undefined) throw new ViewError(`That is not the address of a view. ${advice}`);
  try {
    return { device: decodeURIComponent(device), path: decodeURIComponent(path), ...(page && { page: Number(page) }) };
  } catch {
    throw new ViewError(`The address has a % that starts no escape. ${advice}`);
  }
}

/** The node's name, with its module only where the bare name would be ambiguous. */
export function shortName(node: SchemaNode): string {
  const bare = node.member === node.name || (node.dataParent && resolveChild(node.dataParent, node.name) === node);
  return bare ? node.name : node.member;
}

export const viewPath: (node: SchemaNode) => string = memo((node) => lineageOf(node).map(shortName).join("/"));

/** A top-level node with the same name takes the plain address, and the module's then ends in a colon. */
export function modulePath(model: Model, name: string): string {
  return model.topLevel.some(({ member }) => localName(member) === name) ? `${name}:` : name;
}

function segmentsOf(path: string): string[] {
  if (path.length > LONGEST_PATH) throw new ViewError(`A view's path has at most ${LONGEST_PATH} characters.`);
  return path.trim().replace(PREDICATE, "").replace(/^\/+/, "").split("/");
}

export function findModule(model: Model, path: string): ModuleInfo | undefined {
  const written = path.trim().replace(/^\/|\/$/g, "");
  const module = model.module(written.replace(/:$/, ""));
  return module && (written.endsWith(":") || written === modulePath(model, written)) ? module : undefined;
}

/** The node at a schema path, which may have key predicates. */
export function findNode(model: Model, path: string): SchemaNode {
  return segmentsOf(path)
    .filter((name) => name !== "")
    .reduce((parent, name) => {
      const child = resolveChild(parent, name);
      if (child) return child;
      const { message, expected } = explainMiss(parent, name);
      const modules =
        parent.kind === "root"
          ? nearest(
              name,
              model.modules.map((module) => module.name),
            )
          : [];
      const advice =
        modules.length > 0
          ? `For a module's view, try ${modules.join(" or ")}.`
          : "A search finds a node by what it does.";
      throw new ViewError(`${message}. Expected ${expected}. ${advice}`);
    }, model.root);
}

/** The paths that `partial` may be the start of. */
export function completePath(model: Model, partial: string): string[] {
  if (partial.length > LONGEST_PATH) return [];
  const above = segmentsOf(partial);
  const start = above.pop()!.toLowerCase();
  const parent = above.reduce<SchemaNode | undefined>((node, name) => node && resolveChild(node, name), model.root);
  if (!parent) return [];
  const names = parent.kind === "root" ? topLevelNames(model) : parent.dataChildren.map(bothNames);
  return names
    .flatMap((forms) => forms.find((name) => name.toLowerCase().startsWith(start)) ?? [])
    .slice(0, MOST_COMPLETIONS)
    .map((name) => [...above, name].join("/"));
}

function bothNames(node: SchemaNode): string[] {
  return [shortName(node), node.member];
}

/** Like `shortName` for each top-level member, with no Document opened. */
export function topLevelPaths(model: Model): Map<string, string> {
  const uses = new Map<string, number>();
  for (const { member } of model.topLevel) uses.set(localName(member), (uses.get(localName(member)) ?? 0) + 1);
  return new Map(
    model.topLevel.map(({ member }) => [member, uses.get(localName(member)) === 1 ? localName(member) : member]),
  );
}

function topLevelNames(model: Model): string[][] {
  const nodes = Array.from(topLevelPaths(model), ([member, path]) => [path, member]);
  return [
    ...nodes,
    ...model.modules.filter(({ implemented }) => implemented).map(({ name }) => [modulePath(model, name)]),
  ];
}
