// A whole message to an element tree, with a few named repairs for what devices are known to send.
import { isUtf8 } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Recent } from "../../model/memo.js";
import { LOSSY, XmlError, type XmlElement } from "../../model/xml/element.js";
import { XmlReader } from "../../model/xml/read.js";

const SLICE = 256 * 1024;
/** A repair takes one pass over the whole text, which must not hold up the process. */
const MAX_REPAIRED = 32 * 1024 * 1024;
const MAX_PREAMBLE = 64 * 1024;
const DAMAGE = `\uFFFD${LOSSY}`;

type Repair = (text: string) => string;

/** Junos repeats an attribute of rpc-reply, usually xmlns. */
const dropRepeatedAttributes: Repair = (text) =>
  text.replace(
    /^((?:<\?xml[^<>]*>\s*)?<(?:\w+:)?rpc-reply)(\s[^<>]{0,8000})/,
    (_tag, start: string, attributes: string) => {
      const seen = new Set<string>();
      return (
        start +
        attributes.replace(/\s[\w:.-]+=(?:"[^"]*"|'[^']*')/g, (each) =>
          seen.size < seen.add(each.trim()).size ? each : "",
        )
      );
    },
  );

/** Junos leaves routing-engine open before the ok of a commit. */
const closeRoutingEngine: Repair = (text) =>
  text.replace(/(<commit-(?:check-)?success\/>\s*)(?=<(?:\w+:)?ok\/>)/, "$1</routing-engine>");

const NOT_XML =
  // oxlint-disable-next-line no-control-regex
  /[\0-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));/gi;
const NOT_MARKUP = /<(?![A-Za-z_/!?])|&(?!(?:amp|lt|gt|apos|quot|#\d{1,8}|#x[\dA-Fa-f]{1,8});)/g;
const CDATA = /(<!\[CDATA\[.*?(?:\]\]>|$))/s;

/** Descriptions arrive with control characters, or with `<*>` and `&` unescaped. Such values are marked as lossy. */
const markIllegalCharacters: Repair = (text) =>
  text
    .replace(NOT_XML, DAMAGE)
    .split(CDATA)
    .map((part, index) => (index % 2 ? part : part.replace(NOT_MARKUP, (sign) => `&#${sign.charCodeAt(0)};${LOSSY}`)))
    .join("");

export interface Tolerance {
  /** Only a reply to a read may have its values repaired. */
  readonly isRead: boolean;
  readonly bareCarriageReturns?: boolean | undefined;
}

const MAX_SHARED = 2048;
/** Up to the root's message-id, its digits, and the rest. */
const AROUND_ID = /^(\s*(?:<\?xml[^<>]*>\s*)?<[\w:-]+(?:\s+[\w:-]+="[^"]*")*?\s+message-id=")(\d+)(".*)$/s;

/** The devices of a fleet give the same few short replies, but for the id. */
const recent = new Recent<XmlElement>();

/** Throws XmlError. */
export async function parseMessage(message: Buffer, tolerance: Tolerance): Promise<XmlElement> {
  const [, head, value, rest] = (message.length <= MAX_SHARED && AROUND_ID.exec(message.toString("latin1"))) || [];
  if (value === undefined) return parseAnew(trim(message), tolerance);
  const key = `${tolerance.isRead} ${tolerance.bareCarriageReturns} ${head}${rest}`;
  let reply = recent.get(key);
  if (!reply) recent.set(key, (reply = await parseAnew(trim(message), tolerance)));
  const attributes = reply.attributes.map((each) =>
    each.name === "message-id" && !each.prefix ? { ...each, value } : each,
  );
  return { ...reply, attributes };
}

async function parseAnew(bytes: Buffer, { isRead, bareCarriageReturns = false }: Tolerance): Promise<XmlElement> {
  try {
    return await parse(decode(bytes), bareCarriageReturns);
  } catch (error) {
    if (!(error instanceof XmlError) || bytes.length > MAX_REPAIRED) throw error;
    const text = [...decode(bytes)].join("");
    const repairs = [dropRepeatedAttributes, closeRoutingEngine, ...(isRead ? [markIllegalCharacters] : [])];
    const repaired = repairs.reduce((current, repair) => repair(current), text);
    if (repaired === text) throw error;
    return parse(slices(repaired), bareCarriageReturns);
  }
}

async function parse(pieces: Iterable<string>, bareCarriageReturns: boolean): Promise<XmlElement> {
  const reader = new XmlReader();
  let first = true;
  for (const piece of pieces) {
    if (!first) await nextTurn();
    first = false;
    reader.write(bareCarriageReturns ? piece.replaceAll("\r", "&#13;") : piece);
  }
  return reader.end();
}

function* decode(bytes: Buffer): Generator<string> {
  const valid = isUtf8(bytes);
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + SLICE;
    for (let back = 0; back < 3 && isContinuation(bytes[end]); back++) end--;
    const text = bytes.toString("utf8", start, end);
    yield valid ? text : text.replaceAll("\uFFFD", DAMAGE);
  }
}

function isContinuation(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}

function* slices(text: string): Generator<string> {
  for (let at = 0; at < text.length; at += SLICE) yield text.slice(at, at + SLICE);
}

/** Devices pad messages with white space and NULs, and print comments and banners ahead of the XML declaration. */
function trim(message: Buffer): Buffer {
  let end = message.length;
  while (end > 0 && message[end - 1]! <= 0x20) end--;
  const head = message.subarray(0, Math.min(end, MAX_PREAMBLE));
  let start = Math.max(0, head.indexOf("<"));
  while (head.toString("latin1", start, start + 4) === "<!--") {
    const close = head.indexOf("-->", start);
    const next = close < 0 ? -1 : head.indexOf("<", close);
    if (next < 0) break;
    start = next;
  }
  return message.subarray(start, end);
}
