// The devices' models, for views and offline checks. Only a workflow fetches them.
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../config/user-error.js";
import { strayRules } from "../ir/access/rights.js";
import { visibleModel } from "../ir/access/visible-model.js";
import { type IrError, IrFault } from "../ir/errors.js";
import { type Fleet, modelOf } from "../ir/fleet.js";
import { chunks } from "../ir/plan/stages.js";
import { type Inventory, resolveDevices } from "../ir/request/devices.js";
import type { Model } from "../model/schema.js";
import type { Backend } from "./backend.js";

/** Keeps a workflow's input and result far below Temporal's limit on payloads. */
const DEVICES_PER_SYNC = 1000;

export interface Synced {
  readonly device: string;
  readonly model?: string;
  readonly modules?: number;
  /** Modules that were left out, and annotations that match nothing. */
  readonly problems?: readonly string[];
  /** Flaws in the YANG that were tolerated, and parts of it that cannot be checked. */
  readonly flaws?: readonly string[];
  readonly error?: string;
}

/** Names, `group:NAME` and `!NAME`; no terms mean every device. */
export function selectDevices(inventory: Inventory, terms: readonly string[]): string[] {
  try {
    return terms.length > 0 ? resolveDevices(inventory, terms, "") : [...inventory.devices.keys()];
  } catch (error) {
    if (error instanceof IrFault) throw new UserError(`${error.message}. Expected ${error.error.expected}.`);
    throw error;
  }
}

async function sync(backend: Backend, devices: readonly string[], refresh: boolean): Promise<IrError[]> {
  const errors: IrError[] = [];
  for (const some of chunks(devices, DEVICES_PER_SYNC)) {
    const failures = await (await backend.workflows()).sync({ devices: some, refresh });
    errors.push(...failures.map(({ device, error }) => ({ ...error, devices: [device] })));
  }
  return errors;
}

/** The fleet as far as it is known, with no device contacted. */
export async function knownFleet(backend: Backend, devices: readonly string[]): Promise<Fleet> {
  const [{ models, secrets }, rights] = [await backend.store(), backend.rights()];
  const names = (await secrets.names()).filter((name) => rights.mayUseSecret(name));
  return {
    ...(await models.fleet(backend.config(), devices)),
    ...rights.inventory(),
    rights,
    secrets: new Map(names.map((name) => [name, ""])),
  };
}

/** Syncs the devices that are used for the first time. `errors` says why any still has no model. */
export async function syncedFleet(
  backend: Backend,
  devices: readonly string[],
): Promise<{ fleet: Fleet; errors: IrError[] }> {
  const fleet = await knownFleet(backend, devices);
  const unknown = devices.filter((device) => !fleet.facts.has(device));
  if (unknown.length === 0) return { fleet, errors: [] };
  const errors = await sync(backend, unknown, false);
  return { fleet: await knownFleet(backend, devices), errors };
}

/** Syncs any of the fleet's devices whose modules have changed, and says whether one had. */
export async function catchUp(backend: Backend, { facts }: Fleet): Promise<boolean> {
  const devices = [...facts.keys()];
  // With no engine to ask, the stored models stand.
  await sync(backend, devices, false).catch(() => {});
  return !isDeepStrictEqual(facts, (await knownFleet(backend, devices)).facts);
}

export async function deviceModel(backend: Backend, device: string): Promise<Model> {
  const rights = backend.rights();
  const isKnown = backend.config().devices.has(device) && rights.knows(device);
  if (!isKnown) selectDevices(rights.inventory(), [device]);
  const { fleet, errors } = await syncedFleet(backend, isKnown ? [device] : []);
  const model = modelOf(fleet, device);
  if (model) return visibleModel(model, rights, device);
  throw new UserError(
    errors[0]
      ? `The model of ${device} could not be fetched. ${errors[0].message}`
      : `"${device}" is not one device's name.`,
  );
}

/** Fetches the devices' YANG again. */
export async function syncDevices(backend: Backend, devices: readonly string[]): Promise<Synced[]> {
  const errors = new Map(
    (await sync(backend, devices, true)).map(({ devices: [device] = [], message }) => [device, message]),
  );
  const { models } = await backend.store();
  const fleet = await knownFleet(backend, devices);
  const describe = (hash: string): Omit<Synced, "device"> => {
    const model = fleet.open(hash);
    const unmatched = models
      .annotations(backend.config())
      .unmatched(model)
      .map(({ file, path, meant }) => `${file}: ${path} matches no node${meant ? `; did you mean ${meant}?` : ""}`);
    return {
      model: hash,
      modules: model.modules.length,
      problems: [...models.problems(hash), ...unmatched, ...strayRules(backend.config(), model)],
      flaws: models.warnings(hash),
    };
  };
  const described = new Map(
    Array.from(new Set(Array.from(fleet.facts.values(), ({ model }) => model)), (hash) => [hash, describe(hash)]),
  );
  return devices.map((device) => ({
    device,
    ...(errors.has(device) ? { error: errors.get(device) } : described.get(fleet.facts.get(device)?.model ?? "")),
  }));
}
