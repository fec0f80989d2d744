// Features and if-feature expressions (RFC 7950 section 7.20).
import { MAX_DEPTH } from "../model/document/limits.js";
import { memoize } from "./memo.js";
import type { ModuleSet } from "./modules.js";
import { all, describe, type Statement, YangError } from "./statement.js";

const SYNTAX = new Set(["and", "or", "not", "(", ")"]);

export class Features {
  readonly isEnabled = memoize(
    (feature): boolean =>
      this.hold(feature) && this.modules.hasFeature(this.modules.moduleAt(feature).name, feature.argument),
  );

  constructor(private readonly modules: ModuleSet) {}

  /** Whether all of the statement's if-feature statements are true. */
  hold(statement: Statement): boolean {
    return all(statement, "if-feature")
      .map((condition) => this.evaluate(condition))
      .every(Boolean);
  }

  /** The statement's if-feature expressions, with module names as prefixes. */
  expressions(statement: Statement): string[] {
    return all(statement, "if-feature").map((condition) =>
      tokensOf(condition)
        .map((token) => (SYNTAX.has(token) ? token : this.modules.qualified(this.feature(token, condition))))
        .join(" ")
        .replaceAll("( ", "(")
        .replaceAll(" )", ")"),
    );
  }

  private feature(name: string, at: Statement): Statement {
    return this.modules.definition("feature", name, at);
  }

  private evaluate(condition: Statement): boolean {
    const tokens = tokensOf(condition).reverse();
    const fail = (): never => {
      throw new YangError(condition, `${describe(condition)} is not a valid expression`);
    };
    const accept = (token: string): boolean => tokens.at(-1) === token && tokens.pop() === token;
    const series = (operator: string, operand: () => boolean): boolean[] => {
      const values = [operand()];
      while (accept(operator)) values.push(operand());
      return values;
    };
    const expression = (depth: number): boolean =>
      series("or", () => series("and", () => factor(depth)).every(Boolean)).some(Boolean);
    const factor = (depth: number): boolean => {
      if (depth > MAX_DEPTH) fail();
      if (accept("not")) return !factor(depth + 1);
      if (accept("(")) {
        const value = expression(depth + 1);
        return accept(")") ? value : fail();
      }
      const name = tokens.pop();
      return name === undefined || SYNTAX.has(name) ? fail() : this.isEnabled(this.feature(name, condition));
    };
    const value = expression(0);
    return tokens.length === 0 ? value : fail();
  }
}

function tokensOf(condition: Statement): string[] {
  return condition.argument.match(/[()]|[^\s()]+/g) ?? [];
}
