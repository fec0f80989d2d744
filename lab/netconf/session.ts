// One NETCONF session: the hellos, then requests one at a time in the order of their arrival (RFC 6241 section 4.5).
import { setTimeout as sleep } from "node:timers/promises";
import { element, XmlError, type XmlElement } from "../../lib/model/xml/element.js";
import { readXml } from "../../lib/model/xml/read.js";
import { writeXml } from "../../lib/model/xml/write.js";
import type { Request, Strike } from "../faults.js";
import type { Router, SessionInfo } from "../router.js";
import { RpcError } from "../rpc-error.js";
import type { Call } from "./call.js";
import { BASE_1_0, BASE_1_1, capabilitiesOf } from "./capabilities.js";
import { Framing } from "./framing.js";
import { BASE, OK, operationOf, rpcError, rpcReply } from "./messages.js";
import { perform, stepName } from "./operations.js";

export interface Transport {
  send(text: string): void;
  /** Closes the channel once all that was sent has gone out. The client then hangs up. */
  close(): void;
  /** Ends the connection with no goodbye. */
  cut(): void;
}

export class NetconfSession {
  readonly #framing = new Framing();
  readonly #info: SessionInfo;
  #work: Promise<void>;
  #greeted = false;
  /** After a hang, the session answers nothing more. */
  #stuck = false;
  #halfOpen = false;

  constructor(
    private readonly router: Router,
    username: string,
    sourceHost: string,
    private readonly transport: Transport,
  ) {
    this.#info = router.openSession(username, sourceHost, () => transport.close());
    this.#work = this.#sendHello();
  }

  receive(bytes: Buffer): void {
    this.#work = this.#work
      .then(() => this.#consume(bytes))
      .catch((error: unknown) => {
        this.#end();
        throw error;
      });
  }

  /** What was sent before the end is still answered, unless a fault holds it up. */
  inputEnded(): void {
    this.#work = this.#work.then(() => this.transportClosed());
  }

  transportClosed(): void {
    if (!this.#halfOpen) this.#end();
  }

  get #listening(): boolean {
    return this.router.sessions.has(this.#info) && !this.#stuck;
  }

  #end(): void {
    this.router.endSession(this.#info);
  }

  async #consume(bytes: Buffer): Promise<void> {
    this.#framing.push(bytes);
    for (let message = this.#nextMessage(); message !== undefined; message = this.#nextMessage()) {
      if (this.#greeted) await this.#answer(message);
      else this.#readHello(message);
    }
  }

  #nextMessage(): string | undefined {
    try {
      return this.#listening ? this.#framing.next() : undefined;
    } catch {
      this.#end();
      return undefined;
    }
  }

  async #sendHello(): Promise<void> {
    const request = { name: "hello", session: this.#info.id, xml: "" };
    const capabilities = capabilitiesOf(this.router).map((uri) => element(BASE, "capability", uri));
    const id = element(BASE, "session-id", String(this.#info.id));
    const early = await this.router.receive(request);
    if (!early) await this.#send(element(BASE, "hello", [element(BASE, "capabilities", capabilities), id]));
    const strike = early ?? (await this.router.faults.strike(request, "after"));
    if (strike && this.#suffer(strike)) this.#end();
  }

  /** A client's hello has no session-id, and shares a base version with ours (section 8.1). */
  #readHello(message: string): void {
    const hello = parse(message);
    const children = hello?.name === "hello" && hello.namespace === BASE ? hello.children : [];
    const offered = children.flatMap((child) => child.children).map(({ text }) => text.trim());
    const { base10, base11 } = this.router.profile;
    this.#framing.chunked = base11 && offered.includes(BASE_1_1);
    const understood = this.#framing.chunked || (base10 && offered.includes(BASE_1_0));
    if (!understood || children.some(({ name }) => name === "session-id")) this.#end();
    this.#greeted = true;
  }

  async #answer(xml: string): Promise<void> {
    const rpc = parse(xml);
    const effects: (() => void)[] = [];
    let content: readonly XmlElement[] | undefined;
    try {
      // malformed-message may not be sent to a base:1.0 client (appendix A).
      if (!rpc) throw new RpcError(this.#framing.chunked ? "malformed-message" : "operation-failed", "Unreadable XML");
      const call: Call = {
        router: this.router,
        session: this.#info,
        base11: this.#framing.chunked,
        operation: operationOf(rpc),
        afterReply: (effect) => void effects.push(effect),
      };
      content = await this.#run(call, { name: stepName(call), session: this.#info.id, xml });
    } catch (error) {
      content = this.#refusal(error);
    }
    if (content) await this.#send(rpcReply(rpc, content));
    for (const effect of effects) effect();
    this.router.enforceAccess();
  }

  /** The content of the reply, or nothing if a fault takes it away. */
  async #run(call: Call, request: Request): Promise<readonly XmlElement[] | undefined> {
    const early = await this.router.receive(request);
    if (early) return this.#suffer(early);
    if (!this.#listening) return undefined;
    let content: readonly XmlElement[];
    try {
      content = perform(call);
    } catch (error) {
      content = this.#refusal(error);
    }
    const late = await this.router.faults.strike(request, "after");
    return late ? this.#suffer(late) : content;
  }

  #suffer({ action, tag }: Strike): readonly XmlElement[] | undefined {
    if (action === "ok-but-ignore") return OK;
    if (action === "refuse") return this.#refusal(new RpcError(tag, "Refused by an injected fault"));
    this.#stuck = true;
    this.#halfOpen = action === "half-open";
    if (action === "half-open" || action === "drop") this.transport.cut();
    if (action === "drop") this.#end();
    if (action === "reboot") this.router.reboot();
    return undefined;
  }

  /** Anything but a refusal is a bug in the lab or in a fault's callback, and must not pass for the device's answer. */
  #refusal(error: unknown): XmlElement[] {
    if (error instanceof AggregateError) return error.errors.flatMap((each) => this.#refusal(each));
    if (error instanceof RpcError) return [rpcError(this.router.model, error)];
    throw error;
  }

  async #send(message: XmlElement): Promise<void> {
    if (this.router.latency > 0) await sleep(this.router.latency);
    if (this.#listening)
      this.transport.send(this.#framing.frame(`<?xml version="1.0" encoding="UTF-8"?>${writeXml(message)}`));
  }
}

function parse(message: string): XmlElement | undefined {
  try {
    return readXml(message.trimStart());
  } catch (error) {
    if (error instanceof XmlError) return undefined;
    throw error;
  }
}
