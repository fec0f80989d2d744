// Changes as people and agents see them, with secrets hidden.
import { isSecret, redact, REDACTED } from "../../model/annotations/secret.js";
import { type Change, reorders } from "../../model/data/diff.js";
import { formatPath, type InstancePath, nodeAt, type Step } from "../../model/data/path.js";
import type { Data, Json } from "../../model/data/tree.js";
import { lineage } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import type { Delta } from "./report.js";

const MOST_IN_A_SENTENCE = 200;

/** A key can be a secret too, as an SNMP community is. */
export function showPath({ root }: Pick<Model, "root">, path: InstancePath): string {
  const steps = Array.from(lineage(root, path), ({ node }, depth): Step => {
    const keys = Object.entries(path[depth]?.keys ?? {}).map(([name, value]) => [
      name,
      isSecret(node.child(name) ?? node) ? REDACTED : value,
    ]);
    return { member: node.member, keys: Object.fromEntries(keys) };
  });
  return formatPath(steps);
}

export function showData(model: Model, path: InstancePath, data: Data | undefined): Json {
  return data === undefined ? null : redact(nodeAt(model, path), data);
}

export function deltaOf(model: Model, { path, before, after, order }: Change): Delta {
  return {
    path: showPath(model, path),
    before: showData(model, path, before),
    after: showData(model, path, after),
    ...(order && { order }),
  };
}

/** An order that only follows from entries coming and going is no news. */
export function isNews(model: Model, change: Change): boolean {
  return !change.order || reorders(model, change);
}

export function brief(value: Json): string {
  const text = value === null ? "absent" : JSON.stringify(value);
  return text.length > MOST_IN_A_SENTENCE ? `${text.slice(0, MOST_IN_A_SENTENCE)}…` : text;
}

export function describeChange(model: Model, change: Change): string {
  const { path, before, after, order } = deltaOf(model, change);
  return `${order ? "the order of " : ""}${path} was ${brief(before)} and is ${brief(after)}`;
}
