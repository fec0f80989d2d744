import { createHash } from "node:crypto";

/** The same seed gives the same draws. */
export class Random {
  #draws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number) {
    return (createHash("sha1").update(`${this.seed}/${this.#draws++}`).digest().readUInt32BE() / 2 ** 32) * limit;
  }

  chance(share: number) {
    return this.below(1) < share;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.below(most - least + 1));
  }

  one<T>(items: readonly T[]) {
    return items[this.between(0, items.length - 1)]!;
  }

  /** In random order. */
  some<T>(items: readonly T[], least: number, most: number) {
    const rest = [...items];
    return Array.from(
      { length: this.between(least, most) },
      () => rest.splice(this.between(0, rest.length - 1), 1)[0]!,
    );
  }
}
