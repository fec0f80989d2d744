// MCP's stdio transport. The SDK's takes quadratic time over a long message, drops a malformed one without an answer,
// and closes the connection at one that is too long.
import { EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";
import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type Transport,
} from "@modelcontextprotocol/server";

const NEWLINE = 0x0a;
const EDGE_BYTES = 256;

/** Hosts write a request's id either before its parameters or at the very end. */
function idNear(head: string, tail: string): unknown {
  const match =
    /^\{[^{[]*"id":\s*(\d{1,15}|"[\w.:-]*")/.exec(head) ?? /"id":\s*(\d{1,15}|"[\w.:-]*")\s*\}\s*$/.exec(tail);
  const id = match?.[1];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}

export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;

  private chunks: Buffer[] = [];
  private bytes = 0;
  /** The start of a line that is being skipped. */
  private skipped: string | undefined;
  private readonly unanswered = new Set<unknown>();
  private readonly events = new EventEmitter();

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly mostBytes: number,
  ) {}

  async start(): Promise<void> {
    this.input.on("data", (chunk: Buffer) => this.receive(chunk)).on("end", () => this.endLine());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.write(message);
    if (!("method" in message)) this.settle(message.id);
  }

  /** Resolves once every request so far has its answer. */
  async answered(): Promise<void> {
    if (this.unanswered.size > 0) await once(this.events, "idle");
  }

  async close(): Promise<void> {
    this.input.destroy();
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.append(chunk.subarray(start, end));
      this.endLine();
    }
    this.append(chunk.subarray(start));
  }

  private append(part: Buffer): void {
    this.chunks.push(part);
    this.bytes += part.length;
    if (this.bytes <= this.mostBytes) return;
    const line = Buffer.concat(this.chunks);
    this.skipped ??= line.toString("utf8", 0, EDGE_BYTES);
    this.chunks = [line.subarray(-EDGE_BYTES)];
  }

  private endLine(): void {
    const [line, head] = [new TextDecoder().decode(Buffer.concat(this.chunks)), this.skipped];
    [this.chunks, this.bytes, this.skipped] = [[], 0, undefined];
    if (head !== undefined) {
      const message = `The message has more than ${this.mostBytes} bytes. Split the change.`;
      this.refuse(idNear(head, line), ProtocolErrorCode.InvalidRequest, message);
    } else if (line.trim() !== "") this.deliver(line);
  }

  private deliver(line: string): void {
    let json: { id?: unknown } | null;
    try {
      json = JSON.parse(line);
    } catch {
      return this.refuse(
        null,
        ProtocolErrorCode.ParseError,
        "The line is not JSON. Send one JSON-RPC message on each line.",
      );
    }
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(json);
    } catch {
      return this.refuse(json?.id, ProtocolErrorCode.InvalidRequest, "That is not a JSON-RPC 2.0 message.");
    }
    if ("method" in message) {
      if ("id" in message) this.unanswered.add(message.id);
      else if (message.method === "notifications/cancelled") this.settle(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  private settle(id: unknown): void {
    this.unanswered.delete(id);
    if (this.unanswered.size === 0) this.events.emit("idle");
  }

  private refuse(id: unknown, code: number, message: string): void {
    const isId = typeof id === "string" || typeof id === "number";
    void this.write({ jsonrpc: "2.0", id: isId ? id : null, error: { code, message } });
  }

  private write(message: object): Promise<void> {
    return new Promise((resolve) => this.output.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }
}
