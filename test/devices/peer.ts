// A NETCONF peer that says exactly what a test tells it to. It shares no code with the driver.
import { readFileSync } from "node:fs";
import type { Device } from "../../lib/config/device-settings.js";
import { startSession } from "../../lib/devices/netconf/open.js";
import { modelFrom } from "../support/model.js";

export const NC = "urn:ietf:params:xml:ns:netconf:base:1.0";
export const SHAPES = "shapes:shapes";
export const model = modelFrom(readFileSync(new URL("yang/shapes.yang", import.meta.url), "utf8"));

export const at = (...steps: (string | { member: string; keys: Record<string, string | number> })[]) =>
  [SHAPES, ...steps].map((step) => (typeof step === "string" ? { member: step } : step));
export const rule = (name: string) => ({ member: "rule", keys: { name } });

export const capability = (name: string) =>
  name.includes("//") || name.startsWith("urn:")
    ? name
    : `urn:ietf:params:netconf:${name.startsWith("base") ? "" : "capability:"}${name}`;
export const USUAL = ["base:1.0", "base:1.1", "candidate:1.0", "confirmed-commit:1.1"];
export const hello = (names = USUAL) =>
  `<hello xmlns="${NC}"><capabilities>${names.map((name) => `<capability>${capability(name).replaceAll("&", "&amp;")}</capability>`).join("")}</capabilities><session-id>7</session-id></hello>`;

/** `ID` stands for the request's message-id. */
export const reply = (body: string) => `<rpc-reply message-id="ID" xmlns="${NC}">${body}</rpc-reply>`;
export const OK = reply("<ok/>");
export const data = (body: string) => reply(`<data><shapes xmlns="urn:example:shapes">${body}</shapes></data>`);
export const rpcError = (fields: Record<string, string>) =>
  `<rpc-error>${Object.entries(fields)
    .map(([name, text]) => `<error-${name}>${text}</error-${name}>`)
    .join("")}</rpc-error>`;
export const refused = (tag: string, more = {}) =>
  reply(rpcError({ type: "protocol", tag, severity: "error", ...more }));

export const chunk = (bytes: Buffer) => Buffer.concat([Buffer.from(`\n#${bytes.length}\n`), bytes]);

export interface Wire {
  readonly id: string;
  /** Frames a message, without sending it. */
  frame(message: string | Buffer): Buffer;
  raw(bytes: string | Buffer): void;
  hangUp(): void;
  readonly closed: () => boolean;
}

export type Answer = string | ((request: string, wire: Wire) => string | void);

export interface Script {
  capabilities?: string[];
  /** In place of the usual hello, without its end marker. */
  hello?: string;
  settings?: Partial<Device>;
}

/** A session whose requests get these answers, in turn. `sent` has every write, and `requests` those after the hello. */
export async function scripted(answers: Answer[], script: Script = {}) {
  const greeting = script.hello ?? hello(script.capabilities);
  const sent: Buffer[] = [];
  const requests: string[] = [];
  let closed = false;
  let deliver: (bytes: Buffer) => void;
  let end: (cause: string) => void;

  function answer(text: string) {
    const chunked = text.startsWith("\n#");
    const request = chunked ? text.slice(text.indexOf("<"), -4) : text.slice(0, -6);
    requests.push(request);
    const id = /message-id="(\d+)"/.exec(request)![1]!;
    const wire: Wire = {
      id,
      frame(message) {
        const bytes = typeof message === "string" ? Buffer.from(message.replace('"ID"', `"${id}"`)) : message;
        return Buffer.concat(chunked ? [chunk(bytes), Buffer.from("\n##\n")] : [bytes, Buffer.from("]]>]]>")]);
      },
      raw: (bytes) => deliver(Buffer.from(bytes)),
      hangUp: () => end("the device closed the connection"),
      closed: () => closed,
    };
    const next = answers.shift() ?? refused("operation-not-supported");
    const message = typeof next === "string" ? next : next(request, wire);
    if (typeof message === "string") wire.raw(wire.frame(message));
  }

  const transport = {
    username: "admin",
    listen: (onData: typeof deliver, onEnd: typeof end) => void ([deliver, end] = [onData, onEnd]),
    close: () => void (closed = true),
    write(bytes: Buffer) {
      const isHello = sent.push(bytes) === 1;
      queueMicrotask(() => (isHello ? deliver(Buffer.from(`${greeting}]]>]]>`)) : answer(bytes.toString())));
    },
  };
  const session = await startSession({ name: "peer", groups: [], ...script.settings }, transport, () => {});
  const operation = (index: number) => requests.at(index)?.replace(/^.*?<rpc [^>]*>|<\/rpc>\s*$/gs, "");
  return {
    session,
    sent,
    requests,
    operation,
    read: (...paths: ReturnType<typeof at>[]) => session.read(model, "running", paths),
  };
}
