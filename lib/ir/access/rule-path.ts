// Paths in roles. They are written once for devices of many models, so they match by name and need no model.
import type { InstancePath } from "../../model/data/path.js";
import { lineage } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { parseText } from "../../model/types/value.js";

interface RuleStep {
  /** Any module if absent. */
  readonly module?: string;
  readonly name: string;
  /** Some or all of a list's keys. */
  readonly keys: Readonly<Record<string, string>>;
}

export type RulePath = readonly RuleStep[];

/** "within": all of the data lies in the rule's subtree. "around": part of it may. */
export type Relation = "within" | "around" | "apart";

const STEP = /\/(?:([\w.-]+):)?([\w.-]+)((?:\[\s*[\w.:-]+\s*=\s*(?:'[^']*'|"[^"]*")\s*\])*)/gy;
const KEY = /\[\s*(?:[\w.-]+:)?([\w.-]+)\s*=\s*(?:'([^']*)'|"([^"]*)")/g;

/** Undefined if the text is not a path. */
export function parseRulePath(text: string): RulePath | undefined {
  const steps = [...text.matchAll(STEP)];
  if (steps.map(([whole]) => whole).join("") !== text.replace(/\/$/, "")) return undefined;
  return steps.map(([, module, name = "", predicates = ""]) => {
    const keys = Array.from(predicates.matchAll(KEY), ([, key, single, double]) => [key, single ?? double]);
    return { module, name, keys: Object.fromEntries(keys) };
  });
}

export const names = (step: RuleStep, node: SchemaNode): boolean =>
  step.name === node.name && (step.module ?? node.module) === node.module;

/** Keys are compared by type, so that another spelling of an address does not get round a rule. */
function hasKey(
  list: SchemaNode,
  keys: NonNullable<InstancePath[number]["keys"]>,
  name: string,
  text: string,
): boolean {
  const leaf = name === "." ? list : list.child(name);
  const parsed = leaf && parseText(leaf, text);
  return String(keys[name]) === String(parsed?.ok ? parsed.value : text);
}

export function relate(model: Model, path: InstancePath, rule: RulePath): Relation {
  let relation: Relation = path.length < rule.length ? "around" : "within";
  for (const { node, path: reached } of lineage(model.root, path.slice(0, rule.length))) {
    const [step, keys] = [rule[reached.length - 1], reached.at(-1)?.keys];
    if (!step || !names(step, node)) return "apart";
    const wanted = Object.entries(step.keys);
    if (keys && !wanted.every(([name, text]) => hasKey(node, keys, name, text))) return "apart";
    if (!keys && wanted.length > 0) relation = "around";
  }
  return relation;
}

/** Whether the rule starts in this model and then names no node or key of it, as a misspelt one does. */
export function isAstray(model: Model, rule: RulePath): boolean {
  const follow = (parent: SchemaNode, [step, ...rest]: RulePath): boolean =>
    !step ||
    parent.dataChildren.some(
      (node) =>
        names(step, node) &&
        Object.keys(step.keys).every((key) => key === "." || node.keys.includes(key)) &&
        follow(node, rest),
    );
  const [first] = rule;
  const startsHere = first?.module
    ? model.module(first.module)?.implemented
    : model.topLevel.some(({ member }) => member.endsWith(`:${first?.name}`));
  return Boolean(startsHere) && !follow(model.root, rule);
}
