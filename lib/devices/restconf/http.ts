// HTTPS to one device. A request names only a path, and no redirect is followed, so none can go anywhere else.
import { Agent, request } from "node:https";
import { isIPv6 } from "node:net";
import type { SecureContext, TLSSocket } from "node:tls";
import type { Device } from "../../config/device-settings.js";
import { DeviceError } from "../device-error.js";
import { connectTimeoutMs, maxReplyMb, replyTimeoutMs } from "../limits.js";
import type { Exchange } from "../session.js";
import { authorizationOf, connectFailure, loginRefusal } from "./login.js";
import { errorsOf, isSuccess, type Reply, YANG_JSON } from "./reply.js";

/** The alerts with which a server turns a client certificate down. In TLS 1.3 they come after the handshake. */
const CERTIFICATE_ALERT = /ALERT_(CERTIFICATE_|BAD_CERTIFICATE|UNKNOWN_CA|ACCESS_DENIED)/;

export interface Request {
  readonly method: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** With its query, percent-encoded. */
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Sent with no password or token, so a 401 is just an answer. */
  readonly anonymous?: boolean;
}

export function requestText({ method, path, body }: Request): string {
  return `${method} ${path}${body ? `\n${body}` : ""}`;
}

/** A kept connection broke before any answer: the device may just have closed it for being idle. */
class StaleConnection extends DeviceError {}

export class Http {
  readonly origin: string;
  open = true;
  /** How many connections it has made. */
  connections = 0;
  readonly transcript: Exchange[] = [];
  readonly #address: { host: string; port: number };
  readonly #agent: Agent;

  constructor(
    private readonly device: Device,
    secureContext: SecureContext,
    private authorization: string | undefined,
    private readonly onClose: () => void,
  ) {
    const { host = device.name, port = 443, server_name: servername } = device;
    this.#address = { host, port };
    this.origin = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
    this.#agent = new Agent({
      keepAlive: true,
      maxSockets: 1,
      secureContext,
      rejectUnauthorized: true,
      // clixon serves no client that leaves this out.
      ALPNProtocols: ["http/1.1"],
      ...(servername && { servername }),
    });
  }

  /** Any failure but an error status closes the session. */
  async send(message: Request): Promise<Reply> {
    const record: Exchange = { request: requestText(message), reply: "none" };
    this.transcript.push(record);
    try {
      const first = await this.#exchange(message).catch((error: unknown) => {
        if (error instanceof StaleConnection && ["GET", "HEAD"].includes(message.method))
          return this.#exchange(message);
        throw error;
      });
      const reply = first.status === 401 && !message.anonymous ? await this.#withNewSecret(message) : first;
      record.reply = isSuccess(reply) ? (reply.body.length > 0 ? "data" : "ok") : await errorsOf(reply);
      return reply;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    this.#agent.destroy();
    this.onClose();
  }

  /** The secret may have been rotated since the session began. A refused one is not sent again, and nor is an rpc. */
  async #withNewSecret(message: Request): Promise<Reply> {
    const refused = this.authorization;
    this.authorization = await authorizationOf(this.device);
    const reply = this.authorization !== refused && message.method !== "POST" && (await this.#exchange(message));
    if (!reply || reply.status === 401) throw loginRefusal(this.device);
    return reply;
  }

  #exchange({ method, path, headers: own, body, anonymous }: Request): Promise<Reply> {
    if (!this.open) return Promise.reject(new DeviceError("lost", "The session is closed."));
    const { device, authorization, origin } = this;
    const headers = {
      accept: YANG_JSON,
      ...(authorization && !anonymous && { authorization }),
      ...(body !== undefined && { "content-type": YANG_JSON }),
      ...own,
    };
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Reply>((resolve, reject) => {
      const outgoing = request({ ...this.#address, agent: this.#agent, method, path, headers });
      let isSent = false;
      const allow = (ms: number, setting: string): void => {
        clearTimeout(timer);
        const message = `No ${isSent ? "whole reply from" : "TLS connection to"} ${origin} in ${ms / 1000} s (${setting}).`;
        timer = setTimeout(() => reject(new DeviceError(isSent ? "lost" : "unreachable", message)), ms);
      };
      const onConnected = (): void => {
        isSent = true;
        allow(replyTimeoutMs(device), "rpc_timeout");
      };
      allow(connectTimeoutMs(device), "connect_timeout");
      outgoing.on("socket", (socket) => {
        if (outgoing.reusedSocket) return onConnected();
        this.connections++;
        socket.once("secureConnect", onConnected);
      });
      outgoing.on("error", (error: NodeJS.ErrnoException) => {
        const untrusted = Boolean((outgoing.socket as TLSSocket | null)?.authorizationError);
        if (CERTIFICATE_ALERT.test(error.code ?? "")) reject(loginRefusal(device));
        else if (!isSent) reject(connectFailure(origin, error, untrusted));
        else reject(broken(error, outgoing.reusedSocket ? StaleConnection : DeviceError));
      });
      outgoing.on("response", (incoming) => {
        const { statusCode: status = 0, headers } = incoming;
        collect(incoming, maxReplyMb(device)).then((body) => resolve({ status, headers, body }), reject);
      });
      outgoing.end(body);
    }).finally(() => clearTimeout(timer));
  }
}

function broken({ code }: NodeJS.ErrnoException, Kind = DeviceError): DeviceError {
  return new Kind("lost", `The connection broke before the whole reply came (${code}).`);
}

async function collect(stream: AsyncIterable<Buffer>, maxMb: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      if ((size += chunk.length) > maxMb * 2 ** 20) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw broken(error as NodeJS.ErrnoException);
  }
  if (size <= maxMb * 2 ** 20) return Buffer.concat(chunks);
  throw new DeviceError("lost", `The reply is larger than ${maxMb} MiB. Read less, or raise max_reply_mb.`);
}
