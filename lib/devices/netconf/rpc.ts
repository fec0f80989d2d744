// Remote procedure calls (RFC 6241 section 4), one in flight at a time.
import { childNamed, element, type XmlElement } from "../../model/xml/element.js";
import { DeviceError } from "../device-error.js";
import type { Exchange } from "../session.js";
import type { Channel } from "./channel.js";
import { BASE } from "./names.js";
import { get } from "./operations.js";
import type { Profile } from "./profiles.js";
import { describeRpcError, isWarning, refusal } from "../refusal.js";
import { rpcErrorsIn } from "./rpc-error.js";
import { rpcText } from "./rpc-text.js";

const MAX_WARNINGS = 100;
const FIRST_NUDGE_MS = 20;
const SIGNS_OF_SUCCESS = ["ok", "commit-success", "load-success", "rpc-error"];

export class RpcClient {
  #nextId = 1;
  #queue: Promise<unknown> = Promise.resolve();
  #warnings: string[] = [];
  readonly transcript: Exchange[] = [];

  constructor(
    private readonly channel: Channel,
    private readonly profile: Profile,
    readonly timeoutMs: number,
  ) {}

  /** The reply's data element. */
  async read(operation: XmlElement): Promise<XmlElement> {
    const reply = await this.call(operation, true);
    const data = childNamed(reply, "data");
    // Nothing at all is how some devices say that nothing matched. Anything else must not pass for that.
    const isEmpty = reply.children.every(({ name }) => name === "ok" || name === "rpc-error");
    if (data ?? isEmpty) return data ?? element(BASE, "data");
    throw new DeviceError(
      "unsupported",
      `The reply to ${operation.name} has no data element. Put the device's NETCONF in its standard mode.`,
    );
  }

  /** Success must be stated, by an ok or by warnings alone: the mere absence of an error proves nothing. */
  async write(operation: XmlElement): Promise<void> {
    if (!statesSuccess(await this.call(operation, false))) throw this.#unknownOutcome(operation);
  }

  /** An operation that answers with ok or with its output. */
  async invoke(operation: XmlElement): Promise<readonly XmlElement[]> {
    const { children } = await this.call(operation, false);
    if (children.length === 0) throw this.#unknownOutcome(operation);
    return children;
  }

  /** The whole reply. Any rpc-error of severity error is thrown. */
  call(operation: XmlElement, isRead: boolean, timeoutMs = this.timeoutMs): Promise<XmlElement> {
    const reply = this.#queue.then(() => this.#send(operation, isRead, timeoutMs));
    this.#queue = reply.then(ignore, ignore);
    return reply;
  }

  /** The message that would be sent next for this operation. */
  show(operation: XmlElement, id = this.#nextId): string {
    return rpcText(operation, id, this.profile.element_prefix);
  }

  warn(warning: string): void {
    if (this.#warnings.length < MAX_WARNINGS) this.#warnings.push(warning);
  }

  takeWarnings(): string[] {
    return this.#warnings.splice(0);
  }

  async #send(operation: XmlElement, isRead: boolean, timeoutMs: number): Promise<XmlElement> {
    const request = this.show(operation);
    const id = String(this.#nextId++);
    const isAnswer = ({ name, attributes }: XmlElement): boolean =>
      // A device that could not parse the request answers with no id.
      name === "rpc-reply" && (attributes.find((each) => each.name === "message-id")?.value ?? id) === id;
    const { name } = operation;
    if (id === "1" && this.profile.sleeps_on_first_rpc) this.#nudgeAfter(FIRST_NUDGE_MS);
    const exchange: Exchange = { request, reply: "none" };
    this.transcript.push(exchange);
    const reply = await this.channel.exchange({
      name,
      request,
      isRead,
      bareCarriageReturns: this.profile.bare_carriage_returns,
      timeoutMs,
      timeoutSetting: "rpc_timeout",
      isAnswer,
    });
    const errors = rpcErrorsIn(reply);
    exchange.reply = errors.length > 0 ? errors : childNamed(reply, "ok") ? "ok" : "data";
    if (!errors.every(isWarning)) throw refusal(name, errors);
    for (const warning of errors) this.warn(`The device warned on ${name}: ${describeRpcError(warning)}`);
    return reply;
  }

  #unknownOutcome({ name }: XmlElement): DeviceError {
    this.channel.close();
    return new DeviceError(
      "lost",
      `The device answered ${name} with neither ok nor an error, so the outcome is unknown.`,
    );
  }

  /** Wakes the device with a read of nothing. Its reply has another id, and so is passed over. */
  #nudgeAfter(ms: number): void {
    setTimeout(() => {
      if (this.#nextId !== 2 || !this.channel.busy) return;
      this.channel.post(this.show(get({ subtree: [] }), 0));
      this.#nudgeAfter(ms * 2);
    }, ms).unref();
  }
}

function ignore(): void {}

function statesSuccess({ children }: XmlElement): boolean {
  return children.some((child) => SIGNS_OF_SUCCESS.includes(child.name) || statesSuccess(child));
}
