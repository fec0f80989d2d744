// The syntax tree of a YANG file (RFC 7950 section 6.3), and errors that point into it.

export interface YangSource {
  readonly file: string;
  readonly text: string;
}

export interface Position {
  readonly file: string;
  readonly line: number;
}

export interface Statement extends Position {
  readonly keyword: string;
  /** Empty if it has none. */
  readonly argument: string;
  readonly parent: Statement | undefined;
  children: readonly Statement[];
  /** The typedefs, groupings, identities, features and extensions among `children`, by `keyword name`. */
  definitions: Map<string, Statement> | undefined;
}

export type Warn = (at: Statement, message: string) => void;

export class YangError extends Error {
  override readonly name = "YangError";
  readonly expose = true;

  constructor(
    readonly at: Position,
    message: string,
  ) {
    super(message);
  }
}

export function first(statement: Statement, keyword: string): Statement | undefined {
  for (const child of statement.children) if (child.keyword === keyword) return child;
  return undefined;
}

export function all(statement: Statement, keyword: string): Statement[] {
  return statement.children.filter((child) => child.keyword === keyword);
}

export function argumentOf(statement: Statement, keyword: string): string | undefined {
  return first(statement, keyword)?.argument;
}

export function required(statement: Statement, keyword: string): Statement {
  const child = first(statement, keyword);
  if (!child) throw new YangError(statement, `${describe(statement)} needs a "${keyword}" statement`);
  return child;
}

export function describe({ keyword, argument }: Statement): string {
  return argument ? `${keyword} "${argument}"` : keyword;
}

export function oneOf<const Value extends string>(statement: Statement, values: readonly Value[]): Value {
  const value = values.find((it) => it === statement.argument);
  if (value === undefined) throw new YangError(statement, `${describe(statement)} must be one of ${values.join(", ")}`);
  return value;
}

export function booleanOf(statement: Statement): boolean {
  return oneOf(statement, ["true", "false"]) === "true";
}

export function integerOf(statement: Statement, min: number, max: number): number {
  const value = /^\s*[+-]?\d+\s*$/.test(statement.argument) ? Number(statement.argument) + 0 : NaN;
  if (!(value >= min && value <= max)) {
    throw new YangError(statement, `${describe(statement)} must be a whole number from ${min} to ${max}`);
  }
  return value;
}

export function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** The same object without its undefined members and empty lists, which a Document leaves out. */
export function compact<const Members extends object>(members: Members): Members {
  const result: Record<string, unknown> = {};
  for (const key in members) {
    const value = members[key];
    if (value !== undefined && !(Array.isArray(value) && value.length === 0)) result[key] = value;
  }
  return result as Members;
}
