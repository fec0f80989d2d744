/** `compute`, run once for each object for as long as that object lives. */
export function memo<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => results.getOrInsertComputed(key, compute);
}

const MOST = { results: 256, keyLength: 32_768 };

/** Results that the devices of a fleet share. It keeps no long key, and forgets all when it is full. */
export class Recent<Result> extends Map<string, Result> {
  override set(key: string, result: Result): this {
    if (this.size >= MOST.results) this.clear();
    return key.length > MOST.keyLength ? this : super.set(key, result);
  }

  override getOrInsertComputed(key: string, compute: (key: string) => Result): Result {
    const result = this.get(key) ?? compute(key);
    if (!this.has(key)) this.set(key, result);
    return result;
  }
}
