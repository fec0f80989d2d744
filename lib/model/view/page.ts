// The size of a view, and its pages.
import { tokenCost } from "./text.js";
import { formatViewUri, ViewError, type ViewRequest } from "./uri.js";

export const VIEW_TOKENS = 4000;
export const SCHEMA_LINE = "Request format: naim://schema/operation-ir";

/** The classes of draft-feng-netconf-naim-op: how much of a node's meaning a view conveys. */
export type Completeness = "full" | "partial" | "skeleton";

export function costOfLines(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + tokenCost(line) + 1, 0);
}

export function pagesOfLines(lines: readonly string[], budget: number): string[][] {
  const pages: string[][] = [];
  let room = 0;
  for (const line of lines) {
    const cost = costOfLines([line]);
    if (cost > room) {
      pages.push([]);
      room = budget;
    }
    pages.at(-1)!.push(line);
    room -= cost;
  }
  return pages;
}

export function pickPage<Page>(pages: readonly Page[], { page = 1 }: ViewRequest): Page {
  const picked = pages[page - 1];
  if (picked !== undefined) return picked;
  throw new ViewError(
    `There is no page ${page}: this view has ${pages.length === 1 ? "one page" : `pages 1 to ${pages.length}`}.`,
  );
}

export function pageLines(request: ViewRequest, pages: number): string[] {
  const { page = 1 } = request;
  if (pages === 1) return [];
  return [`Page ${page} of ${pages}.${page < pages ? ` Next: ${formatViewUri({ ...request, page: page + 1 })}` : ""}`];
}

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", `## ${title}`, ...lines] : [];
}
