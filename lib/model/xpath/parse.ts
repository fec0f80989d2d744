// XPath 1.0 section 3, by recursive descent.
import { AXES, requireNodes, SIGNATURES, XPathError } from "./syntax.js";
import type { Expr, FunctionName, LocationStep, ModuleOfPrefix, Operator } from "./syntax.js";

// Far above any real expression; they keep the recursion here and in evaluation within the stack.
const MOST_TOKENS = 8000;
const DEEPEST_NESTING = 100;

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const TOKEN = new RegExp(
  String.raw`"[^"]*"|'[^']*'|\d+(?:\.\d*)?|\.\d+|${NAME}(?::(?:${NAME}|\*))?|\.\.|::|//|[!<>]=|[^ \t\r\n]`,
  "gu",
);
const STARTS_NAME = /^[\p{L}_*]/u;
const NODE_TYPES = ["node", "text", "comment", "processing-instruction"] as const;
const PRECEDENCE: readonly (readonly Operator[])[] = [
  ["or"],
  ["and"],
  ["=", "!="],
  ["<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "div", "mod"],
];
const ANY_DEPTH: LocationStep = { axis: "descendant-or-self", test: { kind: "node" }, predicates: [] };

/**
 * Throws an XPathError that names what is wrong. By default prefixes are module names, and a bare name
 * matches in any module. `writtenIn` is the module of an identity that is compared by its bare name.
 */
export function parseXPath(
  text: string,
  moduleOfPrefix: ModuleOfPrefix = (prefix) => prefix || undefined,
  writtenIn = moduleOfPrefix(""),
): Expr {
  const tokens: string[] = [];
  for (const [token] of text.matchAll(TOKEN)) {
    if (tokens.push(token) > MOST_TOKENS) throw new XPathError(`the XPath has more than ${MOST_TOKENS} tokens`);
  }
  return new Parser(tokens, moduleOfPrefix, writtenIn).whole();
}

class Parser {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly string[],
    private readonly moduleOfPrefix: ModuleOfPrefix,
    private readonly writtenIn: string | undefined,
  ) {}

  whole(): Expr {
    const expr = this.binary(0);
    if (this.at < this.tokens.length) this.fail("an operator or the end");
    return expr;
  }

  private binary(level: number): Expr {
    const operators = PRECEDENCE[level];
    if (!operators) return this.unary();
    let left = this.binary(level + 1);
    for (let operator; (operator = this.take(...operators));) {
      left = { kind: "binary", operator, left, right: this.binary(level + 1), module: this.writtenIn };
    }
    return left;
  }

  private unary(): Expr {
    if (++this.depth > DEEPEST_NESTING) throw new XPathError(`the XPath nests deeper than ${DEEPEST_NESTING} levels`);
    const expr: Expr = this.take("-") ? { kind: "negate", operand: this.unary() } : this.union();
    this.depth--;
    return expr;
  }

  private union(): Expr {
    let left = this.path();
    while (this.take("|")) {
      left = { kind: "binary", operator: "|", left: requireNodes(left, "|"), right: requireNodes(this.path(), "|") };
    }
    return left;
  }

  private path(): Expr {
    if (this.peek() === "/" && !/^[\p{L}_*.@]/u.test(this.peek(1))) {
      this.at++;
      return { kind: "path", start: "root", steps: [] };
    }
    if (this.peek().startsWith("/")) return { kind: "path", start: "root", steps: this.laterSteps() };
    const primary = this.primary();
    if (!primary) return { kind: "path", start: "context", steps: [this.step(), ...this.laterSteps()] };
    const predicates = this.predicates();
    const start: Expr = predicates.length ? { kind: "filter", nodes: requireNodes(primary, "["), predicates } : primary;
    const steps = this.laterSteps();
    return steps.length ? { kind: "path", start: requireNodes(start, "/"), steps } : start;
  }

  private laterSteps(): LocationStep[] {
    const steps: LocationStep[] = [];
    for (let slash; (slash = this.take("/", "//")); steps.push(this.step())) {
      if (slash === "//") steps.push(ANY_DEPTH);
    }
    return steps;
  }

  private step(): LocationStep {
    const dots = this.take(".", "..");
    if (dots) return { axis: dots === "." ? "self" : "parent", test: { kind: "node" }, predicates: this.predicates() };
    let axis: LocationStep["axis"] = this.take("@") ? "attribute" : "child";
    if (axis === "child" && this.peek(1) === "::") {
      axis = this.take(...AXES) ?? this.fail("an axis");
      this.at++;
    }
    return { axis, test: this.nodeTest(), predicates: this.predicates() };
  }

  private nodeTest(): LocationStep["test"] {
    if (this.peek(1) === "(") {
      const kind = this.take(...NODE_TYPES) ?? this.fail("a name");
      this.at++;
      if (kind === "processing-instruction") this.literal();
      this.expect(")");
      return { kind };
    }
    const token = this.peek();
    if (!STARTS_NAME.test(token)) this.fail("a name");
    this.at++;
    if (token === "*") return { kind: "name", module: undefined, name: "*" };
    const colon = token.indexOf(":");
    const prefix = token.slice(0, Math.max(colon, 0));
    const module = this.moduleOfPrefix(prefix);
    if (prefix && module === undefined) throw new XPathError(`the XPath uses the unknown prefix "${prefix}"`);
    return { kind: "name", module, name: token.slice(colon + 1) };
  }

  private predicates(): Expr[] {
    const predicates: Expr[] = [];
    while (this.take("[")) {
      predicates.push(this.binary(0));
      this.expect("]");
    }
    return predicates;
  }

  private primary(): Expr | undefined {
    if (this.take("(")) {
      const inner = this.binary(0);
      this.expect(")");
      return inner;
    }
    const token = this.peek();
    if (/^\.?\d/.test(token)) return { kind: "number", value: Number(this.tokens[this.at++]) };
    const isCall = this.peek(1) === "(" && STARTS_NAME.test(token) && !NODE_TYPES.some((type) => type === token);
    return isCall ? this.call(token) : this.literal();
  }

  private literal(): Expr | undefined {
    const token = this.peek();
    if (!/^["']./s.test(token)) return undefined;
    this.at++;
    return { kind: "literal", value: token.slice(1, -1) };
  }

  private call(token: string): Expr {
    if (!Object.hasOwn(SIGNATURES, token)) throw new XPathError(`XPath has no function ${token}()`);
    const name = token as FunctionName;
    this.at += 2;
    const args: Expr[] = [];
    while (!this.take(")")) {
      if (args.length) this.expect(",");
      args.push(this.binary(0));
    }
    const [, fewest, most, first] = SIGNATURES[name];
    if (args.length < fewest || args.length > most) {
      throw new XPathError(`${name}() does not take ${args.length} arguments`);
    }
    if (first && args[0]) requireNodes(args[0], `${name}()`);
    return { kind: "call", name, args };
  }

  private peek(ahead = 0): string {
    return this.tokens[this.at + ahead] ?? "";
  }

  private take<Token extends string>(...wanted: readonly Token[]): Token | undefined {
    const token = wanted.find((candidate) => candidate === this.peek());
    if (token) this.at++;
    return token;
  }

  private expect(token: string): void {
    if (!this.take(token)) this.fail(`"${token}"`);
  }

  private fail(wanted: string): never {
    const found = this.peek() ? `has ${JSON.stringify(this.peek().slice(0, 40))}` : "ends";
    throw new XPathError(`the XPath ${found} where ${wanted} should be`);
  }
}
