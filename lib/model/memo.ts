/** `compute`, run once for each object for as long as that object lives. */
export function memo<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => cached(results, key, compute);
}

interface Cache<Key, Result> {
  get(key: Key): Result | undefined;
  has(key: Key): boolean;
  set(key: Key, result: Result): unknown;
}

export function cached<Key, Result>(cache: Cache<Key, Result>, key: Key, compute: (key: Key) => Result): Result {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as Result;
  const result = compute(key);
  cache.set(key, result);
  return result;
}

const MOST = { results: 256, keyLength: 32_768 };

/** Results that the devices of a fleet share. It keeps no long key, and forgets all when it is full. */
export class Recent<Result> extends Map<string, Result> {
  override set(key: string, result: Result): this {
    if (this.size >= MOST.results) this.clear();
    return key.length > MOST.keyLength ? this : super.set(key, result);
  }
}
