// What the model's annotations say of an operation: of its target, the nodes around it, and all that it removes.
import type { WriteOperation } from "../../model/annotation.js";
import { isSecret } from "../../model/annotations/secret.js";
import type { InstancePath } from "../../model/data/path.js";
import type { Data } from "../../model/data/tree.js";
import { lineage, walk } from "../../model/data/walk.js";
import { memo } from "../../model/memo.js";
import type { SchemaNode } from "../../model/schema.js";
import type { Check } from "../expression.js";
import { brief } from "../report/delta.js";
import { isRead, type OperationKind } from "../schema.js";
import { bindModelPrecondition } from "./checks.js";
import type { Action } from "./operation.js";
import type { Located, Scope } from "./scope.js";

export interface Guidance {
  readonly checks: readonly Check[];
  /** In words. */
  readonly sideEffects: readonly string[];
  readonly manualChecks: readonly string[];
}

/** A node, and what counts as being done to it. */
type Touched = Located & { readonly as: readonly OperationKind[]; readonly data?: Data };

/** An annotation says "it", so a preview must say which node that is. */
function subjectOf({ node, data }: Touched): string {
  const value = node.kind === "leaf" && typeof data !== "object" && data !== undefined && !isSecret(node);
  return value ? `${node.name} = ${brief(data)}` : node.name;
}

function collect(scope: Scope, touched: readonly Touched[], at: string): Guidance {
  const [checks, sideEffects, manualChecks] = [[] as Check[], new Set<string>(), new Set<string>()];
  for (const each of touched) {
    const { node, path, as } = each;
    const { preconditions = [], sideEffects: effects = [] } = node.annotation ?? {};
    const applies = ({ operations }: { operations?: readonly WriteOperation[] }): boolean =>
      operations?.some((operation) => as.includes(operation)) ?? true;
    for (const { description } of effects.filter(applies)) sideEffects.add(`${subjectOf(each)}: ${description}`);
    for (const precondition of preconditions.filter(applies)) {
      if (precondition.state) checks.push(...bindModelPrecondition(scope, path, precondition, at));
      else manualChecks.add(`${subjectOf(each)}: ${precondition.description}`);
    }
  }
  return { checks, sideEffects: [...sideEffects], manualChecks: [...manualChecks] };
}

/** For the nodes that the request names: those on the way to the target, and those within the values. */
export function guidanceFor(scope: Scope, action: Action, at: string): Guidance {
  const { node, path, kind } = action;
  if (!("insert" in action)) return collect(scope, isRead(kind) ? [] : [{ node, path, as: [kind] }], at);
  const above = Array.from(lineage(scope.model.root, path.slice(0, -1)), (each): Touched => ({
    ...each,
    as: ["update"],
  }));
  const given = action.values ? [...walk(node, path, action.values.data)] : [{ node, path }];
  return collect(scope, [...above, ...given.map((each) => ({ ...each, as: [kind] }))], at);
}

/** For the nodes that a write takes away without naming them. */
export function removalGuidance(scope: Scope, kind: OperationKind, removed: readonly Located[], at: string): Guidance {
  return collect(
    scope,
    removed.map(({ node, path }) => ({ node, path, as: ["delete", kind] })),
    at,
  );
}

export const hasGuidance = ({ annotation }: SchemaNode): boolean =>
  Boolean(annotation?.preconditions?.length || annotation?.sideEffects?.length);

/** The writable nodes at or below `node` that have guidance, with paths from it and without keys. */
export const guidedWithin: (node: SchemaNode) => readonly Located[] = memo((node) => [
  ...(hasGuidance(node) ? [{ node, path: [] as InstancePath }] : []),
  ...node.dataChildren
    .filter(({ config }) => config)
    .flatMap((child) =>
      guidedWithin(child).map((each) => ({ ...each, path: [{ member: child.member }, ...each.path] })),
    ),
]);
