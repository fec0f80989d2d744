// Edits restated for a device that lacks part of edit-config, with the same effect.
import { applyEdits } from "../../model/data/draft.js";
import type { Edit } from "../../model/data/edit.js";
import { formatPath, nodeAt, startsWith, uniquePaths, type InstancePath } from "../../model/data/path.js";
import { getAt, overlapping } from "../../model/data/select.js";
import type { Tree } from "../../model/data/tree.js";
import { walk } from "../../model/data/walk.js";
import type { Model } from "../../model/schema.js";
import { DeviceError } from "../device-error.js";
import type { Dialect } from "./dialect.js";

type Read = (paths: readonly InstancePath[]) => Promise<Tree>;

/** The changes that depend on what the datastore holds. Most devices need none, and are then not read. */
export async function fitToData(
  model: Model,
  dialect: Dialect,
  edits: readonly Edit[],
  read: Read,
): Promise<readonly Edit[]> {
  const placed = dialect.profile.insert === false ? await withoutInserts(model, edits, read) : edits;
  return dialect.hello.base === "1.0" ? withoutIdleRemovals(placed, read) : placed;
}

/** NETCONF 1.0 has no remove, and its delete fails on what is absent. */
async function withoutIdleRemovals(edits: readonly Edit[], read: Read): Promise<Edit[]> {
  const present = await read(edits.filter(({ operation }) => operation === "remove").map(({ path }) => path));
  return edits.filter(({ operation, path }) => operation !== "remove" || getAt(present, path) !== undefined);
}

/** Without yang:insert, the only way to order a list is to replace the node that holds it. */
async function withoutInserts(model: Model, edits: readonly Edit[], read: Read): Promise<readonly Edit[]> {
  const holders = uniquePaths(edits.filter(({ insert }) => insert).map(({ path }) => path.slice(0, -1)));
  if (holders.length === 0) return edits;
  const outermost = holders.filter((path) => !holders.some((other) => other !== path && startsWith(path, other)));
  const after = applyEdits(model, await read(outermost), edits);
  const isCovered = overlapping(outermost);
  const isAbove = ({ path }: Edit): boolean =>
    outermost.some((holder) => path.length < holder.length && startsWith(holder, path));
  return [
    ...edits.filter((edit) => !isCovered(edit.path) || isAbove(edit)),
    ...outermost.map((path): Edit => ({ operation: "replace", path, value: getAt(after, path) })),
  ];
}

/** The changes that need no reading. Throws for an edit that the device must not be sent. */
export function respell(model: Model, dialect: Dialect, edit: Edit): Edit {
  const danger = dangerIn(model, dialect, edit);
  if (danger) throw new DeviceError("unsupported", `${formatPath(edit.path)} was not sent: ${danger}.`);
  if (edit.operation === "remove" && dialect.hello.base === "1.0") return { ...edit, operation: "delete" };
  if (edit.operation !== "merge" || !dialect.profile.merge_skips_defaults) return edit;
  const { kind, defaults } = nodeAt(model, edit.path);
  return kind === "leaf" && defaults.length > 0 ? { ...edit, operation: "replace" } : edit;
}

function dangerIn(model: Model, { profile }: Dialect, { path, value, insert }: Edit): string | undefined {
  if (insert && path.length === 1 && profile.insert === false)
    return "this kind of device cannot order a top-level list";
  if (profile.anydata !== false && profile.apostrophe_in_key !== false) return undefined;
  const node = nodeAt(model, path);
  const inside = value === undefined ? [] : [...walk(node, path, value)];
  if (profile.anydata === false && inside.some((each) => each.node.kind === "anydata" || each.node.kind === "anyxml"))
    return "writing anydata or anyxml can crash this kind of device";
  const steps = [...path, ...inside.map((each) => each.path.at(-1))];
  const keys = steps.flatMap((step) => Object.values(step?.keys ?? {}));
  if (profile.apostrophe_in_key === false && keys.some((key) => String(key).includes("'")))
    return "an apostrophe in a list's key or a leaf-list's value crashes this kind of device, so choose another";
  return undefined;
}
