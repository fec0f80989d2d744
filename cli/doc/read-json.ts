// Reads strict JSON, fast: a whole configuration can be tens of megabytes, and YAML would pass what RFC 7951 does not.
import { parseData } from "../../lib/config/parse-data.js";
import { readText } from "../../lib/config/read-file.js";
import { UserError } from "../../lib/config/user-error.js";

export function readJson(file: string): unknown {
  const text = readText(file);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote the text, and with it a secret.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new UserError(`${file} is not valid JSON${line}. It should hold a configuration as in RFC 7951.`);
  }
  // JSON.parse drops a repeated member in silence. If there may be one, the careful parser finds and names it.
  if (mostMembersIn(text) > membersIn(data)) parseData(text, file);
  return data;
}

/** Each member has a colon after a quote or white space. So may a string, which only costs time. */
function mostMembersIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf(":"); at >= 0; at = text.indexOf(":", at + 1)) {
    if (text.charCodeAt(at - 1) <= 0x22) count++;
  }
  return count;
}

function membersIn(data: unknown): number {
  let count = 0;
  for (const pending = [data]; pending.length > 0;) {
    const value = pending.pop() as Record<string, unknown>;
    if (Array.isArray(value)) {
      for (const entry of value) if (typeof entry === "object") pending.push(entry);
    } else {
      for (const member in value) {
        count++;
        if (typeof value[member] === "object") pending.push(value[member]);
      }
    }
  }
  return count;
}
