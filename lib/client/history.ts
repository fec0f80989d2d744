// The changes that naim has made to a device, or to a part of it.
import { UserError } from "../config/user-error.js";
import { type Entry, mayHaveActed } from "../ir/journal.js";
import { invokes, type Unit } from "../ir/plan/unit.js";
import { deltaOf, isNews, showPath } from "../ir/report/delta.js";
import type { Delta, Status } from "../ir/report/report.js";
import { type Change, diff } from "../model/data/diff.js";
import { applyEdits } from "../model/data/draft.js";
import { parsePath, PathError } from "../model/data/parse-path.js";
import { type InstancePath, startsWith } from "../model/data/path.js";
import { pick } from "../model/data/select.js";
import type { Data, Tree } from "../model/data/tree.js";
import type { Model } from "../model/schema.js";
import type { Backend } from "./backend.js";
import { knownFleet, selectDevices } from "./models.js";

export interface PastChange {
  readonly transaction_id: string;
  readonly created_at: string;
  readonly status: Status;
  /** The change took effect, and was taken back by the same transaction. */
  readonly undone: boolean;
  readonly delta: readonly Delta[];
  /** The rpc, action or declared compensation that was sent. */
  readonly sent?: string;
}

export interface HistoryQuery {
  readonly device: string;
  readonly path?: string;
  readonly limit: number;
}

const overlap = (a: InstancePath, b: InstancePath): boolean => startsWith(a, b) || startsWith(b, a);

function pathsOf(unit: Unit): InstancePath[] {
  if (unit.role === "write") return unit.changes.map(({ path }) => path);
  if (unit.role === "compensation") return [unit.remedy.path];
  return invokes(unit.call) ? [unit.call.path] : [];
}

/** The part of a change that lies at or below `path`. */
function narrow(model: Model, change: Change, path: InstancePath): Change[] {
  if (change.path.length >= path.length) return startsWith(change.path, path) ? [change] : [];
  if (change.order || !startsWith(path, change.path)) return [];
  const side = (value: Data | undefined): Tree =>
    value === undefined
      ? {}
      : pick(model, applyEdits(model, {}, [{ operation: "merge", path: change.path, value }]), [path]);
  return diff(model, side(change.before), side(change.after));
}

function effectOf(model: Model, { unit, journal }: Entry, path: InstancePath): Pick<PastChange, "delta" | "sent"> {
  if (unit.role !== "write") {
    const { kind, path: target } = unit.role === "call" ? unit.call : unit.remedy;
    return { delta: [], sent: `${kind} ${showPath(model, target)}` };
  }
  const changes = unit.changes.map((planned, index) => {
    const stored = journal.readBack ? journal.changes?.[index] : undefined;
    return stored?.after === undefined ? planned : stored;
  });
  const relevant = changes.filter((change) => isNews(model, change)).flatMap((change) => narrow(model, change, path));
  return { delta: relevant.map((change) => deltaOf(model, change)) };
}

function resolvePath(model: Model, text: string | undefined): InstancePath {
  try {
    return text === undefined ? [] : parsePath(model, text.startsWith("/") ? text : `/${text}`).path;
  } catch (error) {
    if (error instanceof PathError) throw new UserError(`${error.message}. Expected ${error.expected}.`);
    throw error;
  }
}

/** The newest first. It also serves for a device that has left the inventory. */
export async function history(backend: Backend, { device, path: text, limit }: HistoryQuery): Promise<PastChange[]> {
  backend.requireOperator();
  const fleet = await knownFleet(backend, [device]);
  const facts = fleet.facts.get(device);
  if (!facts) {
    if (!selectDevices(backend.rights().inventory(), [device]).includes(device))
      throw new UserError("Name one device, not a group.");
    return [];
  }
  const path = resolvePath(fleet.open(facts.model), text);
  const matters = (unit: Unit): boolean => pathsOf(unit).some((each) => overlap(each, path));
  const found: PastChange[] = [];
  for await (const { transaction, entry } of (await backend.store()).history.of(device, matters)) {
    if (!mayHaveActed(entry.journal) && entry.journal.state !== "done") continue;
    const effect = effectOf(fleet.open(entry.unit.model), entry, path);
    if (effect.delta.length === 0 && !effect.sent) continue;
    const { id: transaction_id, status, createdAt } = transaction;
    const undone = entry.journal.state === "undone" && !entry.journal.left?.length;
    if (
      found.push({ transaction_id, created_at: new Date(createdAt).toISOString(), status, undone, ...effect }) >= limit
    )
      break;
  }
  return found;
}
