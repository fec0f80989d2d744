// The two framings of RFC 6242 section 4. They work on bytes: nothing is decoded until a message is whole.

export class FramingError extends Error {
  override readonly name = "FramingError";
}

export interface Framing {
  frame(message: string): Buffer;
  /** The messages that these bytes complete. Throws FramingError. */
  deframe(bytes: Buffer): Buffer[];
}

const EMPTY = Buffer.alloc(0);

/** Grows by doubling, so that neither time nor memory depends on how the input is cut. */
class Accumulator {
  #bytes = EMPTY;
  length = 0;

  append(more: Buffer): void {
    if (this.length + more.length > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.max(this.#bytes.length * 2, this.length + more.length));
      this.#bytes.copy(larger, 0, 0, this.length);
      this.#bytes = larger;
    }
    this.length += more.copy(this.#bytes, this.length);
  }

  view(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  take(): Buffer {
    const all = this.view();
    [this.#bytes, this.length] = [EMPTY, 0];
    return all;
  }
}

const END_OF_MESSAGE = "]]>]]>";
/** Some Junos releases miss a marker that straddles two of their buffers. */
const BLOCK = 4096;

export class EndOfMessageFraming implements Framing {
  readonly #pending = new Accumulator();

  frame(message: string): Buffer {
    const room = BLOCK - (Buffer.byteLength(message) % BLOCK);
    return Buffer.from(message + " ".repeat(room < END_OF_MESSAGE.length ? room : 0) + END_OF_MESSAGE);
  }

  deframe(bytes: Buffer): Buffer[] {
    const searched = Math.max(0, this.#pending.length - END_OF_MESSAGE.length + 1);
    this.#pending.append(bytes);
    const all = this.#pending.view();
    const messages = [];
    let start = 0;
    for (let end = all.indexOf(END_OF_MESSAGE, searched); end >= 0; end = all.indexOf(END_OF_MESSAGE, start)) {
      messages.push(all.subarray(start, end));
      start = end + END_OF_MESSAGE.length;
    }
    if (start > 0) this.#pending.append(this.#pending.take().subarray(start));
    return messages;
  }
}

const MAX_CHUNK = 4_294_967_295;
const CHUNK_HEADER = /^\n#([1-9]\d{0,9}|#)\n$/;
const START_OF_HEADER = /^\n(#([1-9]\d{0,9}|#)?)?$/;
const PADDING = "\0\t\n\r ";

export class ChunkedFraming implements Framing {
  readonly #message = new Accumulator();
  #header = "";
  #chunkLeft = 0;

  frame(message: string): Buffer {
    return Buffer.from(`\n#${Buffer.byteLength(message)}\n${message}\n##\n`);
  }

  deframe(bytes: Buffer): Buffer[] {
    const messages = [];
    for (let at = 0; at < bytes.length;) {
      if (this.#chunkLeft > 0) {
        const data = bytes.subarray(at, at + this.#chunkLeft);
        this.#message.append(data);
        this.#chunkLeft -= data.length;
        at += data.length;
      } else if (this.#endsMessage(String.fromCharCode(bytes[at++]!))) messages.push(this.#message.take());
    }
    return messages;
  }

  /** Takes one character of a chunk header or of the end-of-chunks marker. */
  #endsMessage(character: string): boolean {
    if (this.#message.length === 0 && this.#header.length < 2 && PADDING.includes(character)) {
      this.#header = "\n";
      return false;
    }
    this.#header += character;
    if (START_OF_HEADER.test(this.#header)) return false;
    const size = CHUNK_HEADER.exec(this.#header)?.[1];
    this.#header = "";
    if (size === "#" && this.#message.length > 0) return true;
    if (!(Number(size) <= MAX_CHUNK)) throw new FramingError("it breaks NETCONF's chunked framing");
    this.#chunkLeft = Number(size);
    return false;
  }
}
