import { MAX_DEPTH, MAX_NODES } from "./limits.js";

interface Size {
  nodes: number;
  depth: number;
}

/** Says which limit a tree would pass once its groupings are expanded, if any, without expanding them. */
export function sizeFault<Item extends { readonly kind: string }>(
  tree: readonly Item[],
  childrenOf: (item: Item) => readonly Item[] | undefined,
): string | undefined {
  const sizes = new Map<readonly Item[], Size>();
  const measure = (items: readonly Item[], level: number): Size => {
    let size = sizes.get(items);
    if (size) return size;
    // Until it is measured, meeting it again means that it contains itself.
    sizes.set(items, { nodes: 0, depth: Infinity });
    size = { nodes: 0, depth: level > MAX_DEPTH ? Infinity : 0 };
    for (const item of level > MAX_DEPTH ? [] : items) {
      if (item.kind !== "uses") size.nodes++;
      const children = childrenOf(item);
      if (!children) continue;
      const below = measure(children, level + 1);
      size.nodes += below.nodes;
      size.depth = Math.max(size.depth, below.depth + 1);
    }
    sizes.set(items, size);
    return size;
  };
  const { nodes, depth } = measure(tree, 0);
  if (depth > MAX_DEPTH) return `nests nodes and groupings more than ${MAX_DEPTH} deep`;
  return nodes > MAX_NODES ? `has more than ${MAX_NODES} nodes once its groupings are expanded` : undefined;
}
