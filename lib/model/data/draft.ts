// Many edits to a tree at the cost of the edits alone: only what they reach is opened, and the original stays as it is.
import type { Model, SchemaNode } from "../schema.js";
import { rivalsOf } from "./cases.js";
import { Chain } from "./chain.js";
import type { Edit } from "./edit.js";
import { type Entry, entryId, type InstancePath, keysOf, type Step, stepTo } from "./path.js";
import { entriesOf } from "./select.js";
import { type Data, isTree, type Tree } from "./tree.js";

type Slot = Data | OpenTree | OpenList;

function close(slot: Slot | undefined): Data | undefined {
  return slot instanceof OpenTree || slot instanceof OpenList ? slot.close() : slot;
}

class OpenList {
  readonly entries = new Chain<Entry | OpenTree>();

  constructor(
    readonly node: SchemaNode,
    data: Data | undefined,
  ) {
    for (const entry of entriesOf(data)) this.entries.set(entryId(keysOf(entry, node.keys)), entry);
  }

  close(): Data | undefined {
    const entries = Array.from(this.entries, ([, entry]) => close(entry));
    return entries.length > 0 ? (entries as Data) : undefined;
  }
}

class OpenTree {
  readonly members: Map<string, Slot>;

  constructor(
    readonly node: SchemaNode,
    tree: Data | undefined,
  ) {
    this.members = new Map(isTree(tree) ? Object.entries(tree) : []);
  }

  private schema(member: string): SchemaNode {
    const child = this.node.child(member);
    if (!child) throw new Error(`The model has no ${member} in ${this.node.path}`);
    return child;
  }

  list(member: string): OpenList {
    const slot = this.members.get(member);
    if (slot instanceof OpenList) return slot;
    const list = new OpenList(this.schema(member), close(slot));
    this.members.set(member, list);
    return list;
  }

  peek({ member, keys }: Step): Slot | undefined {
    return keys ? this.list(member).entries.get(entryId(keys)) : this.members.get(member);
  }

  private put({ member, keys }: Step, slot: Data | OpenTree): void {
    if (keys) this.list(member).entries.set(entryId(keys), slot as Entry | OpenTree);
    else this.members.set(member, slot);
  }

  /** Opens the container or list entry at `step`, which need not exist yet. */
  enter(step: Step): OpenTree {
    const slot = this.peek(step);
    if (slot instanceof OpenTree) return slot;
    const opened = new OpenTree(this.schema(step.member), close(slot) ?? step.keys);
    this.put(step, opened);
    return opened;
  }

  /** Makes the case that holds `step` the chosen one. */
  choose(step: Step): void {
    for (const rival of rivalsOf(this.schema(step.member))) this.members.delete(rival.member);
  }

  merge(step: Step, value: Data | undefined): void {
    const node = this.schema(step.member);
    this.choose(step);
    if (!step.keys && (node.kind === "list" || node.kind === "leaf-list")) {
      for (const entry of entriesOf(value)) this.merge(stepTo(node, entry), entry);
    } else if (node.kind === "container" || node.kind === "list") {
      this.enter(step).mergeMembers(value);
    } else {
      const leafValue = value ?? step.keys?.["."];
      if (leafValue !== undefined) this.put(step, leafValue);
    }
  }

  mergeMembers(tree: Data | undefined): void {
    for (const [member, data] of Object.entries(isTree(tree) ? tree : {})) {
      // What a device holds outside its schema is carried along as it is.
      if (this.node.child(member)) this.merge({ member }, data);
      else this.members.set(member, data);
    }
  }

  /** Empties the node but keeps an entry's place in its list. */
  clear(step: Step): void {
    if (step.keys && this.schema(step.member).kind === "list") this.put(step, step.keys);
    else if (!step.keys) this.members.delete(step.member);
  }

  remove({ member, keys }: Step): void {
    if (keys) this.list(member).entries.delete(entryId(keys));
    else this.members.delete(member);
  }

  close(): Tree | undefined {
    const members = Array.from(this.members, ([member, slot]) => [member, close(slot)]).filter(
      ([, data]) => data !== undefined,
    );
    const meaningless = members.length === 0 && this.node.kind === "container" && !this.node.presence;
    return meaningless ? undefined : (Object.fromEntries(members) as Tree);
  }
}

export class Draft {
  private root: OpenTree;

  constructor(
    readonly model: Model,
    tree: Tree,
  ) {
    this.root = new OpenTree(model.root, tree);
  }

  /** The parent of the last step, or undefined if it does not exist. */
  private findParent(path: InstancePath): OpenTree | undefined {
    let parent = this.root;
    for (const step of path.slice(0, -1)) {
      if (parent.peek(step) === undefined) return undefined;
      parent = parent.enter(step);
    }
    return parent;
  }

  get(path: InstancePath): Data | undefined {
    const last = path.at(-1);
    return last ? close(this.findParent(path)?.peek(last)) : this.tree();
  }

  /** As `get(path) !== undefined`, without the cost of a large list entry's content. */
  has(path: InstancePath): boolean {
    const last = path.at(-1);
    return last?.keys ? this.findParent(path)?.peek(last) !== undefined : this.get(path) !== undefined;
  }

  /** The entry in front of the one at `path`. For a list without keys, its last entry. */
  entryBefore(path: InstancePath): Step | undefined {
    const last = path.at(-1);
    const list = last && this.findParent(path)?.list(last.member);
    const entry = list?.entries.before(last?.keys && entryId(last.keys));
    if (!list || entry === undefined) return undefined;
    return stepTo(list.node, entry instanceof OpenTree ? (Object.fromEntries(entry.members) as Tree) : entry);
  }

  /** Whether the node exists is the caller's concern: "create" merges, and "delete" removes. */
  apply({ operation, path, value, insert }: Edit): void {
    const last = path.at(-1);
    if (!last) {
      if (operation !== "merge") this.root = new OpenTree(this.root.node, {});
      this.root.mergeMembers(value);
    } else if (operation === "delete" || operation === "remove") {
      this.findParent(path)?.remove(last);
    } else {
      let parent = this.root;
      for (const step of path.slice(0, -1)) {
        parent.choose(step);
        parent = parent.enter(step);
      }
      if (operation === "replace") parent.clear(last);
      parent.merge(last, value);
      if (insert && last.keys) {
        const after = insert === "first" ? undefined : entryId(insert.keys ?? {});
        parent.list(last.member).entries.move(entryId(last.keys), after);
      }
    }
  }

  /** Puts the entries of the list at `path` in this order. Any other entry stays behind its predecessor. */
  reorder(path: InstancePath, order: readonly Step[]): void {
    const last = path.at(-1);
    const list = last && this.findParent(path)?.list(last.member);
    if (!list) return;
    const ranks = new Map(order.map((step, rank) => [entryId(step.keys ?? {}), rank]));
    let rank = -1;
    const ranked = Array.from(list.entries, (entry) => ({ entry, rank: (rank = ranks.get(entry[0]) ?? rank) }));
    for (const {
      entry: [id],
    } of ranked.sort((a, b) => a.rank - b.rank).reverse())
      list.entries.move(id, undefined);
  }

  tree(): Tree {
    return this.root.close() ?? {};
  }
}

export function applyEdits(model: Model, tree: Tree, edits: readonly Edit[]): Tree {
  const draft = new Draft(model, tree);
  for (const edit of edits) draft.apply(edit);
  return draft.tree();
}
