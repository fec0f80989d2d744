// Lays work out in stages, which run one after another, and batches, which run side by side.
import type { StageOutline } from "../messages.js";
import type { Plan } from "../transaction.js";
import { type Inventory, resolveDevices } from "../request/devices.js";
import { enforce } from "../request/limits.js";
import type { Rollout } from "../schema.js";
import { type AnyWork, type CallWork, type CompensationWork, invokes, type Unit, type WriteWork } from "./unit.js";

const SECONDS_PER_100_DEVICES = 10;

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

function canariesOf(devices: readonly string[], { canary }: Rollout, inventory: Inventory): Set<string> {
  if (canary === undefined || typeof canary === "number") return new Set(devices.slice(0, canary ?? 0));
  const named = new Set(resolveDevices(inventory, canary, "/context/rollout/canary"));
  return new Set(devices.filter((device) => named.has(device)));
}

/** A rollout splits each order's devices; every device is through one order before any begins the next. */
export function wavesOf(
  devices: readonly string[],
  rollout: Rollout | undefined,
  inventory: Inventory,
): (readonly string[])[] {
  if (!rollout) return [devices];
  const canaries = canariesOf(devices, rollout, inventory);
  const rest = devices.filter((device) => !canaries.has(device));
  return [[...canaries], ...chunks(rest, rollout.batch ?? devices.length)].filter((wave) => wave.length > 0);
}

export class Layout {
  readonly units: Unit[] = [];
  private readonly stages: StageOutline[] = [];

  constructor(private readonly batchSize: number) {}

  addStage(
    work: readonly (WriteWork | CallWork)[],
    compensation: readonly CompensationWork[],
    pause?: StageOutline["pause"],
  ): void {
    const stage = this.stages.length;
    enforce("stages", stage + 1, "stages");
    const devices = [...new Set(work.map(({ device }) => device))];
    const batchOf = new Map(devices.map((device, index) => [device, Math.floor(index / this.batchSize)]));
    const place = (each: AnyWork, batch = 0): unknown =>
      this.units.push({ ...each, id: this.units.length, stage, batch });
    for (const each of work) place(each, batchOf.get(each.device));
    for (const each of compensation) place(each);
    const longestCheck = work.flatMap(({ checks }) => checks).reduce((most, { within }) => Math.max(most, within), 0);
    this.stages.push({
      kind: work[0]?.role ?? "call",
      batches: Math.ceil(devices.length / this.batchSize),
      verify: work.some(
        (each) => (each.role === "write" && !each.harmless) || each.checks.some(({ at }) => at === "after"),
      ),
      compensation: compensation.length > 0,
      allowance: longestCheck + Math.floor(devices.length / 100) * SECONDS_PER_100_DEVICES,
      ...(pause ? { pause } : {}),
    });
  }

  finish(hold: boolean): Pick<Plan, "outline" | "saves"> {
    const saving = this.units.filter((unit) => unit.role === "write" && unit.needsSave);
    const saves = chunks([...new Set(saving.map(({ device }) => device))], this.batchSize);
    return { outline: { stages: this.stages, saves: saves.length, hold }, saves };
  }
}

/** Whether the work can change anything on its device. */
export const acts = (work: AnyWork): boolean => work.role !== "call" || invokes(work.call);

/** The first stage from `from` on that waits for a person. */
export function nextPromotion({ stages }: Plan["outline"], from: number): number | undefined {
  const index = stages.findIndex(({ pause }, stage) => stage >= from && pause === "approval");
  return index < 0 ? undefined : index;
}
