import type { Model } from "../model/schema.js";
import type { Rights } from "./access/rights.js";
import type { Inventory } from "./request/devices.js";

/** What the last sync learned of a device. */
export interface DeviceFacts {
  /** The hash of its compiled model. */
  readonly model: string;
  /** Changes when the device's modules do. */
  readonly moduleSetId: string;
  readonly readable: readonly string[];
  /** The safest first. */
  readonly writable: readonly string[];
  readonly confirmedCommit: boolean;
  readonly startup: boolean;
}

/** The inventory, with the models of the devices that have been synced. */
export interface Fleet extends Inventory {
  readonly facts: ReadonlyMap<string, DeviceFacts>;
  /** The caller's, where they are known. */
  readonly rights?: Rights;
  /** The stored secrets that the caller may use. Only the worker has their values. */
  readonly secrets?: ReadonlyMap<string, string>;
  open(hash: string): Model;
  /** The modules that the device has and its model lacks, since they could not be compiled. */
  leftOut?(hash: string): readonly string[];
}

export function modelOf(fleet: Fleet, device: string): Model | undefined {
  const facts = fleet.facts.get(device);
  return facts && fleet.open(facts.model);
}

export function distinctModels(fleet: Fleet): Model[] {
  return Array.from(new Set(Array.from(fleet.facts.values(), ({ model }) => model)), (hash) => fleet.open(hash));
}
