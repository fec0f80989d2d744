// Words as a search compares them.

const STOP_WORDS = new Set(
  "a an the of for to in on at by is are be and or with from this that it its how do i what which my set show change configure".split(
    " ",
  ),
);

/** What vendors and engineers call the same thing. A phrase is written joined, as adjacent words are also indexed. */
const SYNONYMS = [
  "neighbor neighbour peer",
  "acl accesslist filter firewall",
  "ace entry rule term",
  "enable enabled disable shutdown shut adminstate",
  "interface port",
  "description descr",
  "auth authentication",
  "password secret key",
  "ip ipv4 inet",
  "ipv6 inet6",
  "address addr",
  "cost metric",
  "as asn autonomoussystem",
  "syslog logging log",
  "vrf networkinstance routinginstance",
  "lag aggregate aggregation",
  "dns resolver nameserver",
  "input in ingress inbound",
  "output out egress outbound",
  "max maximum",
  "min minimum",
  "stats statistics counters",
  "oper operational",
  "admin administrative",
  "status state",
  "time timer interval",
  "reboot restart reload",
  "ospf ospfv2",
].map((group) => group.split(" ").map(stem));

export function stem(word: string): string {
  if (word.length <= 3 || /(ss|us|is)$/.test(word)) return word;
  return word.replace(/ies$/, "y").replace(/(?<=ss|x|ch)es$|s$/, "");
}

function split(text: string): string[] {
  return (
    text
      .replace(/([a-z]{2})([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  );
}

export function wordsOf(text: string): string[] {
  return split(text).map(stem);
}

/** The words, and each adjacent pair joined: `host-name` is also `hostname`. */
export function withPairs(words: readonly string[]): string[] {
  return [...words, ...words.slice(1).map((word, index) => words[index] + word)];
}

export function queryWords(query: string): string[] {
  const words = joinPhrases(split(query));
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return [...new Set((telling.length > 0 ? telling : words).map(stem))];
}

/** "shut down" is one word, and has nothing to do with `link-down`. */
function joinPhrases(words: readonly string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const isPhrase = joined.length > 0 && synonymsOf(stem(joined.at(-1) + word)).length > 0;
    joined.push(isPhrase ? joined.pop() + word : word);
  }
  return joined;
}

export function synonymsOf(word: string): string[] {
  return SYNONYMS.flatMap((group) => (group.includes(word) ? group.filter((other) => other !== word) : []));
}
