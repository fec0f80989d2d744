// Judges random changes twice: on the parts that constraintReads names, and on the whole configuration.
import { rivalsOf } from "../../lib/model/data/cases.js";
import { diff } from "../../lib/model/data/diff.js";
import { applyEdits } from "../../lib/model/data/draft.js";
import type { Edit } from "../../lib/model/data/edit.js";
import { formatPath, type InstancePath } from "../../lib/model/data/path.js";
import { getAt, pick } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { lineage, walk } from "../../lib/model/data/walk.js";
import type { Model } from "../../lib/model/schema.js";
import { checkChange, constraintReads, type Violation } from "../../lib/model/validate/change.js";
import { validateConfig } from "../../lib/model/validate/whole.js";
import { isKey } from "../../lib/model/validate/../xpath/schema-tree.js";
import { Generator } from "./generate.js";
import { Random } from "./random.js";

export function compareChanges(model: Model, cases: number, seed: number) {
  const random = new Random(seed);
  const generator = new Generator(model, random);
  const counts = { accepted: 0, refused: 0, removing: 0 };
  const disagreements: string[] = [];
  for (let made = 0; made < cases;) {
    const before = applyEdits(model, {}, [
      { operation: "merge", path: [], value: generator.repaired(generator.repaired()) },
    ]);
    if (validateConfig(model, before).violations.length > 0) continue;
    const others = [before, generator.grown(before), generator.grown(before)];
    for (let round = 0; round < 10; round++, made++) {
      const edits = Array.from({ length: 1 + random.below(2) }, () =>
        someEdit(model, random.pick(others), random),
      ).flat();
      const touched = edits.flatMap(({ path }) => [path, ...rivalPaths(model, path)]);
      const existing = Math.min(...edits.map(({ path }) => existingSteps(before, path)));
      const known = pick(model, before, [...touched, ...constraintReads(model, touched, existing)]);
      const wanted = applyEdits(model, known, edits);
      const changed = random.chance(50) ? diff(model, known, wanted).map(({ path }) => path) : touched;
      const { violations, removed, unchecked } = checkChange(model, known, wanted, changed);
      const after = applyEdits(model, before, [
        ...edits,
        ...removed.map((path): Edit => ({ operation: "remove", path })),
      ]);
      const [partial, whole] = [violations, validateConfig(model, after).violations].map(summary);
      if (partial !== whole && unchecked.length === 0)
        disagreements.push(JSON.stringify({ partial, whole, edits, before, known }));
      counts[violations.length > 0 ? "refused" : "accepted"]++;
      if (removed.length > 0) counts.removing++;
    }
  }
  return { counts, disagreements };
}

/** Writes or removes one node of `source`. */
function someEdit(model: Model, source: Tree, random: Random): Edit[] {
  const { path, data } =
    random.pick([...walk(model.root, [], source)].filter(({ node }) => node.parent && !isKey(node))) ?? {};
  if (!path) return [];
  return [random.chance(30) ? { operation: "remove", path } : { operation: "replace", path, value: data }];
}

function existingSteps(tree: Tree, path: InstancePath): number {
  const missing = path.findIndex(({ keys }, at) => keys && getAt(tree, path.slice(0, at + 1)) === undefined);
  return missing < 0 ? path.length : missing;
}

function rivalPaths(model: Model, path: InstancePath): InstancePath[] {
  return [...lineage(model.root, path)].flatMap((above) =>
    rivalsOf(above.node).map(({ member }) => [...above.path.slice(0, -1), { member }]),
  );
}

/** What lies inside a node that may not exist at all is beside the point. */
function summary(violations: readonly Violation[]): string {
  const lines = violations.map(({ tag, path }) => `${formatPath(path)} ${tag}`).sort();
  return violations.some(({ tag }) => tag === "when-violation") ? "when-violation" : [...new Set(lines)].join("\n");
}
