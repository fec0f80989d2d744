// An operation as the text of an rpc message (RFC 6241 section 4.1).
import { memo, Recent } from "../../model/memo.js";
import { attribute, element, XmlError, type XmlElement } from "../../model/xml/element.js";
import { writeXml } from "../../model/xml/write.js";
import { DeviceError } from "../device-error.js";
import { XML_DECLARATION } from "./hello.js";
import { BASE } from "./names.js";

/** A change to a fleet sends each device the same few requests, and writing one costs more than the rest of its trip. */
function writer(prefix?: { prefix: string; namespace: string }): (operation: XmlElement) => string {
  const recent = new Recent<string>();
  return memo((operation) =>
    recent.getOrInsertComputed(JSON.stringify(operation), () => {
      const rpc = element(BASE, "rpc", [operation], { attributes: [attribute("message-id", "")] });
      return XML_DECLARATION + encodable(() => writeXml(rpc, prefix));
    }),
  );
}

const [plain, prefixed] = [writer(), writer({ prefix: "nc", namespace: BASE })];

export function rpcText(operation: XmlElement, id: number, elementPrefix = false): string {
  return (elementPrefix ? prefixed : plain)(operation).replace('message-id=""', `message-id="${id}"`);
}

/** Data that XML cannot carry is refused before anything is sent. */
export function encodable<Result>(encode: () => Result): Result {
  try {
    return encode();
  } catch (error) {
    throw error instanceof XmlError ? new DeviceError("unsupported", `Nothing was sent: ${error.message}.`) : error;
  }
}
