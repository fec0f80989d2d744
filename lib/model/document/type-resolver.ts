// Follows a type's typedef chain down to its built-in type (RFC 7950 section 7.3).
import type { YangType } from "../types/yang-type.js";
import { DocumentError, type Typedef, type TypeUse } from "./document.js";
import { MAX_DEPTH } from "./limits.js";

export interface ResolvedType {
  readonly type: YangType;
  readonly units?: string;
  readonly default?: string;
}

export class TypeResolver {
  readonly #typedef: (name: string) => Typedef;
  readonly #byName = new Map<string, ResolvedType>();
  readonly #restricted = new WeakMap<TypeUse, ResolvedType>();
  #depth = 0;

  constructor(typedef: (name: string) => Typedef) {
    this.#typedef = typedef;
  }

  /** Like uses share one result, so that callers can cache by it. */
  resolve(use: TypeUse): ResolvedType {
    const named = this.#named(use.name);
    if (Object.keys(use).length === 1) return named;
    let resolved = this.#restricted.get(use);
    if (!resolved) {
      resolved = { ...named, type: this.#restrict(named.type, use) };
      this.#restricted.set(use, resolved);
    }
    return resolved;
  }

  #named(name: string): ResolvedType {
    let resolved = this.#byName.get(name);
    if (!resolved) {
      resolved = name.includes(":") ? this.#derived(name) : { type: builtIn(name) };
      this.#byName.set(name, resolved);
    }
    return resolved;
  }

  #derived(name: string): ResolvedType {
    const typedef = this.#typedef(name);
    if (this.#depth > MAX_DEPTH) throw new DocumentError(`The type ${name} refers to itself. Correct its Document.`);
    let parent: ResolvedType;
    this.#depth++;
    try {
      parent = this.resolve(typedef.type);
    } finally {
      this.#depth--;
    }
    return {
      type: { ...parent.type, typedefs: [name, ...(parent.type.typedefs ?? [])] },
      units: typedef.units ?? parent.units,
      default: typedef.default ?? parent.default,
    };
  }

  /** Patterns add up along the chain; every other restriction replaces the one before it. */
  #restrict(parent: YangType, { name: _name, patterns, types, ...replaced }: TypeUse): YangType {
    const inherited = parent.base === "string" ? (parent.patterns ?? []) : [];
    return {
      ...parent,
      ...replaced,
      ...(patterns && { patterns: [...inherited, ...patterns] }),
      ...(types && { types: types.map((member) => this.resolve(member).type) }),
    } as YangType;
  }
}

function builtIn(base: string): YangType {
  return (
    base === "leafref" || base === "instance-identifier" ? { base, requireInstance: true } : { base }
  ) as YangType;
}
