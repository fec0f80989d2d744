// What planning reads from the devices: their models first, then their data.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { DeviceError } from "../../lib/devices/device-error.js";
import { loginFor } from "../../lib/devices/purpose.js";
import type { Session } from "../../lib/devices/session.js";
import type { IrError } from "../../lib/ir/errors.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import { inverseOf } from "../../lib/ir/plan/effect.js";
import { factsOf, type Needs, Snapshot } from "../../lib/ir/plan/snapshot.js";
import { acts } from "../../lib/ir/plan/stages.js";
import type { Unit } from "../../lib/ir/plan/unit.js";
import { scrub, secretKeys, secretsOf } from "../../lib/ir/scrub.js";
import { toEdits } from "../../lib/model/data/diff.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf, isDeviceError } from "../device/failure.js";
import { gather } from "../device/gather.js";
import { purposeOf } from "../device/purpose.js";

const TURN_MS = 100;

export class Survey {
  private turnEnds = Date.now() + TURN_MS;
  /** By device. */
  readonly failures = new Map<string, IrError>();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly signal: AbortSignal,
  ) {}

  async onEach(devices: Iterable<string>, work: (session: Session, device: string) => Promise<unknown>): Promise<void> {
    const visit = (device: string): Promise<unknown> =>
      this.dependencies.sessions
        .reading(device, (session) => work(session, device), this.signal)
        .catch((error: unknown) => this.failures.set(device, failureOf(error, "")));
    const stopped = once(this.signal, "abort");
    // A device that does not answer must not hold up a stop.
    await Promise.race([stopped, Promise.all([...devices].filter((device) => !this.failures.has(device)).map(visit))]);
    this.signal.throwIfAborted();
  }

  /** Syncs each device whose modules have changed. One that cannot be reached keeps the model that it had. */
  async refresh(known: Fleet, devices: readonly string[]): Promise<Fleet> {
    const { models } = this.dependencies;
    const facts = new Map(known.facts);
    await this.onEach(devices, async (session, device) =>
      facts.set(device, await models.ensure(device, session, facts.get(device))),
    );
    return { ...known, facts };
  }

  async snapshot(needs: Needs, fleet: Fleet): Promise<Snapshot> {
    const snapshot = new Snapshot(fleet);
    await this.onEach(needs.devices.keys(), (session, device) => gather(session, device, needs, fleet, snapshot));
    for (const [device, datastores] of needs.devices) {
      const paths = [...datastores.values()].flat();
      this.conceal(device, () => paths.flatMap((path) => secretKeys(factsOf(fleet, device).schema, path)));
    }
    return snapshot;
  }

  /** Errors for the commits whose inverse the driver would refuse to send, such as a value that it read with loss. */
  async irreversible(units: readonly Unit[], fleet: Fleet): Promise<IrError[]> {
    const writes = units.filter((unit) => unit.role === "write");
    const commits = Map.groupBy(writes, ({ device }) => device);
    await this.onEach(commits.keys(), async (session, device) => {
      for (const { model: hash, datastore, changes } of commits.get(device) ?? []) {
        const model = fleet.open(hash);
        try {
          session.showEdit(model, datastore, toEdits(model, changes.map(inverseOf)));
        } catch (error) {
          if (!isDeviceError(error, "unsupported")) throw error;
          throw new DeviceError("unsupported", `The change could not be undone, so it is not made. ${error.message}`);
        }
      }
    });
    for (const [device, own] of commits)
      this.conceal(device, () => own.flatMap((unit) => secretsOf(fleet.open(unit.model), unit)));
    return this.errorsOf(commits.keys());
  }

  /** Errors for the units that no single account of their device may write. */
  unwritable(units: readonly Unit[], fleet: Fleet): IrError[] {
    return units.filter(acts).flatMap((unit) => {
      try {
        loginFor(this.dependencies.sessions.device(unit.device), purposeOf(unit));
        return [];
      } catch (error) {
        const failure = failureOf(error, unit.pointer);
        const message = scrub(failure.message, secretsOf(fleet.open(unit.model), unit));
        return [{ ...failure, message, devices: [unit.device] }];
      }
    });
  }

  /** A device's failure may repeat what it was asked. */
  private conceal(device: string, secrets: () => string[]): void {
    const failure = this.failures.get(device);
    if (failure) this.failures.set(device, { ...failure, message: scrub(failure.message, secrets()) });
  }

  /** Between long computations: lets heartbeats out, and throws if the plan is no longer wanted. */
  async breathe(): Promise<void> {
    if (Date.now() < this.turnEnds) return;
    await sleep(1);
    this.signal.throwIfAborted();
    this.turnEnds = Date.now() + TURN_MS;
  }

  errorsOf(devices: Iterable<string>): IrError[] {
    return [...devices].flatMap((device) => {
      const error = this.failures.get(device);
      return error ? [{ ...error, devices: [device] }] : [];
    });
  }
}
