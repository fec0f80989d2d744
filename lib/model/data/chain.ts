interface Link<Value> {
  readonly id: string;
  value: Value;
  previous?: Link<Value>;
  next?: Link<Value>;
}

/** A map that keeps an order, in which moving an entry takes constant time. */
export class Chain<Value> {
  private readonly links = new Map<string, Link<Value>>();
  private first: Link<Value> | undefined;
  private last: Link<Value> | undefined;

  get(id: string): Value | undefined {
    return this.links.get(id)?.value;
  }

  /** A new entry goes last. */
  set(id: string, value: Value): void {
    const known = this.links.get(id);
    if (known) known.value = value;
    else this.attach({ id, value }, this.last);
  }

  delete(id: string): void {
    const link = this.links.get(id);
    if (!link) return;
    this.join(link.previous, link.next);
    this.links.delete(id);
  }

  /** With no `after`, it goes first. */
  move(id: string, after: string | undefined): void {
    const link = this.links.get(id);
    if (!link || after === id) return;
    this.delete(id);
    this.attach(link, after === undefined ? undefined : this.links.get(after));
  }

  /** With no `id`, the last. */
  before(id: string | undefined): Value | undefined {
    return (id === undefined ? this.last : this.links.get(id)?.previous)?.value;
  }

  *[Symbol.iterator](): Generator<[string, Value]> {
    for (let link = this.first; link; link = link.next) yield [link.id, link.value];
  }

  private attach(link: Link<Value>, previous: Link<Value> | undefined): void {
    this.join(link, previous ? previous.next : this.first);
    this.join(previous, link);
    this.links.set(link.id, link);
  }

  private join(left: Link<Value> | undefined, right: Link<Value> | undefined): void {
    if (left) left.next = right;
    else this.first = right;
    if (right) right.previous = left;
    else this.last = left;
  }
}
