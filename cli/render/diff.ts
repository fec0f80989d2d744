import { count, type Delta } from "../../lib/ir/report/report.js";
import type { Json } from "../../lib/model/data/tree.js";
import { type Line, paint, type Span, type Tone } from "../terminal/lines.js";

const FEW = 5;

/** Every name is given, since a person may be about to agree to a change on them. */
export function deviceNames(devices: readonly string[]): Span {
  return paint("cyan", `${devices.length > FEW ? `${count(devices.length, "device")}: ` : ""}${devices.join(", ")}`);
}

export const jsonLines = (value: Json): string[] => JSON.stringify(value, null, 2).split("\n");

function side(tone: Tone, sign: string, value: Json): Line[] {
  return value === null ? [] : jsonLines(value).map((line) => paint(tone, `${sign} ${line}`));
}

export function diffLines(changes: readonly Delta[]): Line[] {
  return changes.flatMap(({ path, before, after, order }) => [
    order ? `the order of ${path}` : path,
    ...side("red", "-", before),
    ...side("green", "+", after),
  ]);
}
