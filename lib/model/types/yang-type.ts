// A type with its typedef chain resolved to a built-in type (RFC 7950 section 9).

export type IntegerBase = "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64";

export interface Pattern {
  /** An XSD regular expression. */
  readonly regex: string;
  readonly invertMatch?: boolean;
  readonly errorMessage?: string;
}

interface Derived {
  /** The typedefs that it derives from, nearest first, as `module:name`. */
  readonly typedefs?: readonly string[];
}

/** `range` and `length` are the narrowest of the chain, with min and max replaced by numbers: `1..5 | 10`. */
export type YangType = Derived &
  (
    | { readonly base: IntegerBase; readonly range?: string }
    | { readonly base: "decimal64"; readonly fractionDigits: number; readonly range?: string }
    | { readonly base: "string"; readonly length?: string; readonly patterns?: readonly Pattern[] }
    | { readonly base: "binary"; readonly length?: string }
    | { readonly base: "boolean" | "empty" }
    | {
        readonly base: "enumeration";
        readonly enums: readonly { readonly name: string; readonly value: number; readonly description?: string }[];
      }
    | {
        readonly base: "bits";
        readonly bits: readonly { readonly name: string; readonly position: number; readonly description?: string }[];
      }
    | { readonly base: "identityref"; readonly bases: readonly string[] }
    | { readonly base: "leafref"; readonly path: string; readonly requireInstance: boolean }
    | { readonly base: "instance-identifier"; readonly requireInstance: boolean }
    | { readonly base: "union"; readonly types: readonly YangType[] }
  );

/** The type itself or, for a union, its members at any depth, with leafrefs not followed. */
export function ownTypes(type: YangType | undefined): YangType[] {
  if (!type) return [];
  return type.base === "union" ? type.types.flatMap(ownTypes) : [type];
}
