// One device's commit: from its configuration before and after to a checked unit of work.
import { isHarmless } from "../../model/annotations/risk.js";
import { isSecret } from "../../model/annotations/secret.js";
import { type Change, diff } from "../../model/data/diff.js";
import { applyEdits } from "../../model/data/draft.js";
import { formatPath, formatStep, type InstancePath, nodeAt, uniquePaths, wholeList } from "../../model/data/path.js";
import { getAt, pick } from "../../model/data/select.js";
import type { Tree } from "../../model/data/tree.js";
import { walk } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { checkChange } from "../../model/validate/change.js";
import { viewUri } from "../../model/view/uri.js";
import type { Rights } from "../access/rights.js";
import { extentOf } from "../access/territory.js";
import { destinationOf } from "../bind/datastore.js";
import { type IrError, irError } from "../errors.js";
import type { Fleet } from "../fleet.js";
import { showPath } from "../report/delta.js";
import { guardedPaths } from "./footprint.js";
import { factsOf } from "./snapshot.js";
import type { PlannedWrite, WriteWork } from "./unit.js";

/** One operation's share in a commit. */
export interface Part {
  readonly operation: number;
  readonly pointer: string;
  readonly written: readonly InstancePath[];
}

export interface Findings {
  readonly errors: IrError[];
  readonly warnings: string[];
  /** The caller's. A message must not tell of data that they may not read. */
  readonly rights?: Rights;
}

/** The text of `path` and of each path above it. A list counts as being above its entries. */
function prefixes(path: InstancePath): string[] {
  let text = "";
  return path.flatMap((step) => {
    const list = step.keys ? [`${text}/${step.member}`] : [];
    return [...list, (text += `/${formatStep(step)}`)];
  });
}

/** Finds the parts that write at, above or below a path, without going through all of them. */
function partFinder(parts: readonly Part[]): (path: InstancePath) => Part[] {
  const [at, below] = [new Map<string, Part[]>(), new Map<string, Part[]>()];
  const add = (index: Map<string, Part[]>, text: string, part: Part): unknown => index.getOrInsert(text, []).push(part);
  for (const part of parts) {
    for (const path of part.written) {
      add(at, formatPath(path), part);
      for (const prefix of prefixes(path)) add(below, prefix, part);
    }
  }
  return (path) => {
    const found = [...prefixes(path).flatMap((prefix) => at.get(prefix) ?? []), ...(below.get(formatPath(path)) ?? [])];
    return [...new Set(found)].sort((a, b) => a.operation - b.operation);
  };
}

/** The parts that write closest to `path`: a constraint may be broken from a sibling, or from far away. */
function nearestParts(find: (path: InstancePath) => Part[], path: InstancePath, all: readonly Part[]): readonly Part[] {
  for (let depth = path.length; depth > 0; depth--) {
    const found = find(path.slice(0, depth));
    if (found.length > 0) return found;
  }
  return all;
}

/** Judges the configuration that would result. Nodes that the device would drop by itself join the changes. */
export function settle(
  model: Model,
  device: string,
  before: Tree,
  wanted: Tree,
  parts: readonly Part[],
  findings: Findings,
): { after: Tree; changes: Change[] } {
  const changes = diff(model, before, wanted);
  if (changes.length === 0) return { after: wanted, changes };
  const changed = changes.filter(({ order }) => !order).map(({ path }) => path);
  const { violations, unchecked, removed } = checkChange(model, before, wanted, changed);
  const find = violations.length > 0 ? partFinder(parts) : () => [];
  for (const { tag, path, message, expected } of violations) {
    const type = tag === "missing-element" ? "missing_required_field" : "constraint_violation";
    const at = nearestParts(find, path, parts)[0]?.pointer ?? "";
    const territory = findings.rights?.readable(device);
    // A clash names the other entry too.
    const isHidden =
      territory &&
      (tag === "data-not-unique"
        ? extentOf(model, territory, wholeList(path)) !== "all"
        : extentOf(model, territory, path) === "none");
    findings.errors.push(
      isHidden
        ? irError(type, at, "This breaks a constraint on data that your role may not read", "another change")
        : {
            ...irError(type, at, `${showPath(model, path)}: ${message}`, expected),
            view: viewUri(device, nodeAt(model, path)),
          },
    );
  }
  for (const constraint of unchecked) findings.warnings.push(`Left for the device to check: ${constraint}`);
  if (removed.length === 0) return { after: wanted, changes };
  const after = applyEdits(
    model,
    wanted,
    removed.map((path) => ({ operation: "remove", path })),
  );
  return { after, changes: diff(model, before, after) };
}

/**
 * A secret that a write sets counts as changed even if it had that value, and has the same place among the changes
 * either way. Otherwise a preview would confirm a guess.
 */
export function withSecretsLast(
  model: Model,
  changes: readonly Change[],
  writes: readonly PlannedWrite[],
  before: Tree,
  after: Tree,
): Change[] {
  const secrets = writes.flatMap(({ path, value }) =>
    value === undefined ? [] : [...walk(nodeAt(model, path), path, value)],
  );
  const paths = secrets
    .filter(({ node }) => node.kind === "leaf" && isSecret(node) && !node.dataParent?.keys.includes(node.member))
    .map(({ path }) => path);
  const overwritten = uniquePaths(paths)
    .map((path) => ({ path, before: getAt(before, path), after: getAt(after, path) }))
    .filter((change) => change.before !== undefined && change.after !== undefined);
  const places = new Set(overwritten.map(({ path }) => formatPath(path)));
  return [...changes.filter(({ path }) => places.size === 0 || !places.has(formatPath(path))), ...overwritten];
}

export interface Commit {
  readonly device: string;
  readonly datastore: string;
  readonly before: Tree;
  readonly projected: boolean;
  readonly parts: readonly Part[];
  readonly changes: readonly Change[];
  readonly checks: WriteWork["checks"];
  readonly pointer: string;
}

export function writeWork(fleet: Fleet, { parts, before, ...commit }: Commit): WriteWork {
  const { schema, model, moduleSetId, startup } = factsOf(fleet, commit.device);
  const { changes, datastore } = commit;
  const find = parts.length > 1 ? partFinder(parts) : () => [...parts];
  const written = uniquePaths([
    ...parts.flatMap((part) => part.written),
    ...changes.filter(({ order }) => !order).map(({ path }) => path),
  ]);
  return {
    ...commit,
    role: "write",
    model,
    moduleSetId,
    operations: parts.map(({ operation }) => operation),
    written,
    before: pick(schema, before, guardedPaths(schema, written)),
    causes: changes.map(({ path }) => nearestParts(find, path, parts).map(({ operation }) => operation)),
    territory: fleet.rights?.readable(commit.device),
    harmless: changes.every(({ path }) => isHarmless(nodeAt(schema, path))),
    needsSave: startup && changes.length > 0 && destinationOf(datastore) === "running",
  };
}
