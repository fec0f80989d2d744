// Scores every node against a query, in one pass over the index.
import type { Column, SearchIndex } from "./search-index.js";
import { synonymsOf } from "./words.js";

/** What a word of the query is worth, by where it is found. */
const WORTH = { name: 1, path: 0.97, value: 0.6, description: 0.5, descriptionAbove: 0.2 };
const SYNONYM = 0.85;
const PREFIX = 0.55;
/** For a name that the query covers whole, so that "hold time" prefers hold-time to minimum-hold-time. */
const WHOLE_NAME = 0.6;
/** For the query's last word at the end of the name: English puts the thing that is meant last. */
const HEAD_WORD = 0.25;
/** The cost of each ancestor that the query does not mention, and of each word in its name. */
const DETOUR = { node: 0.13, word: 0.02 };
/** For a word that is a whole name on the path: "vlan id" is the vlan-id below `vlan` sooner than any other. */
const TOPIC = 0.3;
/** The cost of each word of the query that is found nowhere on the way to the node. */
const MISSING = 0.5;

type Forms = ReadonlyMap<string, number>;

/** The indexed words that can stand for each word of the query, and how well. */
export function formsOf(index: SearchIndex, words: readonly string[]): Forms[] {
  const vocabulary = [...index.names.textsWith.keys(), ...index.values.textsWith.keys()];
  return words.map((word, position) => {
    const pairs = [(words[position - 1] ?? "") + word, word + (words[position + 1] ?? "")];
    const longer = word.length < 4 ? [] : vocabulary.filter((other) => other.startsWith(word));
    return new Map([
      ...longer.map((form) => [form, PREFIX] as const),
      ...[word, ...pairs].flatMap(synonymsOf).map((form) => [form, SYNONYM] as const),
      ...[word, ...pairs].map((form) => [form, 1] as const),
    ]);
  });
}

/** How well each text of a column matches each word of the query, at `text * words + word`. */
function matches(column: Column, forms: readonly Forms[]): Float32Array {
  const quality = new Float32Array(column.words.length * forms.length);
  forms.forEach((ofWord, word) => {
    for (const [form, worth] of ofWord) {
      for (const text of column.textsWith.get(form) ?? []) {
        quality[text * forms.length + word] = Math.max(quality[text * forms.length + word]!, worth);
      }
    }
  });
  return quality;
}

/** The share of each name's words that the query has. */
function coverage(names: Column, forms: readonly Forms[]): Float32Array {
  const best = new Map<string, number>();
  for (const [form, worth] of forms.flatMap((ofWord) => [...ofWord]))
    best.set(form, Math.max(best.get(form) ?? 0, worth));
  return Float32Array.from(names.words, (words) => {
    const covered = words.map((word, at) =>
      Math.max(best.get(word) ?? 0, best.get(words[at - 1] + word) ?? 0, best.get(word + words[at + 1]) ?? 0),
    );
    return covered.reduce((sum, worth) => sum + worth, 0) / Math.max(words.length, 1);
  });
}

/** `inName` shared out among a name's words, or among the query's if it joins several, as `nexthop` does. */
function topicWorths(names: Column, inName: Float32Array, count: number): Float32Array {
  return inName.map((worth, at) => {
    if (worth === 0) return 0;
    const name = Math.floor(at / count);
    const matched = inName.subarray(name * count, (name + 1) * count).filter(Boolean).length;
    return worth / Math.max(names.words[name]!.length, matched);
  });
}

function headWorth(words: readonly string[], lastOfQuery: Forms): number {
  return Math.max(lastOfQuery.get(words.at(-1) ?? "") ?? 0, lastOfQuery.get(words.slice(-2).join("")) ?? 0);
}

/** Each node's score, and how many words it lacks. It scores zero with no word of its own, or with under half. */
export function score(index: SearchIndex, forms: readonly Forms[]): { scores: Float32Array; missing: Uint8Array } {
  const { names, descriptions, values, depths, handicaps, wrappers } = index;
  const [inName, inDescription, inValue] = [
    matches(names, forms),
    matches(descriptions, forms),
    matches(values, forms),
  ];
  const covered = coverage(names, forms);
  const asTopic = topicWorths(names, inName, forms.length);
  const heads = names.words.map((words) => headWorth(words, forms.at(-1)!));
  const count = forms.length;
  const scores = new Float32Array(depths.length);
  const missing = new Uint8Array(depths.length);
  // Rows by depth: what the ancestors of the current node give for each word, as a word and as a topic,
  // and what their detours cost.
  const above: number[] = Array.from({ length: count }, () => 0);
  const topics = [...above];
  const detours = [0];

  for (let node = 0; node < depths.length; node++) {
    const [depth, name] = [depths[node]!, names.ofNode[node]!];
    const [description, value] = [descriptions.ofNode[node]!, values.ofNode[node]!];
    let [total, found, own] = [0, 0, 0];
    for (let word = 0; word < count; word++) {
      const named = inName[name * count + word]!;
      const described = inDescription[description * count + word]!;
      const inherited = above[depth * count + word]!;
      const here = Math.max(
        named * WORTH.name,
        described * WORTH.description,
        inValue[value * count + word]! * WORTH.value,
      );
      above[(depth + 1) * count + word] = Math.max(inherited, named * WORTH.path, described * WORTH.descriptionAbove);
      const topic = Math.max(topics[depth * count + word]!, asTopic[name * count + word]!);
      topics[(depth + 1) * count + word] = topic;
      total += Math.max(here, inherited) + TOPIC * topic;
      own += here;
      if (here > 0 || inherited > 0) found++;
    }
    const detour = wrappers[node] ? 0 : DETOUR.node + DETOUR.word * names.words[name]!.length;
    detours[depth + 1] = detours[depth]! + detour * (1 - covered[name]!);
    if (own === 0 || found * 2 < count) continue;
    missing[node] = count - found;
    const bonus = WHOLE_NAME * covered[name]! + HEAD_WORD * heads[name]!;
    scores[node] = Math.exp(total + bonus - MISSING * (count - found) - detours[depth]! - handicaps[node]!);
  }
  return { scores, missing };
}
