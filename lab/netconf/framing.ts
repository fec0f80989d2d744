// The two framings of RFC 6242 section 4. Sizes count bytes, so text is decoded only once a message is whole.

const END_OF_MESSAGE = "]]>]]>";
const CHUNK_HEADER = /^\n#(#|[1-9]\d{0,9})\n/;
const START_OF_HEADER = /^(\n(#(#|[1-9]\d{0,9})?)?)?$/;
const LONGEST_HEADER = 13;
const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

/** One session's framing, in both directions. */
export class Framing {
  /** Set after the hellos, if both offer base:1.1. */
  chunked = false;
  #unread: Buffer = Buffer.alloc(0);
  #parts: Buffer[] = [];
  #size = 0;
  #leftInChunk = 0;

  frame(message: string): string {
    return this.chunked ? `\n#${Buffer.byteLength(message)}\n${message}\n##\n` : message + END_OF_MESSAGE;
  }

  push(bytes: Buffer): void {
    this.#unread = Buffer.concat([this.#unread, bytes]);
  }

  /** The next whole message, if one has arrived. Throws on bad framing, after which the session must end. */
  next(): string | undefined {
    if (!(this.chunked ? this.#readChunks() : this.#readToMarker())) return undefined;
    const message = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(this.#parts));
    this.#parts = [];
    this.#size = 0;
    return message;
  }

  #readToMarker(): boolean {
    const end = this.#unread.indexOf(END_OF_MESSAGE);
    if (end < 0) {
      // The last few bytes may be the start of the marker.
      this.#take(Math.max(0, this.#unread.length - END_OF_MESSAGE.length));
      return false;
    }
    this.#take(end);
    this.#skip(END_OF_MESSAGE.length);
    return true;
  }

  #readChunks(): boolean {
    for (;;) {
      this.#leftInChunk -= this.#take(this.#leftInChunk);
      if (this.#leftInChunk > 0) return false;
      const start = this.#unread.toString("latin1", 0, LONGEST_HEADER);
      const header = CHUNK_HEADER.exec(start);
      if (!header && START_OF_HEADER.test(start)) return false;
      if (!header) throw new Error("Bad chunk header");
      this.#skip(header[0].length);
      if (header[1] === "#") break;
      this.#leftInChunk = Number(header[1]);
    }
    if (this.#size === 0) throw new Error("A message needs at least one chunk");
    return true;
  }

  #take(wanted: number): number {
    const part = this.#unread.subarray(0, wanted);
    this.#parts.push(part);
    this.#skip(part.length);
    this.#size += part.length;
    if (this.#size > MAX_MESSAGE_BYTES) throw new Error("Message too large");
    return part.length;
  }

  #skip(count: number): void {
    this.#unread = this.#unread.subarray(count);
  }
}
