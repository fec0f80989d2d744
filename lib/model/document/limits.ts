// Each is far above what vendors publish.

/** Of statements in a file, of schema nodes, and of chains of groupings, typedefs or features. */
export const MAX_DEPTH = 200;

/** In one model, with its groupings expanded. */
export const MAX_NODES = 5_000_000;

/** In one type, with its unions expanded. */
export const MAX_UNION_MEMBERS = 10_000;

export const MAX_FILE_BYTES = 128 * 2 ** 20;
