// A write also removes nodes that it does not name: below a deleted or replaced one, and in another case of a choice.
// Their annotations apply too, but which of them exist is known only once the device has been read.
import type { Draft } from "../../model/data/draft.js";
import { nodeAt } from "../../model/data/path.js";
import { walk } from "../../model/data/walk.js";
import { type Guidance, guidedWithin, hasGuidance, removalGuidance } from "../bind/guidance.js";
import type { Bound } from "../bind/operation.js";
import type { Located, Scope } from "../bind/scope.js";
import type { Write } from "../bind/write.js";
import type { IrError } from "../errors.js";
import type { Check } from "../expression.js";
import type { Fleet } from "../fleet.js";
import { writtenBy } from "./footprint.js";
import { factsOf } from "./snapshot.js";

function scopeOf(fleet: Fleet, device: string, errors: IrError[]): Scope {
  return { fleet, device, model: factsOf(fleet, device).schema, errors, warnings: [] };
}

/** The subtrees in which the write may remove something that has guidance. */
function subtreesAtRisk(write: Write): Located[] {
  const { model } = write.node;
  return writtenBy(model, write)
    .map((path) => ({ path, node: nodeAt(model, path) }))
    .filter(({ node }) => guidedWithin(node).length > 0);
}

/** Checks that refer to all that the removals' own checks can refer to, so that it is read in time. */
export function possibleChecks(fleet: Fleet, device: string, write: Write): readonly Check[] {
  const possible = subtreesAtRisk(write).flatMap((subtree) =>
    guidedWithin(subtree.node).map(({ node, path }) => ({ node, path: [...subtree.path, ...path] })),
  );
  return removalGuidance({ ...scopeOf(fleet, device, []), everyEntry: true }, write.kind, possible, "").checks;
}

/** Runs `apply` on the draft, and returns the guidance of what is gone afterwards. */
export function watchRemovals(
  fleet: Fleet,
  device: string,
  { action, intent }: Bound<Write>,
  draft: Draft,
  errors: IrError[],
  apply: () => void,
): Guidance {
  const present = subtreesAtRisk(action).flatMap(({ node, path }) => {
    const data = draft.get(path);
    return data === undefined ? [] : [...walk(node, path, data)].filter((each) => hasGuidance(each.node));
  });
  apply();
  // The target of a delete has had its guidance already.
  const removed = present.filter(
    ({ node, path }) => !(action.kind === "delete" && node === action.node) && !draft.has(path),
  );
  return removalGuidance(scopeOf(fleet, device, errors), action.kind, removed, `${intent.pointer}/target`);
}
