// Turns JSON or YAML text into data, with no key dropped and no number rounded.
import type { ScalarTag } from "yaml";
import { survivesDouble } from "./numbers.js";
import { UserError } from "./user-error.js";
import { parseYaml } from "./yaml.js";

const MAX_DEPTH = 200;
const MAX_VALUES = 10_000_000;

/** In valid JSON: a string, with its colon if it is a key, or a number long enough to be rounded. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|(-?\d(?:[\d.]{15,}(?:[eE][-+]?\d+)?|[\d.]*[eE][-+]?\d+))/g;

export function parseData(text: string, name: string, tags: ScalarTag[] = []): unknown {
  // JSON is YAML too, but the YAML parser is far slower. It still explains whatever is wrong with a JSON file.
  const json = parseJson(text);
  if (json && countKeys(json.data, name) === json.keysWritten) return json.data;
  const data = parseYaml(text, name, tags);
  countKeys(data, name);
  return data;
}

function parseJson(text: string): { data: unknown; keysWritten: number } | undefined {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return undefined;
  }
  let keysWritten = 0;
  let quoted = "";
  let copied = 0;
  for (const { 1: colon, 2: number, index } of text.matchAll(JSON_TOKEN)) {
    if (colon) keysWritten++;
    if (!number || survivesDouble(number)) continue;
    quoted += `${text.slice(copied, index)}"${number}"`;
    copied = index + number.length;
  }
  return { data: quoted ? JSON.parse(quoted + text.slice(copied)) : data, keysWritten };
}

/** Also refuses data too deep or too large to walk, which a few YAML aliases are enough to make. */
function countKeys(data: unknown, name: string): number {
  let keys = 0;
  let values = 0;
  const walk = (value: unknown, depth: number): void => {
    if (++values > MAX_VALUES) throw new UserError(`${name} holds more than ${MAX_VALUES} values. Split it.`);
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw new UserError(`${name} is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
    const members: unknown[] = Object.values(value);
    if (!Array.isArray(value)) keys += members.length;
    for (const member of members) walk(member, depth + 1);
  };
  walk(data, 1);
  return keys;
}
