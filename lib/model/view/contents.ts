// The views that lead to nodes: a device's and a module's.
import { memo } from "../memo.js";
import type { Model, ModuleInfo, SchemaNode } from "../schema.js";
import { isOperation } from "./field.js";
import { fitFields, paginate } from "./fit.js";
import { legend } from "./legend.js";
import { isTarget } from "./operations.js";
import { costOfLines, pageLines, pagesOfLines, pickPage, SCHEMA_LINE, section, VIEW_TOKENS } from "./page.js";
import { firstSentence, literal, prose } from "./text.js";
import { formatViewUri, modulePath, topLevelPaths, viewUri, type ViewRequest } from "./uri.js";

const BUDGET = VIEW_TOKENS - 600;
const MODULES_ON_A_LINE = 20;

export function deviceView(model: Model, { device, page = 1 }: ViewRequest): string {
  const request = { device, path: "", page };
  const paths = topLevelPaths(model);
  const nodes = model.topLevel
    .filter((node) => isTarget(model, node))
    .map(({ member, kind, config }) => {
      const access = config || isOperation({ kind }) ? "" : ", read-only";
      return `- /${member}: ${kind}${access} → ${formatViewUri({ device, path: paths.get(member)! })}`;
    });
  const pages = pagesOfLines(["## Top-level nodes", ...nodes, "", "## Modules", ...moduleLines(model, device)], BUDGET);
  return [
    `# Device ${literal(device)}`,
    "",
    "Context: skeleton (names only). Read a node's view before you write to it, or search for it by what it does.",
    SCHEMA_LINE,
    ...pageLines(request, pages.length),
    "",
    ...pickPage(pages, request),
  ].join("\n");
}

function moduleLines(model: Model, device: string): string[] {
  const names = model.modules
    .filter(({ implemented }) => implemented)
    .map(({ name }) => modulePath(model, name))
    .sort();
  const lines = [`Each has a view at ${formatViewUri({ device, path: "" })} followed by its name.`];
  for (let start = 0; start < names.length; start += MODULES_ON_A_LINE) {
    lines.push(names.slice(start, start + MODULES_ON_A_LINE).join(", "));
  }
  return lines;
}

export function moduleView(model: Model, module: ModuleInfo, { device, page = 1 }: ViewRequest): string {
  const request = { device, path: modulePath(model, module.name), page };
  const own = model.topLevel
    .filter((node) => node.member.startsWith(`${module.name}:`) && isTarget(model, node))
    .map(({ member }) => model.root.child(member)!);
  const pages = paginate(device, { lines: additionLines(model, module, device), fields: own }, BUDGET);
  const { fields, lines } = pickPage(pages, request);
  const list = fitFields(device, fields, BUDGET - costOfLines(lines));
  const body = [...section("Fields", list.lines), ...section("Types", list.typeLines)];
  return [
    `# Module ${module.name}`,
    "",
    ...(module.description ? [`About: ${prose(firstSentence(module.description), 300)}`] : []),
    "Context: partial (each node's own view has its operations and an example).",
    SCHEMA_LINE,
    ...(fields.length + lines.length === 0 ? ["It has no nodes that a request can name."] : []),
    ...pageLines(request, pages.length),
    ...body,
    ...section("Added to other modules' nodes", lines),
    ...(fields.length > 0
      ? section("Legend", [
          `A target starts with /${module.name}: and a top-level name.`,
          ...legend(model.root, body.join("\n")),
        ])
      : []),
  ].join("\n");
}

const additionsOf = memo(findAdditions);

function additionLines(model: Model, module: ModuleInfo, device: string): string[] {
  const added = additionsOf(model).get(module.name) ?? [];
  return added.map((node) => `- ${node.kind} → ${viewUri(device, node)}`);
}

/** The roots of what each module augments into the others. */
function findAdditions(model: Model): Map<string, SchemaNode[]> {
  const found = new Map<string, SchemaNode[]>();
  const visit = (parent: SchemaNode): void => {
    for (const node of parent.dataChildren) {
      if (node.module !== parent.module) found.getOrInsert(node.module, []).push(node);
      visit(node);
    }
  };
  model.root.dataChildren.filter((node) => isTarget(model, node)).forEach(visit);
  return found;
}
