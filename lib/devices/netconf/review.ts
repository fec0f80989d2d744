// Compares what a read returned with what it asked for.
import { entryId, formatPath, keysOf, type InstancePath } from "../../model/data/path.js";
import { entriesOf } from "../../model/data/select.js";
import { isTree, memberOf, type Tree } from "../../model/data/tree.js";
import type { SchemaNode } from "../../model/schema.js";
import { Pace, type Steps } from "../../model/xml/turns.js";
import { DeviceError } from "../device-error.js";
import { EVERY, isExact, type Selection } from "./subtree-filter.js";

type Asked = ReadonlyMap<string, Selection>;

export class Review {
  /** The reply may hold more than was asked for. */
  excess = false;
  /**
   * Presence containers that did not come. A filter returns no container in which nothing matched,
   * so only asking for one of these whole tells whether it exists.
   */
  readonly unsure: InstancePath[] = [];
  readonly #pace = new Pace();

  *tree(selection: Selection, tree: Tree | undefined, path: InstancePath): Steps<void> {
    if (selection.whole) return;
    const { node: parent, children } = selection;
    const isAsked = (member: string): boolean => parent.keys.includes(member) || children.has(parent.child(member)!);
    this.excess ||= !Object.keys(tree ?? {}).every(isAsked);
    for (const [node, asked] of children) {
      const { member } = node;
      const data = memberOf(tree, member);
      const every = asked.get(EVERY);
      // The filter names no value of a leaf-list.
      if (node.kind === "leaf-list") this.excess ||= data !== undefined;
      if (every?.whole) continue;
      if (node.kind === "list") yield* this.#list(node, asked, entriesOf(data) as readonly Tree[], path);
      else if (node.presence && !isTree(data)) this.unsure.push([...path, { member }]);
      else yield* this.tree(every!, isTree(data) ? data : undefined, [...path, { member }]);
    }
  }

  *#list(list: SchemaNode, asked: Asked, entries: readonly Tree[], path: InstancePath): Steps<void> {
    const every = asked.get(EVERY);
    const missing = new Map([...asked].filter(([id]) => id !== EVERY));
    const strays: Tree[] = [];
    for (const entry of entries) {
      const keys = list.keys.length > 0 ? keysOf(entry, list.keys) : undefined;
      const id = keys && missing.size > 0 ? entryId(keys) : EVERY;
      const one = missing.get(id);
      missing.delete(id);
      for (const selection of [one, every])
        if (selection) yield* this.tree(selection, entry, [...path, { member: list.member, keys }]);
      if (!one && !every) strays.push(entry);
      if (this.#pace.isTimeToPause()) yield;
    }
    if (strays.length === 0) return;
    this.excess = true;
    // An entry that comes in place of another is that entry in the device's own spelling.
    // To call it absent would let an undo delete it.
    if (strays.length > missing.size || ![...asked.values()].every(isExact)) return;
    const at = (keys: Selection["keys"]): string => formatPath([...path, { member: list.member, keys }]);
    const [wanted, answered] = [at([...missing.values()][0]!.keys), at(keysOf(strays[0]!, list.keys))];
    throw new DeviceError(
      "unsupported",
      `Asked for ${wanted}, the device answered with ${answered}. Write the key as the device does.`,
    );
  }
}
