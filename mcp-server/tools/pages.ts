// Splits a large result into pages of the same shape, so that no read is dumped into a model's context.
import { pointer } from "../../lib/ir/errors.js";

/** About 6,000 tokens. */
export const PAGE_CHARACTERS = 24_000;

export interface Page {
  readonly content: Record<string, unknown>;
  /** Points into `content`, at the innermost value that began on an earlier page. Absent if that is the root. */
  readonly continues?: string;
}

type Container = Record<string, unknown> | unknown[];

/** An object or array that is being written. */
interface Frame {
  readonly name: string;
  /** An object's first small members say which one it is, so each of its parts repeats them. */
  readonly labels: Container;
  part: Container;
}

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** With no prototype, so that any member name is harmless. */
const copyOf = (container: Container): Container =>
  Array.isArray(container) ? [] : Object.assign(Object.create(null), container);

function attach(parent: Container, name: string, value: unknown): void {
  if (Array.isArray(parent)) parent.push(value);
  else parent[name] = value;
}

const isPlain = (value: unknown): boolean => typeof value !== "object" || value === null;

class Pager {
  readonly pages: Page[] = [];
  private readonly frames: Frame[] = [{ name: "", labels: {}, part: {} }];
  private room = 0;

  constructor(private readonly budget: number) {
    this.turn();
  }

  fill(container: object): void {
    const { labels } = this.frames.at(-1)!;
    let labelRoom = Array.isArray(container) || this.frames.length === 1 ? 0 : this.budget / 40;
    for (const [name, value] of Object.entries(container)) {
      if (value === undefined) continue;
      const size = sizeOf(value) + (Array.isArray(container) ? 1 : sizeOf(name) + 2);
      this.add(name, value, size);
      const isLabel = (labelRoom -= size) >= 0 && [value].flat().every(isPlain);
      if (isLabel) attach(labels, name, value);
    }
  }

  private add(name: string, value: unknown, size: number): void {
    const isSmall = size <= this.budget / 4 || (isPlain(value) && typeof value !== "string");
    if (size > this.room && (isSmall || this.room < this.budget / 8)) this.turn();
    if (size <= this.room || isSmall) this.put(name, value, size);
    else if (typeof value === "string") this.addText(name, value);
    else this.open(name, value as object);
  }

  private put(name: string, value: unknown, size: number): void {
    attach(this.frames.at(-1)!.part, name, value);
    this.room -= size;
  }

  private open(name: string, container: object): void {
    const empty = Array.isArray(container) ? [] : {};
    const frame = { name, labels: copyOf(empty), part: copyOf(empty) };
    this.put(name, frame.part, sizeOf(name) + 4);
    this.frames.push(frame);
    this.fill(container);
    this.frames.pop();
  }

  private addText(name: string, text: string): void {
    let part = "";
    for (const [piece] of text.matchAll(/[^]{1,16}/gu)) {
      if (sizeOf(piece) > this.room) {
        this.put(name, part, 0);
        this.turn(name);
        part = "";
      }
      part += piece;
      this.room -= sizeOf(piece) - 2;
    }
    this.put(name, part, sizeOf(name) + 4);
  }

  /** Starts a page, and opens again what is still being written. `textName` is that of a string that was cut. */
  private turn(textName?: string): void {
    const tokens: (string | number)[] = [];
    let parent: Container | undefined;
    for (const frame of this.frames) {
      frame.part = copyOf(frame.labels);
      if (parent) {
        attach(parent, frame.name, frame.part);
        tokens.push(Array.isArray(parent) ? 0 : frame.name);
      }
      parent = frame.part;
    }
    if (textName !== undefined) tokens.push(Array.isArray(parent) ? 0 : textName);
    const content = this.frames[0]!.part as Page["content"];
    this.pages.push({ content, ...(tokens.length > 0 && { continues: pointer("", ...tokens) }) });
    this.room = Math.max(this.budget / 2, this.budget - sizeOf(content));
  }
}

export function paginate(result: object, budget = PAGE_CHARACTERS): Page[] {
  const pager = new Pager(budget);
  pager.fill(result);
  return pager.pages;
}
