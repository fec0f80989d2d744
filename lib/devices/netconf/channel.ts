// Messages over a transport, with a cap on the time and the bytes that any answer may take.
import { XmlError, type XmlElement } from "../../model/xml/element.js";
import { DeviceError } from "../device-error.js";
import type { Transport } from "../transport.js";
import { ChunkedFraming, EndOfMessageFraming, type Framing } from "./framing.js";
import { parseMessage, type Tolerance } from "./parse-message.js";

export interface Exchange extends Tolerance {
  /** For messages. */
  readonly name: string;
  readonly request: string;
  readonly timeoutMs: number;
  /** The setting behind `timeoutMs`. */
  readonly timeoutSetting: string;
  /** Other messages are passed over. */
  isAnswer(message: XmlElement): boolean;
}

interface Waiting {
  readonly exchange: Exchange;
  readonly inbox: Buffer[];
  wake?: () => void;
}

export class Channel {
  #framing: Framing = new EndOfMessageFraming();
  #waiting: Waiting | undefined;
  #failure: DeviceError | undefined;
  #received = 0;

  constructor(
    private readonly transport: Transport,
    private readonly maxReplyMb: number,
    private readonly onClose: () => void,
  ) {
    transport.listen(
      (bytes) => this.#receive(bytes),
      (cause) => this.#fail("lost", `The session was lost${this.#during()}: ${cause}.`),
    );
  }

  get open(): boolean {
    return !this.#failure;
  }

  get busy(): boolean {
    return this.#waiting !== undefined;
  }

  useChunks(): void {
    this.#framing = new ChunkedFraming();
  }

  /** Sends a message whose answer nobody waits for. */
  post(message: string): void {
    if (this.open) this.transport.write(this.#framing.frame(message));
  }

  /** One at a time. Any failure closes the channel, so that a late reply is never taken for the next one. */
  async exchange(exchange: Exchange): Promise<XmlElement> {
    if (this.#failure) throw new DeviceError("lost", this.#failure.message);
    const { name, timeoutMs, timeoutSetting } = exchange;
    const waiting: Waiting = (this.#waiting = { exchange, inbox: [] });
    const timer = setTimeout(() => {
      this.#fail(
        "lost",
        `No whole reply to ${name} came in ${timeoutMs / 1000} s. If the device is slow, raise ${timeoutSetting}.`,
      );
    }, timeoutMs);
    try {
      this.#received = 0;
      this.post(exchange.request);
      return await this.#answer(waiting);
    } catch (error) {
      throw error instanceof XmlError ? this.#unusable(error) : error;
    } finally {
      clearTimeout(timer);
      this.#waiting = undefined;
    }
  }

  close(): void {
    this.#fail("lost", `The session was closed${this.#during()}.`);
  }

  async #answer(waiting: Waiting): Promise<XmlElement> {
    for (;;) {
      for (const bytes of waiting.inbox.splice(0)) {
        const message = await parseMessage(bytes, waiting.exchange);
        if (waiting.exchange.isAnswer(message)) return message;
      }
      if (waiting.inbox.length > 0) continue;
      if (this.#failure) throw this.#failure;
      await new Promise<void>((resolve) => (waiting.wake = resolve));
    }
  }

  #receive(bytes: Buffer): void {
    if (this.#failure) return;
    this.#received += bytes.length;
    if (this.#received > this.maxReplyMb * 2 ** 20) {
      const message = `The device sent more than ${this.maxReplyMb} MB${this.#during()}. Ask for less, or raise max_reply_mb.`;
      this.#fail(this.#waiting?.exchange.isRead ? "unsupported" : "lost", message);
      return;
    }
    try {
      for (const message of this.#framing.deframe(bytes)) this.#waiting?.inbox.push(message);
    } catch (error) {
      this.#unusable(error as Error);
    }
    if (this.#waiting?.inbox.length) this.#waiting.wake?.();
  }

  #unusable({ message }: Error): DeviceError {
    return this.#fail(
      "lost",
      `What the device sent${this.#during()} cannot be used: ${message}. Check the device's log.`,
    );
  }

  #during(): string {
    return this.#waiting ? ` during ${this.#waiting.exchange.name}` : "";
  }

  #fail(kind: "lost" | "unsupported", message: string): DeviceError {
    const error = new DeviceError(kind, message);
    if (this.#failure) return error;
    this.#failure = error;
    this.transport.close();
    this.#waiting?.wake?.();
    this.onClose();
    return error;
  }
}
