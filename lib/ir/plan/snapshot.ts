// The data that a plan works on: what must be read, and the configuration as each stage leaves it.
import type { InstancePath } from "../../model/data/path.js";
import type { Tree } from "../../model/data/tree.js";
import type { Model } from "../../model/schema.js";
import { fail } from "../errors.js";
import type { Lookup } from "../evaluate.js";
import { type Expression, type Reference, referencesOf } from "../expression.js";
import { type DeviceFacts, type Fleet } from "../fleet.js";
import { referencePaths } from "./footprint.js";

const datastoreOf = ({ state }: Reference): string => (state ? "operational" : "running");

export function factsOf(fleet: Fleet, device: string): DeviceFacts & { readonly schema: Model } {
  const facts =
    fleet.facts.get(device) ?? fail("model_unavailable", "", `There is no model of ${device} yet`, "naim device sync");
  return { ...facts, schema: fleet.open(facts.model) };
}

/** Paths to read, by device and datastore. */
export class Needs {
  readonly devices = new Map<string, Map<string, InstancePath[]>>();

  constructor(private readonly fleet: Fleet) {}

  add(device: string, datastore: string, paths: readonly InstancePath[]): void {
    const datastores = this.devices.get(device) ?? new Map<string, InstancePath[]>();
    const known = datastores.get(datastore) ?? [];
    this.devices.set(device, datastores.set(datastore, known));
    for (const path of paths) known.push(path);
  }

  addReferences(own: string, expressions: readonly { readonly expression: Expression }[]): void {
    for (const reference of expressions.flatMap(({ expression }) => referencesOf(expression))) {
      const device = reference.device ?? own;
      this.add(device, datastoreOf(reference), referencePaths(factsOf(this.fleet, device).schema, reference.path));
    }
  }
}

export class Snapshot {
  private readonly trees = new Map<string, Tree>();

  constructor(private readonly fleet: Fleet) {}

  get(device: string, datastore: string): Tree {
    return this.trees.get(`${device} ${datastore}`) ?? {};
  }

  set(device: string, datastore: string, tree: Tree): void {
    this.trees.set(`${device} ${datastore}`, tree);
  }

  /** For expressions that run on the device `own`. */
  lookup(own: string): Lookup {
    return (reference) => {
      const device = reference.device ?? own;
      return { model: factsOf(this.fleet, device).schema, tree: this.get(device, datastoreOf(reference)) };
    };
  }
}
