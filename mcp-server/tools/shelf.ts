// Keeps the latest long reports in pages, so that each is split once and not once a page.
import { createHash } from "node:crypto";
import type { Config } from "../../lib/config/config.js";
import type { Caller } from "../../lib/ir/access/caller.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import { type Page, paginate } from "./pages.js";

/** About 50 MB of JSON. The latest report is kept whatever its size. */
const MOST_PAGES = 2000;

export interface Book {
  /** Every page repeats it. */
  readonly heading: Pick<Preview, "transaction_id" | "status" | "summary">;
  readonly pages: readonly Page[];
  /** Names the content, so that pages of a report that has moved on are never mixed. Empty if there is one page. */
  readonly edition: string;
}

function bookOf({ transaction_id, status, summary, errors, warnings, left, delta, ...rest }: Preview): Book {
  // What matters most comes first.
  const pages = paginate({ errors, ...(left && { left }), warnings, ...(delta && { delta }), ...rest });
  const edition = pages.length > 1 ? createHash("sha256").update(JSON.stringify(pages)).digest("hex").slice(0, 12) : "";
  return { heading: { transaction_id, status, summary }, pages, edition };
}

export class Shelf {
  /** A new configuration may take a caller's rights away, so it starts with nothing. */
  private readonly byConfig = new WeakMap<Config, Map<string, Book>>();

  constructor(private readonly config: () => Config) {}

  get(caller: Caller, id: string, edition: string): Book | undefined {
    return this.books().get(JSON.stringify([caller, id, edition]));
  }

  put(caller: Caller, report: Preview): Book {
    const book = bookOf(report);
    if (book.pages.length === 1) return book;
    const books = this.books();
    let pages = book.pages.length;
    for (const [key, older] of [...books].reverse()) if ((pages += older.pages.length) > MOST_PAGES) books.delete(key);
    books.set(JSON.stringify([caller, report.transaction_id, book.edition]), book);
    return book;
  }

  private books(): Map<string, Book> {
    return this.byConfig.getOrInsertComputed(this.config(), () => new Map());
  }
}
