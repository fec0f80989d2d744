// Whether a plan needs a person's approval, and why. policy/default.yaml explains the rules.
import { riskOf } from "../../model/annotations/risk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import type { Outline } from "../messages.js";
import { acts } from "../plan/stages.js";
import type { Unit } from "../plan/unit.js";
import { showPath } from "../report/delta.js";
import type { Policy } from "./policy-schema.js";
import { type Touch, touchesOf } from "./touches.js";

type Rule = Policy["rules"][number];

/** `ipv4-accessList` as ` ipv4 access list `, so that whole words can be looked for. */
function spaced(name: string): string {
  return ` ${name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, " ")
    .trim()} `;
}

function hasName(node: SchemaNode | undefined, phrases: readonly string[]): boolean {
  if (!node?.dataParent) return false;
  // Both ways, since MgmtEth is one word in a rule and two in camel case.
  const words = spaced(node.name) + spaced(node.name.toLowerCase());
  return phrases.some((phrase) => words.includes(phrase)) || hasName(node.dataParent, phrases);
}

function globs(patterns: readonly string[]): RegExp {
  const escaped = patterns.map((pattern) => pattern.replaceAll(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
  return new RegExp(`^(${escaped.join("|")})$`, "is");
}

/** A top-level node, the list that is all that one holds, or the same below a vendor's single root. */
function isTopLevel({ node, path }: Touch, roots: readonly string[]): boolean {
  const depth = path.length - Number(path.length > 1 && roots.includes(path[0]?.member.replace(/.*:/, "") ?? ""));
  return path.every(({ keys }) => !keys) && (depth === 1 || (depth === 2 && node.kind === "list"));
}

function matcher(rule: Rule, roots: readonly string[], devices: number): (touch: Touch) => boolean {
  if (devices <= (rule.more_devices_than ?? -1)) return () => false;
  const phrases = rule.names?.map(spaced);
  const keys = rule.keys && globs(rule.keys);
  const named = new Map<SchemaNode, boolean>();
  const isNamed = (node: SchemaNode): boolean => named.getOrInsertComputed(node, () => hasName(node, phrases ?? []));
  return (touch) =>
    (rule.whole_tree
      ? touch.whole === true && isTopLevel(touch, roots)
      : touch.operation !== "write" || riskOf(touch.node) !== "harmless") &&
    (rule.operations?.includes(touch.operation) ?? true) &&
    (!rule.risk || riskOf(touch.node) === rule.risk) &&
    (!rule.unrestorable || touch.unrestorable === true) &&
    (!phrases || isNamed(touch.node)) &&
    (!keys || touch.path.some((step) => Object.values(step.keys ?? {}).some((key) => keys.test(String(key)))));
}

/** One sentence for each rule that holds the plan, with the first node that it matches. */
export function reasonsToHold(policy: Policy, units: readonly Unit[], open: (hash: string) => Model): string[] {
  const acting = units.filter((unit) => (unit.role === "write" ? unit.changes.length > 0 : acts(unit)));
  const devices = new Set(acting.map(({ device }) => device)).size;
  const unmet = new Map(policy.rules.map((rule) => [rule, matcher(rule, policy.roots ?? [], devices)]));
  const reasons: string[] = [];
  for (const unit of acting) {
    const model = open(unit.model);
    for (const touch of touchesOf(model, unit)) {
      for (const [rule, matches] of unmet) {
        if (!matches(touch)) continue;
        reasons.push(`${rule.reason}: ${showPath(model, touch.path)}`);
        unmet.delete(rule);
      }
    }
  }
  return reasons;
}

/** All that the plan would do, and nothing that varies between two plans for the same data. An approval is bound to it. */
export function substanceOf({ stages, hold }: Outline, units: readonly Unit[]): unknown {
  const effects = units.map((unit) => {
    const effect =
      unit.role === "write"
        ? [unit.datastore, unit.changes, unit.needsSave]
        : unit.role === "call"
          ? acts(unit) && unit.call
          : [unit.remedy, unit.triggers];
    return [unit.stage, unit.device, effect, unit.checks];
  });
  return [hold, stages.map(({ pause, verify }) => [pause, verify]), effects];
}
