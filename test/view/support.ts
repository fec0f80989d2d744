import type { Model, SchemaNode } from "../../lib/model/schema.js";
import { renderView } from "../../lib/model/view/view.js";

export const moduleOf = (body: string, name = "m") =>
  `module ${name} { yang-version 1.1; namespace "urn:test:${name}"; prefix pfx${name}; ${body} }`;

export const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index));

export const viewOf = (model: Model, path: string, page = 1) => renderView(model, { device: "r1", path, page });

export function pagesOf(model: Model, path: string) {
  const pages = [viewOf(model, path)];
  while (pages.at(-1)!.includes(" Next: naim://")) pages.push(viewOf(model, path, pages.length + 1));
  return pages;
}

export const exampleIn = (view: string) => JSON.parse(/^```json\n(.*)$/m.exec(view)?.[1] ?? "null");

export const nodesBelow = (node: SchemaNode): SchemaNode[] =>
  node.dataChildren.flatMap((child) => [child, ...nodesBelow(child)]);
