import { distance } from "fastest-levenshtein";

// No YANG name is this long, and comparing costs the product of both lengths.
const LONGEST_WORD = 256;

/** The candidates that `word` may be a slip for, best first. A module name in front counts only between equals. */
export function nearest(word: string, candidates: Iterable<string>, most = 3): string[] {
  if (word.length > LONGEST_WORD) return [];
  const wanted = simplified(word);
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, cost: slipCost(wanted, simplified(candidate)) }))
    .filter(({ cost }) => cost < Infinity)
    .sort((a, b) => a.cost - b.cost || distance(word, a.candidate) - distance(word, b.candidate))
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

function simplified(name: string): string {
  return name
    .replace(/^[A-Za-z_][\w.-]*:/, "")
    .toLowerCase()
    .replace(/[-_ ]/g, "");
}

function slipCost(wanted: string, candidate: string): number {
  const [short, long] = wanted.length <= candidate.length ? [wanted, candidate] : [candidate, wanted];
  const edits = distance(wanted, candidate);
  if (short.length >= 3 && long.includes(short)) return Math.min(edits, 1 + edits / long.length);
  if (edits === 2 && wanted.split("").sort().join("") === candidate.split("").sort().join("")) return 1;
  return edits < long.length && edits <= Math.max(1, long.length / 3) ? edits : Infinity;
}
