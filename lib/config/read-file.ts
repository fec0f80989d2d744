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

/** In pieces, because a pipe has no size to ask for. */
function readBounded(descriptor: number): Uint8Array {
  const buffer = Buffer.allocUnsafe(2 ** 16);
  const pieces: Buffer[] = [];
  for (let length = 0; length <= MAX_MIB * 2 ** 20;) {
    const count = readWaiting(descriptor, buffer);
    if (count === 0) return Buffer.concat(pieces);
    pieces.push(Buffer.from(buffer.subarray(0, count)));
    length += count;
  }
  throw new Error(`it is larger than ${MAX_MIB} MiB. Split it.`);
}

/** Standard input no longer blocks once anything has touched `process.stdin`. */
function readWaiting(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
