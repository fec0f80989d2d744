// Reads `operation_ir` as far as that is possible without the devices' models.
import { isTree } from "../../model/data/tree.js";
import { collecting, fail, type IrError } from "../errors.js";
import { isRead, type OperationIr } from "../schema.js";
import { type Inventory, resolveDevices } from "./devices.js";
import { enforce, enforceNesting } from "./limits.js";
import { levelsOf } from "./order.js";
import { readSettings, type Settings } from "./settings.js";
import { checkShape } from "./shape.js";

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
  errors.push(...faults);
  // An unknown member hides nothing, so the rest can still be checked.
  if (faults.some(({ error_type }) => error_type !== "unsupported_extension")) return [];
  const ir = member as OperationIr;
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
  const levels = operations.length === members.length ? collecting(errors, () => levelsOf(operations)) : undefined;
  return { ...readSettings(intentsOf(operations), errors), source, operations, levels: levels ?? [], errors };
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
