// The constraints of a whole configuration, refused as in RFC 7950 sections 8.3 and 15.
import { isDeepStrictEqual } from "node:util";
import { applyEdits } from "../lib/model/data/draft.js";
import { formatPath, nodeAt } from "../lib/model/data/path.js";
import { getAt } from "../lib/model/data/select.js";
import type { Tree } from "../lib/model/data/tree.js";
import type { Model } from "../lib/model/schema.js";
import { accessibleTree } from "../lib/model/validate/accessible-tree.js";
import { Checker, type Violation } from "../lib/model/validate/constraint.js";
import { checkSubtree } from "../lib/model/validate/whole.js";
import { RpcError, type ErrorTag } from "./rpc-error.js";

/** Any other violation is an operation-failed. */
const ERROR_TAGS: Record<string, ErrorTag> = {
  "instance-required": "data-missing",
  "missing-choice": "data-missing",
  "missing-element": "missing-element",
  "when-violation": "unknown-element",
};

/** Throws an AggregateError of RpcErrors, for the violations that `tolerated` does not have as well. */
export function checkConstraints(model: Model, config: Tree, tolerated?: Tree): void {
  const violationsIn = (tree: Tree): Violation[] => checkSubtree(accessibleTree(model.root, tree), new Checker());
  const identify = ({ path, message }: Violation): string => formatPath(path) + message;
  const violations = violationsIn(config);
  const old = new Set(tolerated && violations.length > 0 ? violationsIn(tolerated).map(identify) : []);
  refuse(
    model,
    violations.filter((violation) => !old.has(identify(violation))),
  );
}

/** An edit deletes the nodes whose when it makes false, and may not write such a node. */
export function dropInapplicable(model: Model, before: Tree, after: Tree): Tree {
  const violations = checkSubtree(accessibleTree(model.root, after), new Checker(), ({ kind }) => kind === "when");
  if (violations.length === 0) return after;
  refuse(
    model,
    violations.filter(({ path }) => !isDeepStrictEqual(getAt(before, path), getAt(after, path))),
  );
  const removals = violations.map(({ path }) => ({ operation: "remove" as const, path }));
  return dropInapplicable(model, before, applyEdits(model, after, removals));
}

function refuse(model: Model, violations: readonly Violation[]): void {
  if (violations.length === 0) return;
  const errors = violations.map(({ tag, message, path }) => {
    // A choice has no path of its own, so it is reported at its parent.
    const isChoice = tag === "missing-element" && nodeAt(model, path).children.length > 0;
    const appTag = isChoice ? "missing-choice" : tag;
    return new RpcError(ERROR_TAGS[appTag] ?? "operation-failed", message, { appTag, path });
  });
  throw new AggregateError(errors, violations[0]?.message);
}
