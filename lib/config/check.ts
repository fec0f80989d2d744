// Checks the configuration's data and words what is wrong. Values are never repeated: one may be a password.
import { createRequire } from "node:module";
import type { ErrorObject } from "ajv";
import { validate } from "./config.validator.js";
import { configSchema } from "./schema.js";
import type { Problem } from "./yaml.js";

/** `naim://schema/…` and `naim://devices` are resources of their own. */
const RESERVED_NAMES = new Set(["schema", "devices"]);

export const SECRET_KEY = /^(?:ssh_|key_)?(jump_)?(passphrase|password|passwd|pass|secret)(?![\w-])/;

const FILLED_IN = "filled in, or left out";

const TYPE_NAMES: Record<string, string> = {
  object: "a mapping of key: value",
  array: "a list, such as [a, b]",
  string: "text (put it in quotes if it looks like a number)",
  boolean: "true or false",
  integer: "a whole number, without quotes",
  number: "a number, without quotes or unit",
};

/** Everything that is wrong with the data. Fills in the defaults. */
export function checkSettings(data: unknown): Problem[] {
  if (isMapping(data)) dropEmptySections(data);
  validate(data);
  const problems = (validate.errors ?? []).filter(({ keyword }) => keyword !== "propertyNames").map(explain);
  if (!isMapping(data) || !isMapping(data.devices)) return problems;
  return [...problems, ...checkNames(data.devices), ...checkGroups(data.defaults, data.devices)];
}

/** YAML reads a section whose lines are all commented out as null. */
function dropEmptySections(data: Record<string, unknown>): void {
  for (const [key, { type }] of Object.entries(configSchema.properties)) {
    if (type !== "string" && data[key] === null) delete data[key];
  }
}

function* checkNames(devices: Record<string, unknown>): Generator<Problem> {
  const seen = new Map<string, string>();
  for (const name of Object.keys(devices)) {
    // Clients may change the letter case of a URI's host (RFC 3986 section 3.2.2).
    const folded = name.toLowerCase();
    const problem = (fault: string): Problem => ({
      path: ["devices", name],
      inKey: true,
      message: `The device name ${JSON.stringify(name)} ${fault}. Choose another, and put the address in host.`,
    });
    if (RESERVED_NAMES.has(folded)) yield problem("is reserved");
    if (seen.has(folded)) yield problem(`differs from ${JSON.stringify(seen.get(folded))} only in letter case`);
    seen.set(folded, name);
  }
}

/** "Edge" beside "edge" would silently leave a device out of a change to the group. */
function* checkGroups(defaults: unknown, devices: Record<string, unknown>): Generator<Problem> {
  const owners = Object.entries(devices).map(([name, settings]) => ({ path: ["devices", name], settings }));
  const spellings = new Map<string, string>();
  for (const { path, settings } of [{ path: ["defaults"], settings: defaults }, ...owners]) {
    if (!isMapping(settings) || !Array.isArray(settings.groups)) continue;
    for (const [index, group] of settings.groups.map(String).entries()) {
      const first = spellings.get(group.toLowerCase()) ?? group;
      spellings.set(group.toLowerCase(), first);
      const message = "This group differs from an earlier one only in letter case. Spell them alike.";
      if (first !== group) yield { path: [...path, "groups", String(index)], message };
    }
  }
}

function explain(error: ErrorObject): Problem {
  const path = error.instancePath
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (error.keyword === "additionalProperties") {
    const key = String(error.params.additionalProperty);
    return { path: [...path, key], inKey: true, message: explainUnknownKey(key, error) };
  }
  if (error.propertyName !== undefined) {
    const message = `A device name must be ${expectation(error)}. Choose another, and put the address in host.`;
    return { path: [...path, error.propertyName], inKey: true, message };
  }
  const subject = path.join(".").replaceAll(/\p{C}/gu, "?") || "The configuration";
  return { path, message: `${subject} must be ${expectation(error)}.` };
}

function expectation({ keyword, params, parentSchema, data, message = "" }: ErrorObject): string {
  if (data === null) return FILLED_IN;
  switch (keyword) {
    case "type":
      return TYPE_NAMES[String([params.type].flat()[0])] ?? String(params.type);
    case "pattern":
      return parentSchema?.description ?? `text that matches ${params.pattern}`;
    case "enum":
      return `one of ${(params.allowedValues as unknown[]).join(", ")}`;
    case "const":
      return JSON.stringify(params.allowedValue);
    case "exclusiveMinimum":
      return `more than ${params.limit}`;
    case "minItems":
    case "minLength":
      return FILLED_IN;
    case "minimum":
      return `at least ${params.limit}`;
    case "maximum":
      return `at most ${params.limit}`;
    default:
      return `changed: it ${message}`;
  }
}

function explainUnknownKey(key: string, { data, parentSchema }: ErrorObject): string {
  const [, jump = "", secret] = SECRET_KEY.exec(key.toLowerCase()) ?? [];
  if (secret) {
    const stem = secret === "passphrase" ? secret : `${jump}password`;
    return `A secret does not belong in this file. Say where it is with ${stem}_env, ${stem}_file or ${stem}_command.`;
  }
  const known = Object.keys(parentSchema?.properties ?? {});
  const nearest = nearestKey(key, known, 2) ?? containingKey(key, known);
  if (nearest) return `Unknown setting ${JSON.stringify(key)}. Did you mean "${nearest}"?`;
  // A key with no value may be the rest of a password, as in {password: abc,def}.
  const isWord = /^[\w-]{1,40}$/.test(key) && isMapping(data) && data[key] !== null;
  return `Unknown setting${isWord ? ` "${key}"` : ""}. The settings here are ${known.join(", ")}.`;
}

/** The known key that is at most `slips` letters away, two swapped letters counting as one slip. */
export function nearestKey(key: string, known: string[], slips: number): string | undefined {
  const { closest, distance } = createRequire(import.meta.url)(
    "fastest-levenshtein",
  ) as typeof import("fastest-levenshtein");
  const typed = key.toLowerCase();
  const letters = (word: string): string => word.split("").sort().join("");
  const nearest = closest(typed, known);
  return distance(typed, nearest) <= slips ? nearest : known.find((each) => letters(each) === letters(typed));
}

function containingKey(key: string, known: string[]): string | undefined {
  const typed = key.toLowerCase();
  return known.find((each) => typed.length > 2 && (each.includes(typed) || typed === `${each}name`));
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
