/** A small seeded generator (a Weyl sequence through an integer hash), so that a seed names the same cases anywhere. */
export class Random {
  constructor(private state: number) {}

  below(limit: number): number {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  /** Undefined for no items. */
  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length || 1)]!;
  }
}
