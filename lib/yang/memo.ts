import { MAX_DEPTH } from "../model/document/limits.js";
import { describe, type Statement, YangError } from "./statement.js";

/** Compiles each definition once, and refuses definitions that refer to themselves or form too long a chain. */
export function memoize<Result>(compile: (definition: Statement) => Result): (definition: Statement) => Result {
  const results = new Map<Statement, Result | YangError>();
  const pending = new Set<Statement>();
  return (definition) => {
    const known = results.get(definition);
    if (known instanceof YangError) throw known;
    if (known !== undefined) return known;
    if (pending.has(definition)) throw new YangError(definition, `${describe(definition)} refers to itself`);
    if (pending.size > MAX_DEPTH) {
      throw new YangError(definition, `${describe(definition)} is in a chain of more than ${MAX_DEPTH} definitions`);
    }
    pending.add(definition);
    try {
      const result = compile(definition);
      results.set(definition, result);
      return result;
    } catch (error) {
      if (error instanceof YangError) results.set(definition, error);
      throw error;
    } finally {
      pending.delete(definition);
    }
  };
}

/** Bounds a recursion that passes through definitions, which the parser's limit on one file cannot. */
export class Nesting {
  #depth = 0;

  constructor(private readonly what: string) {}

  within<Result>(at: Statement, compile: () => Result): Result {
    if (this.#depth > MAX_DEPTH) throw new YangError(at, `${this.what} are nested more than ${MAX_DEPTH} deep`);
    this.#depth++;
    try {
      return compile();
    } finally {
      this.#depth--;
    }
  }
}
