// A transaction as Temporal's UI shows it, in Markdown. This goes into Temporal's history, so it is made of
// redacted parts only, never holds what a read found, and is short whatever the size of the change.
import { listNames } from "../errors.js";
import type { Caption } from "../messages.js";
import type { Unit } from "../plan/unit.js";
import { brief } from "./delta.js";
import type { Delta, Report } from "./report.js";

const MOST = { characters: 300, changes: 12, rows: 20, batches: 50 };

interface Changed {
  readonly devices: readonly string[];
  readonly changes: readonly Delta[];
}

/** One short line, free of what could end a code span or turn the text around. */
export function plain(text: string): string {
  const short = text.length > MOST.characters ? `${text.slice(0, MOST.characters)}…` : text;
  return short.replaceAll("`", "'").replace(/[\p{C}\p{Zl}\p{Zp}]/gu, " ");
}

/** Markdown takes nothing in a code span for markup. */
export const code = (text: string): string => `\`${plain(text)}\``;

function diffOf(rows: readonly Changed[]): string {
  const all = rows.flatMap(({ devices, changes }) => changes.map((change) => ({ devices, change })));
  const lines = all.slice(0, MOST.changes).map(({ devices, change: { path, before, after } }) => {
    return `- ${code(path)}: ${code(brief(before))} → ${code(brief(after))} on ${code(listNames(devices, 3))}`;
  });
  if (all.length > MOST.changes) lines.push(`- and ${all.length - MOST.changes} more`);
  return all.length === 0 ? "" : ["**Delta**", ...lines].join("\n");
}

export function planCaption(units: readonly Unit[], delta: readonly Changed[] = []): Caption {
  const batches = new Map<string, Set<string>>();
  for (const { stage, batch, device, role } of units) {
    const place = `${stage}/${batch}`;
    if (role === "compensation" || batches.get(place)?.add(device)) continue;
    if (batches.size < MOST.batches) batches.set(place, new Set([device]));
  }
  const names = Array.from(batches, ([place, devices]) => [place, code(listNames([...devices]))]);
  return { text: diffOf(delta), devices: Object.fromEntries(names) };
}

export function reportCaption({ summary, details }: Report): Caption {
  const steps = Object.values(details);
  const rows = steps.flatMap(({ operation, target, results }) =>
    results.map((result) => ({ ...result, step: `${operation} ${target}` })),
  );
  const lines = rows
    .slice(0, MOST.rows)
    .map(({ status, devices, step }) => `- **${status}** on ${code(listNames(devices))}: ${code(step)}`);
  if (rows.length > MOST.rows) lines.push(`- and ${rows.length - MOST.rows} more`);
  const diff = diffOf(rows.map(({ devices, delta = [] }) => ({ devices, changes: delta })));
  return { text: [code(summary), lines.join("\n"), diff].filter(Boolean).join("\n\n") };
}
