// What a write makes of a configuration.
import { isDeepStrictEqual } from "node:util";
import type { Draft } from "../../model/data/draft.js";
import type { Edit } from "../../model/data/edit.js";
import { type InstancePath, nodeAt } from "../../model/data/path.js";
import { subjectsOf, type Write } from "../bind/write.js";
import { fail } from "../errors.js";
import { showPath } from "../report/delta.js";
import type { PlannedWrite } from "./unit.js";

/** The first list entry on the way to `path` that does not exist. */
export function missingEntry(has: (path: InstancePath) => boolean, path: InstancePath): InstancePath | undefined {
  const depth = path.findIndex(({ keys }, index) => keys && !("." in keys) && !has(path.slice(0, index + 1)));
  return depth < 0 ? undefined : path.slice(0, depth + 1);
}

/** Fails unless the target is absent or present, as the operation needs it. */
export function requireTarget(draft: Draft, write: Write, at: string): void {
  for (const path of subjectsOf(write)) {
    const missing = missingEntry((each) => draft.has(each), write.kind === "update" ? path : path.slice(0, -1));
    if (missing)
      fail(
        "invalid_target",
        at,
        `${showPath(write.node.model, missing)} does not exist`,
        missing.length < path.length
          ? "entries above the target that exist. Create that one first, in the same array, or target it and nest these values"
          : 'an existing entry; "create" makes a new one',
      );
    if (write.kind === "create" && draft.has(path)) {
      fail(
        "invalid_target",
        at,
        `${showPath(write.node.model, path)} exists already`,
        'a new target; "update" or "replace" changes an existing one',
      );
    }
    if (write.kind === "delete" && !draft.has(path))
      fail("invalid_target", at, `${showPath(write.node.model, path)} does not exist`, "a target that exists");
  }
}

function placeOf(draft: Draft, { path, insert }: PlannedWrite, at: string): Edit["insert"] {
  if (insert === undefined || insert === "first") return insert;
  const [parent, { member = "" } = {}] = [path.slice(0, -1), path.at(-1)];
  if (insert === "last") return draft.entryBefore([...parent, { member }]) ?? "first";
  const { side, anchor } = insert;
  if (isDeepStrictEqual(anchor, path.at(-1)) || !draft.has([...parent, anchor]))
    fail(
      "invalid_target",
      at,
      `There is no other entry ${showPath({ root: nodeAt(draft.model, parent) }, [anchor]).slice(1)}`,
      "the key of an entry in the same list",
    );
  return side === "after" ? anchor : (draft.entryBefore([...parent, anchor]) ?? "first");
}

export function project(draft: Draft, write: PlannedWrite, pointer: string): void {
  const operation = write.kind === "update" ? "merge" : write.kind;
  draft.apply({
    operation,
    path: write.path,
    value: write.value,
    insert: placeOf(draft, write, `${pointer}/insert`),
  });
}
