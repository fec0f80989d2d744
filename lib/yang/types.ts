// The type and typedef statements (RFC 7950 sections 7.3, 7.4 and 9).
import type { Described, Typedef, TypeUse } from "../model/document/document.js";
import { MAX_DEPTH, MAX_UNION_MEMBERS } from "../model/document/limits.js";
import { sizeOf } from "../model/document/size.js";
import { TypeResolver } from "../model/document/type-resolver.js";
import { parsePattern } from "../model/types/pattern-syntax.js";
import type { Pattern, YangType } from "../model/types/yang-type.js";
import type { Features } from "./features.js";
import { memoize, Nesting } from "./memo.js";
import { type ModuleSet, rootOf } from "./modules.js";
import { qualifyDefault, qualifyLeafref } from "./qualify.js";
import { Ranges } from "./ranges.js";
import { all, argumentOf, booleanOf, compact, describe, first, integerOf, oneOf, required } from "./statement.js";
import { type Statement, YangError } from "./statement.js";

const INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"];

/** For each built-in type, the substatement that it needs and those that may restrict it. */
const BUILT_IN = new Map<string, { readonly needs?: string; readonly restrictions: readonly string[] }>([
  ...INTEGERS.map((name) => [name, { restrictions: ["range"] }] as const),
  ["decimal64", { needs: "fraction-digits", restrictions: ["range"] }],
  ["string", { restrictions: ["length", "pattern"] }],
  ["binary", { restrictions: ["length"] }],
  ["boolean", { restrictions: [] }],
  ["empty", { restrictions: [] }],
  ["enumeration", { needs: "enum", restrictions: ["enum"] }],
  ["bits", { needs: "bit", restrictions: ["bit"] }],
  ["identityref", { needs: "base", restrictions: [] }],
  ["leafref", { needs: "path", restrictions: ["require-instance"] }],
  ["instance-identifier", { restrictions: ["require-instance"] }],
  ["union", { needs: "type", restrictions: [] }],
]);

const NUMBERING = {
  enum: { keyword: "value", min: -(2 ** 31), max: 2 ** 31 - 1 },
  bit: { keyword: "position", min: 0, max: 2 ** 32 - 1 },
};

type Draft = { -readonly [Member in keyof TypeUse]: TypeUse[Member] };

export function describedBy(statement: Statement): Described {
  const status = first(statement, "status");
  return {
    status: status && oneOf(status, ["current", "deprecated", "obsolete"]),
    description: argumentOf(statement, "description"),
    reference: argumentOf(statement, "reference"),
  };
}

export class Types {
  /** Compiles a typedef statement, and gives its name as `module:name`. */
  readonly typedef = memoize((statement) => this.#compileTypedef(statement));
  readonly #typedefs = new Map<string, Typedef>();
  readonly #byPart = new Map<Statement, Typedef[]>();
  readonly #resolver = new TypeResolver((name) => this.#typedefs.get(name)!);
  readonly #patternFaults = new Map<string, string | undefined>();
  readonly #unions = new Nesting("unions");
  readonly #ranges: Ranges;

  constructor(
    private readonly modules: ModuleSet,
    private readonly features: Features,
  ) {
    this.#ranges = new Ranges(modules.warn);
  }

  /** The typedefs that go into the Document of this module or submodule. */
  typedefsOf(part: Statement): readonly Typedef[] {
    return this.#byPart.get(part) ?? [];
  }

  resolve(use: TypeUse): YangType {
    return this.#resolver.resolve(use).type;
  }

  use(statement: Statement): TypeUse {
    const builtIn = BUILT_IN.get(statement.argument);
    const name = builtIn
      ? statement.argument
      : this.typedef(this.modules.definition("typedef", statement.argument, statement));
    if (builtIn?.needs) required(statement, builtIn.needs);
    if (statement.children.length === 0) return { name };
    const parent = this.resolve({ name });
    const { restrictions } = BUILT_IN.get(parent.base)!;
    const keywords = new Set<string>();
    for (const child of statement.children) {
      if (child.keyword === builtIn?.needs || restrictions.includes(child.keyword)) keywords.add(child.keyword);
      else if (!child.keyword.includes(":")) {
        this.modules.warn(child, `"${child.keyword}" does not apply to ${describe(statement)} and is ignored`);
      }
    }
    return this.#restrict(name, parent, statement, keywords);
  }

  #restrict(name: string, parent: YangType, statement: Statement, keywords: ReadonlySet<string>): TypeUse {
    const use: Draft = { name };
    const inherited: Omit<TypeUse, "name" | "types"> = parent as object;
    const one = (keyword: string): Statement => required(statement, keyword);
    if (keywords.has("fraction-digits")) use.fractionDigits = integerOf(one("fraction-digits"), 1, 18);
    const digits = use.fractionDigits ?? inherited.fractionDigits ?? 0;
    if (keywords.has("range")) use.range = this.#ranges.narrow(one("range"), parent.base, inherited.range, digits);
    if (keywords.has("length")) use.length = this.#ranges.narrow(one("length"), parent.base, inherited.length, 0);
    if (keywords.has("pattern")) use.patterns = all(statement, "pattern").map((it) => this.#pattern(it));
    if (keywords.has("enum")) {
      const values = inherited.enums && new Map(inherited.enums.map((it) => [it.name, it.value]));
      use.enums = this.#numbered(statement, "enum", values, (name, value) => ({ name, value }));
    }
    if (keywords.has("bit")) {
      const positions = inherited.bits && new Map(inherited.bits.map((it) => [it.name, it.position]));
      use.bits = this.#numbered(statement, "bit", positions, (name, position) => ({ name, position }));
    }
    if (keywords.has("base")) use.bases = basesOf(this.modules, statement);
    if (keywords.has("path")) use.path = qualifyLeafref(this.modules, one("path"));
    if (keywords.has("require-instance")) use.requireInstance = booleanOf(one("require-instance"));
    if (keywords.has("type")) use.types = this.#members(statement);
    return use;
  }

  #pattern(statement: Statement): Pattern {
    const regex = statement.argument;
    const fault = this.#patternFaults.getOrInsertComputed(regex, patternFault);
    if (fault) this.modules.warn(statement, `this pattern cannot be checked: ${fault}`);
    if (statement.children.length === 0) return { regex };
    const modifier = first(statement, "modifier");
    return compact({
      regex,
      invertMatch: modifier && oneOf(modifier, ["invert-match"]) === "invert-match",
      errorMessage: argumentOf(statement, "error-message"),
    });
  }

  #members(union: Statement): TypeUse[] {
    const members = this.#unions.within(union, () => all(union, "type").map((member) => this.use(member)));
    const types = members.filter((it) => it.types || it.name.includes(":")).map((member) => this.resolve(member));
    const size = sizeOf<YangType>(types, (type) => (type.base === "union" ? type.types : undefined));
    if (size.nodes + members.length > MAX_UNION_MEMBERS || size.depth > MAX_DEPTH) {
      throw new YangError(union, `this union has over ${MAX_UNION_MEMBERS} members or ${MAX_DEPTH} levels`);
    }
    return members;
  }

  /** The enums or bits whose features are on. A restriction keeps the numbers of the type that it restricts. */
  #numbered<Item extends object>(
    type: Statement,
    kind: "enum" | "bit",
    inherited: ReadonlyMap<string, number> | undefined,
    make: (name: string, number: number) => Item,
  ): (Item & { description?: string })[] {
    const { keyword, min, max } = NUMBERING[kind];
    const [names, numbers] = [new Set<string>(), new Set<number>()];
    const items: (Item & { description?: string })[] = [];
    let highest: number | undefined;
    for (const statement of all(type, kind)) {
      const name = statement.argument;
      if (inherited && !inherited.has(name)) {
        this.modules.warn(statement, `${describe(type)} has no ${describe(statement)}, or its feature is off`);
        continue;
      }
      const stated = first(statement, keyword);
      const number = inherited?.get(name) ?? (stated ? integerOf(stated, min, max) : (highest ?? -1) + 1);
      if (names.has(name)) throw new YangError(statement, `${describe(statement)} is given twice`);
      if (number > max) throw new YangError(statement, `${describe(statement)} needs a "${keyword}" statement`);
      if (numbers.has(number)) this.modules.warn(statement, `${describe(statement)} repeats the ${keyword} ${number}`);
      names.add(name);
      numbers.add(number);
      highest = Math.max(number, highest ?? number);
      if (!this.features.hold(statement)) continue;
      const item: Item & { description?: string } = make(name, number);
      const description = argumentOf(statement, "description");
      if (description !== undefined) item.description = description;
      items.push(item);
    }
    return items;
  }

  #compileTypedef(statement: Statement): string {
    const type = this.use(required(statement, "type"));
    const resolved = this.resolve(type);
    if ((resolved.typedefs?.length ?? 0) >= MAX_DEPTH) {
      throw new YangError(statement, `${describe(statement)} is in a chain of more than ${MAX_DEPTH} definitions`);
    }
    const stated = first(statement, "default");
    return this.#register(statement, {
      type,
      units: argumentOf(statement, "units"),
      default: stated && qualifyDefault(this.modules, stated, resolved),
      ...describedBy(statement),
    });
  }

  /** A Document has one scope, so a typedef from a nested scope or another revision may get a number on its name. */
  #register(statement: Statement, body: Omit<Typedef, "name">): string {
    const module = this.modules.chosen.get(this.modules.moduleAt(statement).name)!;
    const namesake = (name: string): Statement | undefined => module.definitions.get(`typedef ${name}`);
    const part = module.parts.includes(rootOf(statement)) ? rootOf(statement) : module.root;
    const current = namesake(statement.argument);
    if (
      current &&
      part !== rootOf(statement) &&
      meaning(this.#typedefs.get(this.typedef(current))!) === meaning(body)
    ) {
      return this.typedef(current);
    }
    let name = statement.argument;
    for (let n = 2; (namesake(name) ?? statement) !== statement || this.#typedefs.has(`${module.name}:${name}`); n++) {
      name = `${statement.argument}-${n}`;
    }
    const typedef = compact({ name, ...body });
    this.#typedefs.set(`${module.name}:${name}`, typedef);
    if (!this.#byPart.has(part)) this.#byPart.set(part, []);
    this.#byPart.get(part)!.push(typedef);
    return `${module.name}:${name}`;
  }
}

export function basesOf(modules: ModuleSet, statement: Statement): string[] {
  return all(statement, "base").map((base) => modules.qualified(modules.definition("identity", base.argument, base)));
}

function meaning(typedef: Omit<Typedef, "name">): string {
  return JSON.stringify([typedef.type, typedef.units, typedef.default]);
}

function patternFault(regex: string): string | undefined {
  try {
    parsePattern(regex);
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return error.message;
    throw error;
  }
}
