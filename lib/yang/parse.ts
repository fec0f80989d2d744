// YANG text to statements. A statement in the wrong place is dropped with a warning; other syntax errors throw.
import { MAX_DEPTH } from "../model/document/limits.js";
import { type Rule, RULES } from "./grammar.js";
import { Scanner } from "./scanner.js";
import { describe, type Statement, type Warn, YangError, type YangSource } from "./statement.js";

const [SEMICOLON, OPEN_BRACE, CLOSE_BRACE] = [59, 123, 125];
const IDENTIFIER = /^[A-Za-z_][\w.-]*$/;
const EXTENSION = /^[A-Za-z_][\w.-]*:[A-Za-z_][\w.-]*$/;
const NONE: readonly Statement[] = [];

export function parseYang(source: YangSource, warn: Warn): Statement {
  const scanner = new Scanner(source);
  if (Number.isNaN(scanner.peek())) scanner.fail("the file holds no module");
  const root = new Parser(scanner, warn).statement(undefined, 0, true);
  if (root.keyword !== "module" && root.keyword !== "submodule") {
    throw new YangError(root, `a YANG file starts with "module" or "submodule", not "${root.keyword}"`);
  }
  if (!Number.isNaN(scanner.peek())) scanner.fail(`there is text after the end of ${describe(root)}; check its braces`);
  return root;
}

class Parser {
  constructor(
    private readonly scanner: Scanner,
    private readonly warn: Warn,
  ) {}

  /** `checked` is false inside an extension, which has a grammar of its own. */
  statement(parent: Statement | undefined, depth: number, checked: boolean): Statement {
    const { scanner } = this;
    const { file, line } = scanner;
    const word = scanner.unquoted();
    const rule = checked ? RULES.get(word) : undefined;
    if (!rule && !EXTENSION.test(word) && (checked || !IDENTIFIER.test(word))) {
      scanner.fail(word ? `"${word.slice(0, 60)}" is not a YANG statement` : "a statement should start here");
    }
    const keyword = rule?.keyword ?? word;
    const argument = this.argument(rule);
    const statement: Statement = { keyword, argument, file, line, parent, children: NONE, definitions: undefined };
    const end = scanner.peek();
    if (end !== SEMICOLON && end !== OPEN_BRACE)
      throw new YangError(statement, `";" or "{" must follow this ${keyword}`);
    scanner.advance();
    if (end === OPEN_BRACE) this.block(statement, rule, depth + 1);
    return statement;
  }

  private argument(rule: Rule | undefined): string {
    const { scanner } = this;
    const next = scanner.peek();
    if (next === SEMICOLON || next === OPEN_BRACE) {
      if (rule && rule.argument !== "none") scanner.fail(`"${rule.keyword}" needs an argument`);
      return "";
    }
    const argument = scanner.string();
    if (rule?.argument === "identifier" && !IDENTIFIER.test(argument)) {
      scanner.fail(`"${argument.slice(0, 60)}" is not a valid name for a ${rule.keyword}`);
    }
    return argument;
  }

  private block(parent: Statement, rule: Rule | undefined, depth: number): void {
    const { scanner } = this;
    if (depth > MAX_DEPTH) scanner.fail(`statements are nested more than ${MAX_DEPTH} deep`);
    const children: Statement[] = [];
    const singles: string[] = [];
    for (let next = scanner.peek(); next !== CLOSE_BRACE; next = scanner.peek()) {
      if (Number.isNaN(next)) throw new YangError(parent, `the "{" of ${describe(parent)} is never closed`);
      // Some modules have a stray semicolon after a block.
      if (next === SEMICOLON) scanner.advance();
      else {
        const child = this.statement(parent, depth, rule !== undefined);
        if (!rule || this.admit(parent, rule, child, singles)) children.push(child);
      }
    }
    scanner.advance();
    parent.children = children;
  }

  private admit(parent: Statement, rule: Rule, child: Statement, singles: string[]): boolean {
    const { keyword } = child;
    const repeats = rule.substatements.get(keyword);
    if (repeats === undefined) {
      if (keyword.includes(":")) return true;
      this.warn(child, `"${keyword}" is not allowed in ${describe(parent)} and is ignored`);
      return false;
    }
    if (!repeats && singles.includes(keyword)) {
      this.warn(child, `a second "${keyword}" in ${describe(parent)} is ignored`);
      return false;
    }
    if (!repeats) singles.push(keyword);
    else if (RULES.get(keyword)!.defines) define(parent, child);
    return true;
  }
}

function define(scope: Statement, definition: Statement): void {
  const key = `${definition.keyword} ${definition.argument}`;
  const earlier = (scope.definitions ??= new Map<string, Statement>()).get(key);
  if (earlier) throw new YangError(definition, `${describe(definition)} is already defined on line ${earlier.line}`);
  scope.definitions.set(key, definition);
}
