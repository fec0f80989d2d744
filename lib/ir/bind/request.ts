// A whole request against the models of all its devices. This is everything that can be checked offline.
import { type IrError, irError, listNames, mergeErrors } from "../errors.js";
import type { Fleet } from "../fleet.js";
import { type Intent, intentsOf, type Request } from "../request/request.js";
import { isRead, isWrite } from "../schema.js";
import { ModelMissing } from "./expression.js";
import { bindOperation, type Bound } from "./operation.js";

export interface Binding {
  /** By device. A device that has no model yet is left out. */
  readonly bound: ReadonlyMap<Intent, ReadonlyMap<string, Bound>>;
  readonly errors: readonly IrError[];
  readonly warnings: readonly string[];
}

/** Like devices are bound once. */
function likeDevices(devices: readonly string[], fleet: Fleet): string[][] {
  const groups = new Map<string, string[]>();
  for (const device of devices) {
    const facts = fleet.facts.get(device);
    if (!facts) continue;
    const key = [facts.model, facts.readable, facts.writable].join(" ");
    groups.getOrInsert(key, []).push(device);
  }
  return [...groups.values()];
}

const MISSING_NAME = /^There is no "(?:([^":]+):)?/;

/** Otherwise an agent would go on guessing at a name that is right. */
function withLeftOut(error: IrError, leftOut: () => readonly string[]): IrError {
  const [isMissing, module] = MISSING_NAME.exec(error.message) ?? [];
  const suspects = isMissing ? leftOut().filter((name) => name === (module ?? name)) : [];
  if (suspects.length === 0) return error;
  const note = `naim could not compile the device's ${listNames([...new Set(suspects)])}, so nothing in there can be used`;
  return { ...error, message: `${error.message}; ${note}. An operator sees why with "naim device sync"` };
}

function bindIntent(
  intent: Intent,
  fleet: Fleet,
  errors: IrError[],
  warnings: string[],
  leftOut: (hash: string) => readonly string[],
): Map<string, Bound> {
  const byDevice = new Map<string, Bound>();
  for (const devices of likeDevices(intent.devices, fleet)) {
    const [device = ""] = devices;
    const facts = fleet.facts.get(device);
    if (!facts) continue;
    const found: IrError[] = [];
    try {
      const bound = bindOperation(
        { fleet, device, model: fleet.open(facts.model), errors: found, warnings },
        intent,
        facts,
      );
      if (bound) for (const each of devices) byDevice.set(each, bound);
    } catch (error) {
      if (!(error instanceof ModelMissing)) throw error;
    }
    for (const error of found.map((each) => withLeftOut(each, () => leftOut(facts.model))))
      errors.push(devices.length < intent.devices.length ? { ...error, devices } : error);
  }
  return byDevice;
}

/** One device's writes of equal order are one commit, so they have one datastore. */
function* datastoreConflicts({ levels }: Request, bound: Binding["bound"]): Generator<IrError> {
  for (const level of levels) {
    const chosen = new Map<string, string>();
    for (const operation of level.filter(({ ir }) => isWrite(ir.operation))) {
      for (const [device, { datastore }] of bound.get(operation) ?? []) {
        if (datastore === undefined) continue;
        const earlier = chosen.get(device) ?? datastore;
        chosen.set(device, earlier);
        if (earlier === datastore) continue;
        const message = "Writes of equal order to one device name different datastores";
        yield irError(
          "invalid_request",
          `${operation.pointer}/context/datastore`,
          message,
          `"${earlier}", or another order`,
        );
      }
    }
  }
}

function* disclosures({ operations }: Request): Generator<string> {
  const labels = new Set(operations.flatMap(({ ir }) => ir.context?.context_completeness ?? []));
  labels.delete("full");
  if (labels.size > 0) {
    yield `The request was made from ${[...labels].join(" and ")} context, so side effects or preconditions may have been missed. No check was relaxed.`;
  }
  const idle = operations
    .filter(({ ir }) => isRead(ir.operation) && ir.compensation?.length)
    .map(({ index }) => `step_${index + 1}`);
  if (idle.length > 0) yield `A read changes nothing, so the compensation of ${listNames(idle)} never runs.`;
}

export function bindRequest(request: Request, fleet: Fleet): Binding {
  const errors = [...request.errors];
  const warnings = [...disclosures(request)];
  const known = new Map<string, readonly string[]>();
  const leftOut = (hash: string): readonly string[] =>
    known.getOrInsertComputed(hash, () => fleet.leftOut?.(hash) ?? []);
  const bound = new Map(
    intentsOf(request.operations).map((intent) => [intent, bindIntent(intent, fleet, errors, warnings, leftOut)]),
  );
  return {
    bound,
    errors: mergeErrors([...errors, ...datastoreConflicts(request, bound)]),
    warnings: [...new Set(warnings)],
  };
}
