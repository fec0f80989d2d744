// Everything that a plan could do to a device, node by node, for a policy to judge. That includes its compensation.
import { isSecret } from "../../model/annotations/secret.js";
import { type InstancePath, nodeAt } from "../../model/data/path.js";
import { getAt, overlapping } from "../../model/data/select.js";
import type { Data } from "../../model/data/tree.js";
import { walk } from "../../model/data/walk.js";
import type { Model, SchemaNode } from "../../model/schema.js";
import { type AnyWork, invokes, type WriteWork } from "../plan/unit.js";

export interface Touch {
  readonly operation: "write" | "rpc" | "action";
  readonly node: SchemaNode;
  readonly path: InstancePath;
  /** The node goes, or is replaced, with all that is below it. */
  readonly whole?: true;
  readonly unrestorable?: boolean;
}

function* within(model: Model, path: InstancePath, ...sides: (Data | undefined)[]): Generator<Touch> {
  const node = nodeAt(model, path);
  yield { operation: "write", node, path };
  for (const data of sides) {
    for (const instance of data === undefined ? [] : walk(node, path, data))
      yield { operation: "write", node: instance.node, path: instance.path };
  }
}

function* commitTouches(model: Model, { changes, written, before: image }: WriteWork): Generator<Touch> {
  for (const { path, before, after, order } of changes) {
    const node = nodeAt(model, path);
    if (isSecret(node) && before === undefined) yield { operation: "write", node, path, unrestorable: true };
    yield* order ? within(model, path) : within(model, path, before, after);
  }
  // A commit lists a container or a whole list as written only if it deletes, replaces or creates it.
  const losesData = overlapping(changes.filter(({ before }) => before !== undefined).map(({ path }) => path));
  for (const path of written) {
    const node = nodeAt(model, path);
    if (node.dataChildren.length > 0 && losesData(path) && getAt(image, path) !== undefined)
      yield { operation: "write", node, path, whole: true };
  }
}

export function* touchesOf(model: Model, work: AnyWork): Generator<Touch> {
  if (work.role === "write") return yield* commitTouches(model, work);
  const call = work.role === "call" ? work.call : work.remedy;
  if (invokes(call)) yield { operation: call.kind, node: nodeAt(model, call.path), path: call.path };
  if (!("kept" in call)) return;
  const isKept = overlapping(call.kept);
  for (const touch of within(model, call.path, call.value))
    if (isKept(touch.path) && touch.node.dataChildren.length === 0) yield touch;
  for (const path of call.kept) {
    // What it would remove is not known until it runs, so it counts as touching all that could be there.
    yield* call.kind === "create" ? within(model, path) : possible(nodeAt(model, path), path, true);
  }
  for (const path of call.displaced) yield* possible(nodeAt(model, path), path, true);
}

function* possible(node: SchemaNode, path: InstancePath, isTop: boolean): Generator<Touch> {
  yield { operation: "write", node, path, ...(isTop && node.dataChildren.length > 0 && { whole: true }) };
  for (const child of node.dataChildren)
    if (child.config) yield* possible(child, [...path, { member: child.member }], false);
}
