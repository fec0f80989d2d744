// Measures LLM Context Views: their tokens beside those of the YANG for the same nodes, and their speed.
// Usage, after `npm run build`: node bench/views.mjs YANG_DIR...
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { loadAnnotations, SHIPPED_ANNOTATIONS } from "../dist/lib/model/annotations/load.js";
import { modelOf } from "../dist/lib/model/open-model.js";
import { isTarget } from "../dist/lib/model/view/operations.js";
import { search } from "../dist/lib/model/view/search.js";
import { parseViewUri, renderView, viewUri } from "../dist/lib/model/view/view.js";
import { compileYang } from "../dist/lib/yang/compile.js";
import { readYangFolder } from "../dist/lib/yang/read-folder.js";

const QUERIES = [
  "bgp neighbor hold time",
  "interface mtu",
  "static route next hop",
  "ospf area interface cost",
  "name",
];

const block = (head, body) => (body.length > 0 ? [`${head} {`, ...body.map((line) => `  ${line}`), "}"] : [`${head};`]);
const optional = (keyword, argument) => (argument ? [`${keyword} ${argument};`] : []);
const quoted = (keyword, text) => (text ? `${keyword} "${text}";`.split("\n") : []);
const local = (name) => name.slice(name.indexOf(":") + 1);

/** A typedef is only named, though a view also defines it. */
function typeStatement(type) {
  if (type.typedefs?.length) return [`type ${local(type.typedefs[0])};`];
  const named = (keyword) => (item) => block(`${keyword} ${item.name}`, quoted("description", item.description));
  return block(`type ${type.base}`, [
    ...optional("fraction-digits", type.fractionDigits),
    ...quoted("range", type.range),
    ...quoted("length", type.length),
    ...quoted("path", type.path),
    ...(type.patterns ?? []).flatMap(({ regex }) => quoted("pattern", regex)),
    ...(type.bases ?? []).map((base) => `base ${local(base)};`),
    ...(type.enums ?? []).flatMap(named("enum")),
    ...(type.bits ?? []).flatMap(named("bit")),
    ...(type.types ?? []).flatMap(typeStatement),
  ]);
}

/** The node's statement, with groupings and augments expanded, and no references, extensions or blank lines. */
function yangLines(node) {
  const children = node.children.filter(({ kind }) => kind !== "notification").flatMap(yangLines);
  if (node.kind === "case" && node.children.length === 1 && node.children[0].name === node.name) return children;
  const isMessage = node.kind === "input" || node.kind === "output";
  if (isMessage && children.length === 0) return [];
  return block(isMessage ? node.kind : `${node.kind} ${node.name}`, [
    ...node.when.flatMap(({ xpath }) => quoted("when", xpath)),
    ...node.ifFeatures.map((feature) => `if-feature ${local(feature)};`),
    ...(node.type ? typeStatement(node.type) : []),
    ...quoted("key", node.keys.join(" ")),
    ...quoted("units", node.units),
    ...node.defaults.flatMap((value) => quoted("default", value)),
    ...node.must.flatMap(({ xpath, errorMessage }) => block(`must "${xpath}"`, quoted("error-message", errorMessage))),
    ...optional("config", !node.config && node.parent.config && "false"),
    ...optional("mandatory", node.mandatory),
    ...optional("presence", node.presence),
    ...optional("min-elements", node.minElements),
    ...optional("max-elements", node.maxElements < Infinity && node.maxElements),
    ...optional("ordered-by", node.orderedByUser && "user"),
    ...optional("status", node.status !== node.parent.status && node.status),
    ...quoted("description", node.description),
    ...children,
  ]);
}

/** The best of three runs after a first one, which fills the caches. */
function timed(action) {
  const result = action();
  const times = [1, 2, 3].map(() => {
    const start = performance.now();
    action();
    return performance.now() - start;
  });
  return { result, ms: Math.min(...times) };
}

/** Every view that an agent reads to see all of these nodes' fields: theirs, and each link and page from there. */
function readAll(model, nodes) {
  const uris = new Set(nodes.map((node) => viewUri("r1", node)));
  const views = [];
  for (const uri of uris) {
    const { result, ms } = timed(() => renderView(model, parseViewUri(uri)));
    for (const [link] of result.matchAll(/naim:\/\/r1\/\S+/g)) uris.add(link);
    views.push({ tokens: countTokens(result), ms });
  }
  return views;
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];

function measure(folder) {
  const { annotate } = loadAnnotations([SHIPPED_ANNOTATIONS]);
  const model = modelOf(compileYang(readYangFolder(folder)).documents, { annotate });
  const nodes = model.root.dataChildren.filter((node) => isTarget(model, node));
  const yang = sum(nodes.map((node) => countTokens(yangLines(node).join("\n"))));
  const views = readAll(model, nodes);
  const [tokens, times] = [views.map((view) => view.tokens), views.map((view) => view.ms)];
  const searches = QUERIES.map((query) => timed(() => search(model, query)).ms);
  return {
    "YANG tokens": yang,
    "view tokens": sum(tokens),
    ratio: Number((sum(tokens) / yang).toFixed(3)),
    views: views.length,
    largest: quantile(tokens, 1),
    "view ms, median": Number(quantile(times, 0.5).toFixed(1)),
    "view ms, p99": Number(quantile(times, 0.99).toFixed(1)),
    "search ms, median": Number(quantile(searches, 0.5).toFixed(1)),
  };
}

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error("Usage: node bench/views.mjs YANG_DIR...");
  process.exit(2);
}
console.table(Object.fromEntries(folders.map((folder) => [folder, measure(folder)])));
