// What planning reads from the devices: their models first, then their data.
import { once } from "node:events";
import type { Session } from "../../lib/devices/session.js";
import type { IrError } from "../../lib/ir/errors.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import { type Needs, Snapshot } from "../../lib/ir/plan/snapshot.js";
import type { Dependencies } from "../dependencies.js";
import { failureOf } from "../device/failure.js";
import { gather } from "../device/gather.js";

export class Survey {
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
    return snapshot;
  }

  errorsOf(devices: Iterable<string>): IrError[] {
    return [...devices].flatMap((device) => {
      const error = this.failures.get(device);
      return error ? [{ ...error, devices: [device] }] : [];
    });
  }
}
