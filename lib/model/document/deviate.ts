// RFC 7950 section 7.20.3.2.
import type { Deviation, NodeFacts } from "./document.js";

/** The node as the deviation leaves it; undefined if it is not supported. */
export function applyDeviation<Node extends NodeFacts>(node: Node, deviation: Deviation): Node | undefined {
  const { target: _target, description: _description, deviate, ...given } = deviation;
  switch (deviate) {
    case "not-supported":
      return undefined;
    case "replace":
      return { ...node, ...given, extensions: joined(node.extensions, given.extensions) };
    case "add":
      return {
        ...node,
        ...given,
        defaults: node.kind === "leaf-list" ? joined(node.defaults, given.defaults) : (given.defaults ?? node.defaults),
        unique: joined(node.unique, given.unique),
        must: joined(node.must, given.must),
        extensions: joined(node.extensions, given.extensions),
      };
    case "delete":
      return {
        ...node,
        units: given.units === undefined ? node.units : undefined,
        defaults: without(node.defaults, given.defaults, (value) => value),
        unique: without(node.unique, given.unique, (leaves) => leaves.map(withoutModules).join(" ")),
        must: without(node.must, given.must, ({ xpath }) => withoutModules(xpath).replaceAll(/\s/g, "")),
      };
  }
}

export function joined<T>(first: readonly T[] | undefined, second: readonly T[] | undefined): readonly T[] | undefined {
  return first && second ? [...first, ...second] : (first ?? second);
}

function without<T>(
  items: readonly T[] | undefined,
  unwanted: readonly T[] | undefined,
  key: (item: T) => string,
): readonly T[] | undefined {
  const keys = new Set(unwanted?.map(key));
  const rest = items?.filter((item) => !keys.has(key(item)));
  return rest?.length ? rest : undefined;
}

/** The deviating module repeats the text, and the same prefix, or none, may stand for another module there. */
function withoutModules(text: string): string {
  return text.replaceAll(/(?<![\w.-])[\w.-]+:/g, "");
}
