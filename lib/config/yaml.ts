// YAML, and the line and column of anything in it. No message quotes the file, which may hold a password.
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { survivesDouble } from "./numbers.js";
import { UserError } from "./user-error.js";

const MAX_MIB = 8;
const MAX_SHOWN = 50;

/** A fault in the value at `path`, or in its last key. */
export interface Problem {
  readonly path: readonly string[];
  readonly inKey?: boolean;
  readonly message: string;
}

interface PlacedProblem {
  readonly offset: number;
  readonly message: string;
}

const QUOTE = "Put text with special characters in quotes.";
const TAB = "A tab is used to indent. Use spaces.";
const SYNTAX: Partial<Record<Yaml.ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "Unknown escape in double quotes. Double the backslash.",
  BAD_INDENT: "Wrong indentation, or a bracket is not closed.",
  BLOCK_AS_IMPLICIT_KEY: `A key cannot start here. Check the indentation. ${QUOTE}`,
  BLOCK_IN_FLOW: "A comma or a closing bracket is missing.",
  MISSING_CHAR: "A quote, comma, colon, space or closing bracket is missing.",
  MULTILINE_IMPLICIT_KEY: "A colon and a space are missing after a key, or the indentation is wrong.",
  MULTIPLE_DOCS: "A second document starts here. Keep one document to a file.",
  NON_STRING_KEY: "A key must be text.",
  RESOURCE_EXHAUSTION: "This is nested too deeply.",
  TAB_AS_INDENT: TAB,
  TAG_RESOLVE_FAILED: `This is not a valid value. ${QUOTE}`,
};

/** Slips that the parser notices only later in the file, or under another name. */
const SLIPS: [RegExp, string][] = [
  [/^```/m, "A Markdown fence is not data. Remove it."],
  [/^ *\t+[\w-]/m, TAB],
  [/\u00a0/, "This is a no-break space. Use a plain one."],
];

/** Loaded on first use: that takes about as long as starting Node, and valid JSON does not need it. */
function library(): typeof Yaml {
  return createRequire(import.meta.url)("yaml") as typeof Yaml;
}

export function parseYaml(text: string, name: string, tags: Yaml.ScalarTag[]): unknown {
  if (text.length > MAX_MIB * 2 ** 20) {
    throw new UserError(`${name} is larger than ${MAX_MIB} MiB, so it must be valid JSON with no key given twice.`);
  }
  const document = parseDocument(text, name, tags);
  const syntax = [...document.errors, ...document.warnings].map(({ code, pos }) => ({
    offset: pos[0],
    message: SYNTAX[code] ?? `This is not valid JSON or YAML. ${QUOTE}`,
  }));
  const problems = syntax.length > 0 ? [...slipsIn(text), ...syntax] : checkNodes(document);
  if (problems.length > 0) throw describe(text, name, problems);
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw new UserError(`${name}: "<<" must be followed by the alias of another mapping, such as "<<: *base".`);
  }
}

/** One error that lists all the problems, each at its line and column. */
export function errorAt(text: string, name: string, problems: readonly Problem[]): UserError {
  const { contents } = parseDocument(text, name);
  const placed = problems.map((problem) => ({ offset: offsetOf(contents, problem), message: problem.message }));
  return describe(text, name, placed);
}

function parseDocument(text: string, name: string, customTags: Yaml.ScalarTag[] = []): Yaml.Document.Parsed {
  // YAML 1.2 section 5.4 makes a lone CR a line break too, which the library does not.
  return library().parseDocument(text.replaceAll(/\r(?!\n)/g, "\n"), {
    schema: /\.json$/i.test(name) ? "json" : "core",
    customTags,
    merge: true,
    stringKeys: true,
    resolveKnownTags: false,
    prettyErrors: false,
    // The library's own check takes quadratic time.
    uniqueKeys: false,
  });
}

function slipsIn(text: string): PlacedProblem[] {
  const slips = SLIPS.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
  return slips.filter(({ offset }) => offset >= 0);
}

/** Finds repeated keys and unknown aliases, and turns numbers that would be rounded back into text. */
function checkNodes(document: Yaml.Document): PlacedProblem[] {
  const { visit, isAlias, isMap, isScalar } = library();
  const problems: PlacedProblem[] = [];
  const anchors = new Set<string>();
  visit(document, {
    Node(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (isAlias(node) && !anchors.has(node.source)) {
        problems.push({ offset: startOf(node) ?? 0, message: `"*" starts an alias, but it has no anchor. ${QUOTE}` });
      }
      if (isMap(node)) for (const problem of repeatedKeys(node)) problems.push(problem);
      if (isScalar(node) && typeof node.value === "number" && node.source && !survivesDouble(node.source)) {
        node.value = /^0[xo]/.test(node.source) ? BigInt(node.source).toString() : node.source;
      }
    },
  });
  return problems;
}

function* repeatedKeys(map: Yaml.YAMLMap): Generator<PlacedProblem> {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    const text = String(key);
    if (seen.has(text)) {
      yield { offset: startOf(key) ?? 0, message: `Duplicate key ${JSON.stringify(text)}. Keep one of them.` };
    }
    seen.add(text);
  }
}

/** Where the path leads, or as near as it gets: it may pass through an alias. */
function offsetOf(root: unknown, { path, inKey }: Problem): number {
  let node = root;
  let offset = startOf(root) ?? 0;
  for (const [depth, step] of path.entries()) {
    const { items } = (node ?? {}) as Partial<Yaml.YAMLMap<Yaml.Scalar | undefined>>;
    const pair = items?.find((item) => item.key?.value === step);
    node = pair ? pair.value : items?.[Number(step)];
    offset = startOf(inKey && depth === path.length - 1 ? pair?.key : node) ?? startOf(pair?.key) ?? offset;
  }
  return offset;
}

function startOf(node: unknown): number | undefined {
  return (node as Yaml.Node | null | undefined)?.range?.[0];
}

function describe(text: string, name: string, problems: readonly PlacedProblem[]): UserError {
  const shown = problems.toSorted((a, b) => a.offset - b.offset).slice(0, MAX_SHOWN);
  const lines = shown.map(({ offset, message }) => {
    const before = text.slice(0, offset).split(/\r\n?|\n/);
    return `${name}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}: ${message}`;
  });
  if (problems.length > MAX_SHOWN) lines.push(`… and ${problems.length - MAX_SHOWN} more.`);
  return new UserError([...new Set(lines)].join("\n"));
}
