// Splits a large result into pages of the same shape, so that no read is dumped into a model's context.

/** About 6,000 tokens. */
export const PAGE_CHARACTERS = 24_000;
/** An object's first scalars say which one it is, so each of its parts repeats them. */
const LABEL_CHARACTERS = 1000;
const SMALLEST_BUDGET = 2000;

const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0;

/** Keeps the order, and starts a new group whenever one is full. */
function pack<T>(
  items: readonly T[],
  budget: number,
  mayShare: (group: readonly T[], item: T) => boolean = () => true,
): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const item of items) {
    const [size, last] = [sizeOf(item) + 1, groups.at(-1)];
    if (last && size <= room && mayShare(last, item)) last.push(item);
    else {
      groups.push([item]);
      room = budget;
    }
    room -= size;
  }
  return groups;
}

function splitObject(value: object, budget: number): unknown[] {
  const labels: [string, unknown][] = [];
  const rest: [string, unknown][] = [];
  for (const member of Object.entries(value)) {
    const isLabel =
      (typeof member[1] !== "object" || member[0] === "devices") && sizeOf([...labels, member]) <= LABEL_CHARACTERS;
    (isLabel ? labels : rest).push(member);
  }
  const room = Math.max(SMALLEST_BUDGET, budget - sizeOf(labels));
  const parts = rest.flatMap(([name, member]) => split(member, room).map((part): [string, unknown] => [name, part]));
  return pack(parts, room, (group, [name]) => group.at(-1)?.[0] !== name).map((group) =>
    Object.fromEntries([...labels, ...group]),
  );
}

export function split(value: unknown, budget = PAGE_CHARACTERS): unknown[] {
  if (sizeOf(value) <= budget) return [value];
  if (typeof value === "string") return value.match(new RegExp(`[^]{1,${budget >> 1}}`, "gu")) ?? [value];
  if (Array.isArray(value))
    return pack(
      value.flatMap((item) => split(item, budget)),
      budget,
    );
  return splitObject(value as object, budget);
}
