// Reads `operation_ir` as far as that is possible without the devices' models.
import { isTree } from "../../model/data/tree.js";
import { collecting, fail, type IrError, listNames } from "../errors.js";
import { isRead, type OperationIr } from "../schema.js";
import { type Inventory, resolveDevices } from "./devices.js";
import { enforce, enforceNesting } from "./limits.js";
import { levelsOf } from "./order.js";
import { readSettings, type Settings } from "./settings.js";
import { checkShape, soundPart } from "./shape.js";

/** An operation or one of its compensations, and where it stands in the request. */
export interface Intent {
  readonly pointer: string;
  readonly ir: OperationIr;
  readonly devices: readonly string[];
}

export interface Operation extends Intent {
  readonly index: number;
  readonly compensation: readonly Intent[];
}

export interface Request extends Settings {
  /** The JSON that was read, for storing and comparing. */
  readonly source: unknown;
  /** With errors, only those that are sound enough to be checked further. */
  readonly operations: readonly Operation[];
  readonly levels: readonly (readonly Operation[])[];
  readonly errors: readonly IrError[];
}

const EXPECTED = "one operation such as {operation, target, values, context}, or an array of them";

const ORDER = /^(\/\d+)?\/order\b/;

/** Some hosts pass a nested argument as JSON text. */
function parseIfText(raw: unknown): unknown {
  if (typeof raw !== "string") return raw;
  enforce("bytes", Buffer.byteLength(raw), "bytes");
  try {
    return JSON.parse(raw);
  } catch {
    return fail("invalid_request", "", "operation_ir is text that is not JSON", EXPECTED);
  }
}

function withinLimits(raw: unknown): unknown {
  const source = parseIfText(raw);
  if (typeof source !== "object" || source === null || (Array.isArray(source) && source.length === 0)) {
    fail("missing_required_field", "", "operation_ir holds no operation", EXPECTED);
  }
  enforce("operations", [source].flat().length, "operations");
  enforceNesting(source);
  enforce("bytes", Buffer.byteLength(JSON.stringify(source)), "bytes");
  return source;
}

function readOperation(
  member: unknown,
  index: number,
  pointer: string,
  inventory: Inventory,
  errors: IrError[],
): Operation[] {
  const faults = checkShape(member, pointer);
  for (const fault of faults) errors.push(fault);
  const ir = soundPart(member, faults, pointer);
  if (!ir) return [];
  const select = (selector: string | readonly string[] | undefined, at: string): readonly string[] =>
    collecting(errors, () => resolveDevices(inventory, selector, `${at}/context/device`)) ?? [];
  const devices = select(ir.context?.device, pointer);
  const compensation = (ir.compensation ?? []).map((undo, position): Intent => {
    const at = `${pointer}/compensation/${position}`;
    return {
      pointer: at,
      ir: undo,
      devices: undo.context?.device === undefined ? devices : select(undo.context.device, at),
    };
  });
  return [{ index, pointer, ir, devices, compensation }];
}

export const intentsOf = (operations: readonly Operation[]): Intent[] =>
  operations.flatMap((operation) => [operation, ...operation.compensation]);

/** A canary that takes no part would quietly leave the rollout without one. */
function requireCanaries(operations: readonly Operation[], inventory: Inventory): void {
  const { ir, pointer } = intentsOf(operations).find((each) => each.ir.context?.rollout) ?? {};
  const canary = ir?.context?.rollout?.canary;
  if (canary === undefined || typeof canary === "number") return;
  const at = `${pointer}/context/rollout/canary`;
  const changed = new Set(operations.flatMap((each) => (isRead(each.ir.operation) ? [] : each.devices)));
  if (resolveDevices(inventory, canary, at).some((device) => changed.has(device)) || changed.size === 0) return;
  fail(
    "unknown_device",
    at,
    "The canary is not among the devices that are changed",
    `a number, or one of: ${listNames([...changed], 20)}`,
  );
}

export function readRequest(raw: unknown, inventory: Inventory): Request {
  const errors: IrError[] = [];
  const source = collecting(errors, () => withinLimits(raw));
  const members = source === undefined ? [] : Array.isArray(source) ? source : [source];
  const read = members.flatMap((member, index) =>
    readOperation(member, index, Array.isArray(source) ? `/${index}` : "", inventory, errors),
  );
  const size = intentsOf(read).reduce((sum, { devices }) => sum + devices.length, 0);
  const operations =
    collecting(errors, () => (enforce("deviceOperations", size, "operations, counted once per device"), read)) ?? [];
  const isOrderKnown = operations.length === members.length && !errors.some(({ field_path }) => ORDER.test(field_path));
  const levels = (isOrderKnown && collecting(errors, () => levelsOf(operations))) || [];
  const settings = readSettings(intentsOf(operations), errors);
  if (operations.length === members.length) collecting(errors, () => requireCanaries(operations, inventory));
  return { ...settings, source, operations, levels, errors };
}

export const onlyReads = ({ operations }: Request): boolean => operations.every(({ ir }) => isRead(ir.operation));

function referredDevices(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  if (isTree(value) && typeof value.ref === "string" && typeof value.device === "string") return [value.device];
  return Object.values(value).flatMap(referredDevices);
}

/** The devices that these intents act on or refer to. */
export function devicesOf(intents: readonly Intent[], inventory: Inventory): string[] {
  const referred = intents.flatMap(({ ir }) => referredDevices([ir.values, ir.precondition_state, ir.constraints]));
  return [
    ...new Set([
      ...intents.flatMap(({ devices }) => devices),
      ...referred.filter((name) => inventory.devices.has(name)),
    ]),
  ];
}
