// An operation as the text of an rpc message (RFC 6241 section 4.1).
import { attribute, element, XmlError, type XmlElement } from "../../model/xml/element.js";
import { writeXml } from "../../model/xml/write.js";
import { DeviceError } from "../device-error.js";
import { XML_DECLARATION } from "./hello.js";
import { BASE } from "./names.js";

const MAX_REMEMBERED = 256;
const MAX_REMEMBERED_LENGTH = 32_768;

// A change to a fleet sends each device the same few requests, and writing one costs more than parsing its reply.
const remembered = new Map<string, string>();

export function rpcText(operation: XmlElement, id: number, elementPrefix = false): string {
  const key = JSON.stringify([operation, elementPrefix]);
  let text = remembered.get(key);
  if (text === undefined) {
    const rpc = element(BASE, "rpc", [operation], { attributes: [attribute("message-id", "")] });
    text =
      XML_DECLARATION + encodable(() => writeXml(rpc, elementPrefix ? { prefix: "nc", namespace: BASE } : undefined));
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    if (key.length <= MAX_REMEMBERED_LENGTH) remembered.set(key, text);
  }
  return text.replace('message-id=""', `message-id="${id}"`);
}

/** Data that XML cannot carry is refused before anything is sent. */
export function encodable<Result>(encode: () => Result): Result {
  try {
    return encode();
  } catch (error) {
    throw error instanceof XmlError ? new DeviceError("unsupported", `Nothing was sent: ${error.message}.`) : error;
  }
}
