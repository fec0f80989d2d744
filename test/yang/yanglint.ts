// libyang's compiled schema ("yanglint -f info") and ours, each reduced to the same facts for every node.
import { execFileSync } from "node:child_process";
import type { Model, SchemaNode } from "../../lib/model/schema.js";
import type { YangType } from "../../lib/model/types/yang-type.js";
import { Scanner } from "../../lib/yang/scanner.js";

interface Info {
  keyword: string;
  argument: string;
  children: Info[];
}

const NODES = /^(container|list|leaf|leaf-list|choice|case|any(data|xml)|rpc|action|notification|input|output)$/;
const OPERATIONS = /^(rpc|action|notification)$/;
const UNBOUNDED = 2 ** 32 - 1;

export function yanglint(...args: string[]): string {
  return execFileSync("yanglint", ["-Q", "-i", ...args], { encoding: "utf8", maxBuffer: 2 ** 29 });
}

export function theirFacts(info: string): string[] {
  const facts: string[] = [];
  const walk = (node: Info, parent: string, inOperation: boolean): void => {
    const of = (keyword: string) => node.children.filter((it) => it.keyword === keyword);
    const one = (keyword: string) => of(keyword)[0]?.argument;
    const [kind, path] = [node.keyword, `${parent}/${node.argument || node.keyword}`];
    if (kind !== "input" && kind !== "output") {
      const isConfig = !inOperation && !OPERATIONS.test(kind) && one("config") !== "false";
      const own = {
        config: kind === "case" ? undefined : isConfig,
        mandatory: /^(leaf|choice|any.*)$/.test(kind) && one("mandatory") === "true",
        keys: one("key")?.replaceAll(/[ ,]/g, "") ?? "",
        user: isConfig && one("ordered-by") === "user",
        bounds: [Number(one("min-elements") ?? 0), Number(one("max-elements")) % UNBOUNDED || null],
        counts: ["must", "when", "unique", "default"].map((keyword) => of(keyword).length),
        units: one("units"),
        type: of("type").flatMap(theirType),
      };
      facts.push(`${kind} ${path} ${JSON.stringify(own)}`);
    }
    for (const child of node.children) {
      if (NODES.test(child.keyword)) walk(child, path, inOperation || OPERATIONS.test(kind));
    }
  };
  // yanglint 2.1 leaves out the closing quote of a unique statement.
  const text = info.replaceAll(/^( +unique "[^"\n]*);$/gm, '$1";');
  for (const module of parseInfo(new Scanner({ file: "info", text }))) {
    for (const node of module.children) if (NODES.test(node.keyword)) walk(node, module.argument, false);
  }
  return facts.sort();
}

export function ourFacts(model: Model): string[] {
  const facts: string[] = [];
  const walk = (node: SchemaNode, parent: string): void => {
    const path = `${parent}/${node.name}`;
    if (node.kind !== "input" && node.kind !== "output") {
      const own = {
        config: node.kind === "case" ? undefined : node.config,
        mandatory: node.mandatory,
        // yanglint prints a list's keys with no regular separator.
        keys: node.keys.join(""),
        user: node.config && node.orderedByUser,
        bounds: [node.minElements, node.maxElements],
        counts: [node.must, node.when, node.unique, node.defaults].map(({ length }) => length),
        units: node.units,
        type: node.type ? ourType(node.type) : [],
      };
      facts.push(`${node.kind} ${path} ${JSON.stringify(own)}`);
    }
    for (const child of node.children) walk(child, path);
  };
  for (const node of model.root.children) walk(node, node.module);
  return facts.sort();
}

function theirType(type: Info): string[] {
  const of = (keyword: string) => type.children.filter((it) => it.keyword === keyword);
  if (type.argument === "union") return of("type").flatMap(theirType);
  const numbered = [...of("enum"), ...of("bit")].map(
    (it) => `${it.argument}=${it.children.find(({ keyword }) => /^(value|position)$/.test(keyword))!.argument}`,
  );
  const limits = type.argument === "decimal64" ? [] : [...of("range"), ...of("length")];
  return [type.argument, ...[...limits, ...of("pattern")].map((it) => it.argument), ...numbered.sort()];
}

function ourType(type: YangType): string[] {
  if (type.base === "union") return type.types.flatMap(ourType);
  const { range, length, patterns = [], enums = [], bits = [] } = type as any;
  const numbered = [...enums, ...bits].map((it) => `${it.name}=${it.value ?? it.position}`);
  const limits = type.base === "decimal64" ? [] : (range ?? length ?? []);
  return [type.base, limits, patterns.map((it: any) => it.regex), numbered.sort()].flat();
}

function parseInfo(scanner: Scanner): Info[] {
  const statements: Info[] = [];
  const next = () => String.fromCharCode(scanner.peek());
  while (!"}\0".includes(next())) {
    const keyword = scanner.unquoted();
    const argument = ";{".includes(next()) ? "" : scanner.string();
    const opens = next() === "{";
    scanner.advance();
    statements.push({ keyword, argument, children: opens ? parseInfo(scanner) : [] });
  }
  scanner.advance();
  return statements;
}
