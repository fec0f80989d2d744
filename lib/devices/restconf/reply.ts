// What a reply says: its JSON, or its errors (RFC 8040 section 7, RFC 8072 section 2.3).
import { isUtf8 } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isTree, memberOf, type Data, type Tree } from "../../model/data/tree.js";
import { LOSSY } from "../../model/xml/element.js";
import { MAX_DEPTH, MAX_ELEMENTS } from "../../model/xml/read.js";
import { DeviceError, type RpcError } from "../device-error.js";
import { plainLine, refusal } from "../refusal.js";

export const YANG_JSON = "application/yang-data+json";

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

const BYTES_PER_TURN = 4 * 2 ** 20;
const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;

/** Servers send a list of one entry as an object, too. */
export function listOf(data: Data | undefined): readonly Data[] {
  return Array.isArray(data) ? (data as Data[]) : data === undefined ? [] : [data];
}

/** A member of a protocol message, with or without its module. */
export function field(parent: Data | undefined, name: string): Data | undefined {
  if (!isTree(parent)) return undefined;
  return memberOf(parent, Object.keys(parent).find((member) => member.endsWith(`:${name}`)) ?? name);
}

export function textOf(parent: Data | undefined, name: string): string | undefined {
  const value = field(parent, name);
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}

const mediaTypeOf = ({ headers }: Reply): string => headers["content-type"]?.split(";")[0]!.trim().toLowerCase() ?? "";
const isJson = (reply: Reply): boolean => [YANG_JSON, "application/json"].includes(mediaTypeOf(reply));

function otherDialect(reply: Reply): DeviceError {
  const type = plainLine(mediaTypeOf(reply)) || "no media type";
  const draft = /yang\.(data|api|errors|collection)/.test(type) ? ", a draft of RESTCONF from before RFC 8040" : "";
  return new DeviceError(
    "unsupported",
    `The device answers with ${type}${draft} (HTTP ${reply.status}), and naim needs ${YANG_JSON}. Reach it by NETCONF.`,
  );
}

export async function jsonOf(reply: Reply): Promise<Tree> {
  if (reply.body.length === 0) return {};
  if (!isJson(reply)) throw otherDialect(reply);
  await requireBounded(reply.body);
  const json = parse(reply.body);
  if (isTree(json)) return json;
  throw new DeviceError("lost", "The device's reply is not a well-formed JSON object.");
}

function parse(bytes: Buffer): unknown {
  const text = new TextDecoder().decode(bytes);
  try {
    return JSON.parse(isUtf8(bytes) ? text : text.replaceAll("\uFFFD", LOSSY));
  } catch {
    return undefined;
  }
}

/** JSON.parse cannot be stopped, so what it would build is measured first. */
async function requireBounded(bytes: Buffer): Promise<void> {
  const scan = { at: 0, depth: 0, values: 0, inString: false };
  while (scan.at < bytes.length) {
    if (scan.at > 0) await nextTurn();
    for (const end = Math.min(bytes.length, scan.at + BYTES_PER_TURN); scan.at < end; scan.at++) {
      const byte = bytes[scan.at];
      if (byte === QUOTE) scan.inString = !scan.inString;
      else if (scan.inString) scan.at += Number(byte === BACKSLASH);
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) scan.depth--;
      else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        if (byte !== COMMA) scan.depth++;
        if (scan.depth > MAX_DEPTH || ++scan.values > MAX_ELEMENTS)
          throw new DeviceError("lost", `The reply nests deeper than ${MAX_DEPTH} or has over ${MAX_ELEMENTS} values.`);
      }
    }
  }
}

export async function errorsOf(reply: Reply): Promise<RpcError[]> {
  const json = await jsonOf(reply).catch(() => undefined);
  const status = field(json, "yang-patch-status");
  const holders = [json, status, ...listOf(field(field(status, "edit-status"), "edit"))];
  return holders
    .flatMap((holder) => listOf(field(field(holder, "errors"), "error")))
    .map((error) => ({
      type: textOf(error, "error-type"),
      tag: textOf(error, "error-tag"),
      severity: "error",
      appTag: textOf(error, "error-app-tag"),
      path: textOf(error, "error-path"),
      message: textOf(error, "error-message"),
    }));
}

/** The error for a reply that is no success. */
export async function failureOf(what: string, reply: Reply): Promise<DeviceError> {
  const { status } = reply;
  if (status >= 300 && status < 400)
    return new DeviceError(
      "unsupported",
      `The device redirects (HTTP ${status}), which naim never follows. Check host, port and restconf_root.`,
    );
  if (status === 406 || mediaTypeOf(reply).includes("yang.")) return otherDialect(reply);
  const errors = await errorsOf(reply);
  if (errors.length > 0) return refusal(what, errors);
  if (status === 429 || status === 503) return new DeviceError("busy", `The device is too busy (HTTP ${status}).`);
  // A web server in front of the device gives these when the device is slow, and the request may yet take effect.
  if (status >= 500 && status !== 501) return new DeviceError("lost", `No answer to ${what}, only HTTP ${status}.`);
  return new DeviceError("refused", `The device refused ${what}: HTTP ${status}.`);
}

export async function requireSuccess(what: string, reply: Reply): Promise<Reply> {
  if (isSuccess(reply)) return reply;
  throw await failureOf(what, reply);
}

/** A missing resource is a 404 (RFC 8040 section 4.3), or on some devices a 204. A web server's own 404 page proves nothing. */
export async function contentOf(reply: Reply): Promise<Tree | undefined> {
  if (reply.status === 204 || (reply.status === 404 && !/yang\.|html/.test(mediaTypeOf(reply)))) return undefined;
  return jsonOf(await requireSuccess("a read", reply));
}
