// The view of one node: its subtree, or all about its value.
import type { SchemaNode } from "../schema.js";
import { memberTypes } from "../types/leafref.js";
import { localName } from "../types/named.js";
import { lineageOf } from "../xpath/schema-tree.js";
import { exampleFor, joinSteps } from "./example.js";
import type { FieldList } from "./field-list.js";
import { conditionsOf, constraintsOf, holdsFields, listedChildren, marksOf } from "./field.js";
import { fitFields, paginate } from "./fit.js";
import { legend } from "./legend.js";
import { guidanceLines, isExplained, messageOf, operationLines } from "./operations.js";
import { costOfLines, pageLines, pickPage, SCHEMA_LINE, section, VIEW_TOKENS, type Completeness } from "./page.js";
import { code, escapeUnseen, firstSentence, literal, prose } from "./text.js";
import { define, namedValues, patternText } from "./type-text.js";
import { viewPath, type ViewRequest } from "./uri.js";

const LONGEST_DESCRIPTION = 700;
const LONGEST_CONSTRAINT = 700;
/** For the label, the legend, the headings and the page line. */
const FRAME_TOKENS = 300;

export function nodeView(node: SchemaNode, { device, page }: ViewRequest): string {
  const request = { device, path: viewPath(node), page: page ?? 1 };
  const head = headLines(node);
  const operations = section("Operations", [...operationLines(node), `- ${SCHEMA_LINE}`]);
  const budget =
    VIEW_TOKENS - FRAME_TOKENS - costOfLines([...head, ...operations, ...exampleLines(node, device, "skeleton")]);

  const pages = paginate(device, { lines: detailLines(node), fields: listedChildren(node) }, budget);
  const { lines: details, fields } = pickPage(pages, request);
  const list = fitFields(device, fields, budget - costOfLines(details));
  const body = [...section("Details", details), ...section("Fields", list.lines), ...section("Types", list.typeLines)];
  const { label, gaps } = completeness(node, list, pages.length);
  return [
    ...head,
    `Context: ${label}${gaps && ` (${gaps})`}.`,
    ...pageLines(request, pages.length),
    ...operations,
    ...body,
    ...section("Legend", legend(node, body.join("\n"))),
    ...exampleLines(node, device, label),
  ].join("\n");
}

function headLines(node: SchemaNode): string[] {
  const target = joinSteps(node, ({ keys }, member) => member + keys.map((key) => `[${key}='…']`).join(""));
  const description = node.annotation?.description ?? node.description;
  const access = messageOf(node) ? [] : [node.config ? "writable" : "read-only"];
  return [
    `# ${node.kind} ${code(target)}`,
    "",
    `${[...access, ...marksOf(node), ""].join(", ").replace(/, $/, ". ")}${description ? `About: ${prose(holdsFields(node) ? firstSentence(description) : description, LONGEST_DESCRIPTION)}` : ""}`,
  ];
}

function detailLines(node: SchemaNode): string[] {
  const inherited = lineageOf(node)
    .slice(0, -1)
    .flatMap((above) =>
      conditionsOf(above, LONGEST_CONSTRAINT).map((condition) => `${above.name} exists only ${condition}`),
    );
  const rules = [...constraintsOf(node, LONGEST_CONSTRAINT), ...inherited].map((rule) => `- ${rule}`);
  return [...guidanceLines(node), ...rules, ...(holdsFields(node) ? [] : typeLines(node))];
}

/** The whole type: every member of a union, every pattern, every value. */
function typeLines(node: SchemaNode): string[] {
  if (!node.type) return ["- Any data: the model does not describe it."];
  const members = memberTypes(node);
  return members.flatMap((type, index) => {
    const values = namedValues(node.model, type).map(({ name, description }) => {
      return `  - ${literal(name)}${description ? `: ${prose(firstSentence(description), 130)}` : ""}`;
    });
    const patterns =
      type.base === "string"
        ? (type.patterns ?? []).map((pattern) => `  - ${patternText(pattern, LONGEST_CONSTRAINT)}`)
        : [];
    const typedef = type.typedefs?.[0];
    const kind =
      values.length > 0
        ? type.base === "bits"
          ? "any of these, joined by spaces"
          : "one of"
        : define(node.model, type.base === "string" ? { ...type, patterns: [] } : type);
    return [
      `- ${index === 0 ? "Type" : "Or"}: ${typedef ? `${localName(typedef)}, ` : ""}${kind}`,
      ...patterns,
      ...values,
    ];
  });
}

function completeness(node: SchemaNode, list: FieldList, pages: number): { label: Completeness; gaps: string } {
  const described = (each: SchemaNode): boolean => Boolean(each.description ?? each.annotation);
  if (!described(node) && !node.dataChildren.some(described) && !isExplained(node)) {
    return { label: "skeleton", gaps: "structure only, no descriptions or side effects" };
  }
  const changesDevice = node.config || messageOf(node)?.kind === "rpc" || messageOf(node)?.kind === "action";
  const gaps = [
    ...(changesDevice && !isExplained(node) ? ["preconditions and side effects may be missing"] : []),
    ...(list.linked.length > 0 || pages > 1 ? ["the rest is behind the links"] : []),
  ];
  return { label: gaps.length > 0 ? "partial" : "full", gaps: gaps.join("; ") };
}

function exampleLines(node: SchemaNode, device: string, label: Completeness): string[] {
  const example = exampleFor(node);
  const context = { device, ...(label !== "full" && { context_completeness: label }) };
  if (!example) return [];
  const hasParentEntry = example.target.includes("]/");
  const note = hasParentEntry ? ["The keys are placeholders. Entries above the target must exist already."] : [];
  return section("Example", ["```json", escapeUnseen(JSON.stringify({ ...example, context })), "```", ...note]);
}
