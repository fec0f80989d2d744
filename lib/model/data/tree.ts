// Data trees are plain RFC 7951 JSON with canonical values and member names. Nothing changes one in place.

export type Json = null | boolean | number | string | readonly Json[] | { readonly [member: string]: Json };

/** A leaf's value: 64-bit and decimal numbers are strings, an identity is `module:name`, empty is `[null]`. */
export type Value = string | number | boolean | readonly [null];

/** The root, a container or a list entry. */
export interface Tree {
  readonly [member: string]: Data;
}

export type Data = Value | Tree | readonly Tree[] | readonly Value[];

export function isTree(data: unknown): data is Tree {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

/** Own members only: YANG allows a node named `constructor`. */
export function memberOf(tree: Tree | undefined, member: string): Data | undefined {
  return tree && Object.hasOwn(tree, member) ? tree[member] : undefined;
}
