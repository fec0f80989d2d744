// Which statement may stand in which (RFC 7950 section 14). YANG 1.0 is held to the wider rules of 1.1.

export interface Rule {
  readonly keyword: string;
  /** For each substatement, whether it may repeat. */
  readonly substatements: ReadonlyMap<string, boolean>;
  readonly argument: "none" | "identifier" | "text";
  /** Whether other statements refer to it by name. */
  readonly defines: boolean;
}

const DOCS = "description reference";
const META = `status ${DOCS}`;
const CONDITIONAL = `when if-feature* ${META}`;
const SHORT_CASES = "container* leaf* leaf-list* list* choice* anydata* anyxml*";
const DATA = `${SHORT_CASES} uses*`;
const SCOPE = `typedef* grouping* ${DATA}`;
const OPERATIONS = "action* notification*";
const BOUNDS = "min-elements max-elements";
const RESTRICTION = `error-message error-app-tag ${DOCS}`;
const BODY = `yang-version import* include* organization contact ${DOCS} revision* extension* feature* identity*
  ${SCOPE} augment* rpc* notification* deviation*`;

const SUBSTATEMENTS: Record<string, string> = {
  module: `namespace prefix ${BODY}`,
  submodule: `belongs-to ${BODY}`,
  import: `prefix revision-date ${DOCS}`,
  include: `revision-date ${DOCS}`,
  "belongs-to": "prefix",
  revision: DOCS,
  extension: `argument ${META}`,
  argument: "yin-element",
  feature: `if-feature* ${META}`,
  identity: `base* if-feature* ${META}`,
  typedef: `type units default ${META}`,
  type: "fraction-digits range length pattern* enum* bit* base* path require-instance type*",
  range: RESTRICTION,
  length: RESTRICTION,
  pattern: `modifier ${RESTRICTION}`,
  enum: `value if-feature* ${META}`,
  bit: `position if-feature* ${META}`,
  must: RESTRICTION,
  when: DOCS,
  grouping: `${META} ${SCOPE} ${OPERATIONS}`,
  container: `must* presence config ${CONDITIONAL} ${SCOPE} ${OPERATIONS}`,
  leaf: `type units must* default config mandatory ${CONDITIONAL}`,
  "leaf-list": `type units must* default* config ${BOUNDS} ordered-by ${CONDITIONAL}`,
  list: `must* key unique* config ${BOUNDS} ordered-by ${CONDITIONAL} ${SCOPE} ${OPERATIONS}`,
  choice: `default config mandatory ${CONDITIONAL} case* ${SHORT_CASES}`,
  case: `${CONDITIONAL} ${DATA}`,
  anydata: `must* config mandatory ${CONDITIONAL}`,
  anyxml: `must* config mandatory ${CONDITIONAL}`,
  uses: `refine* augment* ${CONDITIONAL}`,
  refine: `if-feature* must* presence default* config mandatory ${BOUNDS} ${DOCS}`,
  augment: `${CONDITIONAL} ${DATA} case* ${OPERATIONS}`,
  rpc: `if-feature* ${META} typedef* grouping* input output`,
  action: `if-feature* ${META} typedef* grouping* input output`,
  input: `must* ${SCOPE}`,
  output: `must* ${SCOPE}`,
  notification: `if-feature* must* ${META} ${SCOPE}`,
  deviation: `deviate* ${DOCS}`,
  deviate: `type units must* unique* default* config mandatory ${BOUNDS}`,
};

const DEFINITIONS = ["typedef", "grouping", "identity", "feature", "extension"];
const NAMED = `module submodule import include belongs-to prefix argument bit container leaf leaf-list list choice case
  anydata anyxml rpc action notification`
  .split(/\s+/)
  .concat(DEFINITIONS);

function substatementsOf(keyword: string): Map<string, boolean> {
  const entries = SUBSTATEMENTS[keyword]?.split(/\s+/) ?? [];
  return new Map(entries.map((entry) => [entry.replace("*", ""), entry.endsWith("*")]));
}

function ruleFor(keyword: string): Rule {
  const argument =
    keyword === "input" || keyword === "output" ? "none" : NAMED.includes(keyword) ? "identifier" : "text";
  return { keyword, substatements: substatementsOf(keyword), argument, defines: DEFINITIONS.includes(keyword) };
}

export const RULES: ReadonlyMap<string, Rule> = new Map(
  Object.keys(SUBSTATEMENTS)
    .flatMap((keyword) => [keyword, ...substatementsOf(keyword).keys()])
    .filter((keyword, index, keywords) => keywords.indexOf(keyword) === index)
    .map((keyword) => [keyword, ruleFor(keyword)]),
);
