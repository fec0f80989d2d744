// Reads the JSON and YAML files that people write: configuration and requests.
import { closeSync, openSync, readSync } from "node:fs";
import { parseData } from "./parse-data.js";
import { UserError } from "./user-error.js";

const MAX_MIB = 64;
const STDIN = 0;

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path.",
  EISDIR: "it is a folder. Name a file.",
  EACCES: "permission denied. Check the file's owner and mode.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8.",
};

/** The data in a JSON or YAML file, or in standard input for `-`. A number that a double would round stays a string. */
export function readDataFile(file: string): unknown {
  const data = parseData(readText(file), nameOf(file));
  if (data === null) throw new UserError(`${nameOf(file)} is empty. It should hold JSON or YAML.`);
  return data;
}

export function readText(file: string): string {
  let descriptor = STDIN;
  try {
    if (file !== "-") descriptor = openSync(file, "r");
    return new TextDecoder("utf-8", { fatal: true }).decode(readBounded(descriptor));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new UserError(`Cannot read ${nameOf(file)}: ${CAUSES[code] ?? message}`);
  } finally {
    if (descriptor !== STDIN) closeSync(descriptor);
  }
}

function nameOf(file: string): string {
  return file === "-" ? "standard input" : file;
}

/** A pipe has no size to ask for. Pages of the buffer that are never written cost nothing. */
function readBounded(descriptor: number): Uint8Array {
  const buffer = Buffer.allocUnsafeSlow(MAX_MIB * 2 ** 20 + 1);
  for (let length = 0; length < buffer.length;) {
    const count = readSync(descriptor, buffer, length, buffer.length - length, null);
    if (count === 0) return buffer.subarray(0, length);
    length += count;
  }
  throw new Error(`it is larger than ${MAX_MIB} MiB. Split it.`);
}
