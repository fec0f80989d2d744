import { MAX_DEPTH, MAX_NODES } from "./limits.js";

export interface Size {
  nodes: number;
  depth: number;
}

/** What a tree would be with its groupings expanded, found without expanding them. */
export function sizeOf<Item extends object>(
  tree: readonly Item[],
  childrenOf: (item: Item) => readonly Item[] | undefined,
): Size {
  const sizes = new Map<readonly Item[], Size>();
  const measure = (items: readonly Item[], level: number): Size => {
    let size = sizes.get(items);
    if (size) return size;
    // Until it is measured, meeting it again means that it contains itself.
    sizes.set(items, { nodes: 0, depth: Infinity });
    size = { nodes: 0, depth: level > MAX_DEPTH ? Infinity : 0 };
    for (const item of level > MAX_DEPTH ? [] : items) {
      if (!("kind" in item && item.kind === "uses")) size.nodes++;
      const children = childrenOf(item);
      if (!children) continue;
      const below = measure(children, level + 1);
      size.nodes += below.nodes;
      size.depth = Math.max(size.depth, below.depth + 1);
    }
    sizes.set(items, size);
    return size;
  };
  return measure(tree, 0);
}

/** Which limit it passes, if any. */
export function sizeFault({ nodes, depth }: Size): string | undefined {
  if (depth > MAX_DEPTH) return `nests nodes and groupings more than ${MAX_DEPTH} deep`;
  return nodes > MAX_NODES ? `takes the model past ${MAX_NODES} nodes once its groupings are expanded` : undefined;
}
